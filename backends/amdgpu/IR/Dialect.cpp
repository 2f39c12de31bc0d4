#include "backends/amdgpu/IR/Dialect.h"

#include "dialects/ttg/IR/Layouts.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "backends/amdgpu/IR/Dialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "backends/amdgpu/IR/Attributes.cpp.inc"

using namespace mlir;

namespace tilewright::amdgpu {

using ttg::Input;
using ttg::LinearLayout;

void AMDGDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "backends/amdgpu/IR/Attributes.cpp.inc"
      >();
}

LinearLayout MatrixTiling::getResultLayout(ArrayRef<int64_t> shape) const {
  unsigned run = runLength != 0 ? runLength : hardwareRun;
  ttg::LayoutBuilder builder(shape);
  builder.distribute(Input::Lane, getColumnDim(), side)
      .distribute(Input::Register, getRowDim(), run)
      .distribute(Input::Lane, getRowDim(), groups)
      .distribute(Input::Register, getRowDim(), side / groups / run);
  auto dims = llvm::reverse(llvm::seq<unsigned>(shape.size()));
  for (unsigned dim : dims)
    builder.distribute(Input::Warp, dim, warps[dim]);
  for (unsigned dim : dims)
    builder.distributeRest(Input::Register, dim);
  return builder.build();
}

/// The element of the result for each bit of an instruction's row number.
ttg::Bases MatrixTiling::getRowBases(const LinearLayout &result) const {
  ttg::Bases rows(result.getBases(Input::Register)
                      .take_front(llvm::Log2_32(side / groups)));
  ArrayRef<uint32_t> groupBases =
      result.getBases(Input::Lane).take_back(llvm::Log2_32(groups));
  rows.insert(rows.begin() + llvm::Log2_32(hardwareRun), groupBases.begin(),
              groupBases.end());
  return rows;
}

LinearLayout MatrixTiling::getOperandLayout(ArrayRef<int64_t> shape,
                                            unsigned opIdx,
                                            unsigned kWidth) const {
  SmallVector<int64_t> resultShape(shape);
  resultShape[getRowDim()] = std::max<int64_t>(shape[getRowDim()], side);
  LinearLayout result = getResultLayout(resultShape);

  unsigned kDim = ttg::getKDim(shape.size(), opIdx);
  ttg::LayoutBuilder builder(shape);
  builder.distribute(Input::Register, kDim, kWidth);
  if (unit == Wmma1) // Both halves of the wave hold the whole operand.
    builder.copy(Input::Lane, groups);
  else
    builder.distribute(Input::Lane, kDim, groups);
  LinearLayout alongK = builder.distributeRest(Input::Register, kDim).build();

  LinearLayout operand = LinearLayout::inRegisters(
      shape, alongK.getBases(Input::Register), {}, {});
  auto appendProjected = [&](Input input, ArrayRef<uint32_t> bases) {
    for (uint32_t basis : bases)
      operand.append(input,
                     ttg::projectOnOperand(result, basis, operand, opIdx));
  };
  if (kDim == getColumnDim())
    appendProjected(Input::Lane, getRowBases(result));
  else
    appendProjected(
        Input::Lane,
        result.getBases(Input::Lane).take_front(llvm::Log2_32(side)));
  for (uint32_t basis : alongK.getBases(Input::Lane))
    operand.append(Input::Lane, basis);
  appendProjected(Input::Warp, result.getBases(Input::Warp));
  appendProjected(Input::Register,
                  result.getBases(Input::Register)
                      .drop_front(llvm::Log2_32(side / groups)));
  return operand;
}

/// By the `version` of their layouts, which starts at 2 and at 1.
static constexpr std::array kMfmaUnits = {Mfma2, Mfma3, Mfma4};
static constexpr std::array kWmmaUnits = {Wmma1, Wmma2};

