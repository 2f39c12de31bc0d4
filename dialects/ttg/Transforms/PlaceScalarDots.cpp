#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_PLACESCALARDOTS
#include "dialects/ttg/Transforms/Passes.h.inc"

/// Neighbouring columns in one lane, which it reads and stores as a vector.
constexpr int64_t kLongestRun = 4;

/// A lane reads a row of A for each row that it holds, and likewise for
/// columns, so its share of the result should be as square as can be.
static BlockedAttr chooseScalarDotLayout(tt::DotOp dot) {
  ArrayRef<int64_t> shape = dot.getType().getShape();
  size_t rank = shape.size();
  SmallVector<int64_t> left(shape);
  auto spread = [&](unsigned count) {
    SmallVector<int32_t> counts(rank, 1);
    for (; count > 1; count /= 2) {
      // Batches share no operand, so splitting them is free.
      auto *batch = llvm::find_if(MutableArrayRef(left).drop_back(2),
                                  [](int64_t extent) { return extent > 1; });
      size_t dim = batch - left.begin();
      if (dim == rank - 2 && left[rank - 1] > left[rank - 2])
        dim = rank - 1;
      counts[dim] *= 2;
      left[dim] = std::max<int64_t>(left[dim] / 2, 1);
    }
    return counts;
  };
  SmallVector<int32_t> warps = spread(getNumWarps(dot));
  SmallVector<int32_t> lanes = spread(getWarpSize(dot));
  SmallVector<int32_t> block(rank, 1);
  block.back() = static_cast<int32_t>(std::min(left.back(), kLongestRun));
  return BlockedAttr::get(dot.getContext(), block, lanes, warps,
                          getRowMajorOrder(rank));
}

namespace {

struct PlaceScalarDotsPass : impl::PlaceScalarDotsBase<PlaceScalarDotsPass> {
  void runOnOperation() override {
    getOperation().walk([](tt::DotOp dot) {
      if (dot.getType().getEncoding())
        return;
      Type type = dot.getType().getElementType();
      if (isa<FloatType>(type) && !type.isF64())
        type = Float32Type::get(dot.getContext());
      retypeDot(dot, type, type, type);
      placeDot(dot, chooseScalarDotLayout(dot), /*kWidth=*/1);
    });
  }
};

} // namespace

} // namespace tilewright::ttg
