#include "backends/nvptx/IR/Dialect.h"

#include "dialects/ttg/IR/Layouts.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "backends/nvptx/IR/Dialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "backends/nvptx/IR/Attributes.cpp.inc"

using namespace mlir;

namespace tilewright::nvptx {

using ttg::Input;
using ttg::LinearLayout;

/// The lanes that share a row, and the rows that a warp's lanes cover.
constexpr unsigned kLanesInRow = 4;
constexpr unsigned kRowsOfLanes = 8;

void NVGDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "backends/nvptx/IR/Attributes.cpp.inc"
      >();
}

unsigned MmaAttr::getRank() const { return getWarpsPerCTA().size(); }

LinearLayout MmaAttr::getLinearLayout(ArrayRef<int64_t> shape) const {
  unsigned rowDim = shape.size() - 2;
  unsigned columnDim = shape.size() - 1;
  ttg::LayoutBuilder builder(shape);
  builder.distribute(Input::Register, columnDim, 2)
      .distribute(Input::Lane, columnDim, kLanesInRow)
      .distribute(Input::Lane, rowDim, kRowsOfLanes)
      .distribute(Input::Register, rowDim, 2);
  auto dims = llvm::reverse(llvm::seq<unsigned>(shape.size()));
  for (unsigned dim : dims)
    builder.distribute(Input::Warp, dim, getWarpsPerCTA()[dim]);
  for (unsigned dim : dims)
    builder.distributeRest(Input::Register, dim);
  return builder.build();
}

LinearLayout MmaAttr::getOperandLayout(ArrayRef<int64_t> shape, unsigned opIdx,
                                       unsigned kWidth) const {
  unsigned rank = shape.size();
  unsigned kDim = ttg::getKDim(rank, opIdx);
  unsigned outerDim = ttg::getKDim(rank, 1 - opIdx);
  ttg::LayoutBuilder builder(shape);
  builder.distribute(Input::Register, kDim, kWidth)
      .distribute(Input::Lane, kDim, kLanesInRow)
      .distribute(Input::Lane, outerDim, kRowsOfLanes)
      .distribute(Input::Register, outerDim, opIdx == 0 ? 2 : 1)
      .distributeRest(Input::Register, kDim);
  auto dims = llvm::reverse(llvm::seq(rank));
  for (unsigned dim : dims) {
    if (dim == kDim)
      builder.copy(Input::Warp, getWarpsPerCTA()[dim]);
    else
      builder.distribute(Input::Warp, dim, getWarpsPerCTA()[dim]);
  }
  for (unsigned dim : dims)
    builder.distributeRest(Input::Register, dim);
  return builder.build();
}

/// Eight lanes address the rows of each of four matrices. A row then goes to
/// four lanes, a word each; transposed, to eight lanes, an element each.
LinearLayout getMatrixLoadLayout(const LinearLayout &received,
                                 unsigned bitWidth, bool transposes) {
  ArrayRef<uint32_t> lanes = received.getBases(Input::Lane);
  ArrayRef<uint32_t> registers = received.getBases(Input::Register);
  ArrayRef<uint32_t> word = registers.take_front(llvm::Log2_32(32 / bitWidth));
  registers = registers.drop_front(word.size());
  ArrayRef<uint32_t> matrices = registers.take_front(2);

  ttg::Bases row(word);
  llvm::append_range(row, lanes.take_front(2));
  ttg::Bases rows(lanes.drop_front(2));
  if (transposes)
    std::swap(row, rows);
  llvm::append_range(row, registers.drop_front(matrices.size()));
  llvm::append_range(rows, matrices);
  rows.resize(lanes.size());
  return LinearLayout::inRegisters(received.getShape(), row, rows,
                                   received.getBases(Input::Warp));
}

bool MmaAttr::hasCooperativeRead(unsigned bitWidth, bool transposes) const {
  return transposes ? bitWidth == 16 : bitWidth <= 32;
}

LinearLayout MmaAttr::getFetchLayout(const LinearLayout &operand,
                                     unsigned bitWidth, bool transposes) const {
  return getMatrixLoadLayout(operand, bitWidth, transposes);
}

LogicalResult MmaAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                              ArrayRef<int32_t> warpsPerCTA) {
  if (warpsPerCTA.size() < 2 || !llvm::all_of(warpsPerCTA, llvm::isPowerOf2_32))
    return emitError() << "warpsPerCTA needs a power of two for each "
                          "dimension of a matrix";
  return success();
}

} // namespace tilewright::nvptx