unsigned getLayoutVersion(MatrixUnit unit) {
  if (llvm::is_contained(kMfmaUnits, unit))
    return 2 + (llvm::find(kMfmaUnits, unit) - kMfmaUnits.begin());
  return 1 + (llvm::find(kWmmaUnits, unit) - kWmmaUnits.begin());
}

std::optional<MatrixTiling> getTiling(Attribute layout) {
  if (auto mfma = dyn_cast_if_present<MfmaAttr>(layout)) {
    unsigned side = mfma.getInstrShape()[0];
    return MatrixTiling{.unit = kMfmaUnits[mfma.getVersion() - 2],
                        .side = side,
                        .depth = static_cast<unsigned>(mfma.getInstrShape()[2]),
                        .groups = 64 / side,
                        .hardwareRun =
                            mfma.getElementBitWidth() == 64 ? 1U : 4U,
                        .sumBits = mfma.getElementBitWidth(),
                        .warps = mfma.getWarpsPerCTA(),
                        .isTransposed = mfma.getIsTransposed(),
                        .runLength = mfma.getRunLength()};
  }
  if (auto wmma = dyn_cast_if_present<WmmaAttr>(layout))
    return MatrixTiling{.unit = kWmmaUnits[wmma.getVersion() - 1],
                        .side = 16,
                        .depth = 16,
                        .groups = 2,
                        .hardwareRun = wmma.getVersion() == 1 ? 1U : 8U,
                        .warps = wmma.getWarpsPerCTA(),
                        .isTransposed = wmma.getIsTransposed(),
                        .runLength = wmma.getRunLength()};
  return std::nullopt;
}

static LogicalResult verifyTiling(function_ref<InFlightDiagnostic()> emitError,
                                  ArrayRef<int32_t> warps, unsigned runLength) {
  if (warps.size() < 2 || !llvm::all_of(warps, llvm::isPowerOf2_32))
    return emitError() << "warpsPerCTA needs a power of two for each "
                          "dimension of a matrix";
  if (runLength != 0 && !llvm::isPowerOf2_32(runLength))
    return emitError() << "runLength must be a power of two";
  return success();
}

bool MfmaAttr::hasCooperativeRead(unsigned bitWidth, bool transposes) const {
  return getVersion() == 4 && bitWidth == 16 && transposes;
}

/// Each lane fetches four neighbours, which four lanes receive in one register
/// each.
LinearLayout MfmaAttr::getFetchLayout(const LinearLayout &operand,
                                      unsigned /*bitWidth*/,
                                      bool /*transposes*/) const {
  ArrayRef<uint32_t> lanes = operand.getBases(Input::Lane);
  ttg::Bases addressing(lanes.slice(2, 2));
  llvm::append_range(addressing,
                     operand.getBases(Input::Register).take_front(2));
  llvm::append_range(addressing, lanes.drop_front(4));
  return LinearLayout::inRegisters(operand.getShape(), lanes.take_front(2),
                                   addressing, {});
}

LogicalResult MfmaAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               unsigned version, ArrayRef<int32_t> warpsPerCTA,
                               ArrayRef<int32_t> instrShape,
                               bool /*isTransposed*/, unsigned runLength,
                               unsigned elementBitWidth) {
  if (version < 2 || version > 4)
    return emitError() << "version must be 2, 3 or 4";
  if (instrShape.size() != 3 || instrShape[0] != instrShape[1] ||
      (instrShape[0] != 16 && instrShape[0] != 32))
    return emitError() << "instrShape must be [16, 16, K] or [32, 32, K]";
  if (elementBitWidth != 32 && elementBitWidth != 64)
    return emitError() << "elementBitWidth must be 32 or 64";
  return verifyTiling(emitError, warpsPerCTA, runLength);
}

LogicalResult WmmaAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               unsigned version, ArrayRef<int32_t> warpsPerCTA,
                               bool /*isTransposed*/, unsigned runLength) {
  if (version != 1 && version != 2)
    return emitError() << "version must be 1 or 2";
  return verifyTiling(emitError, warpsPerCTA, runLength);
}

} // namespace tilewright::amdgpu
