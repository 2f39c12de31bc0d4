#include "dialects/ttg/IR/Layouts.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

namespace tilewright::ttg {

static unsigned getModuleNumber(Operation *op, StringRef name) {
  if (!isa<ModuleOp>(op))
    op = op->getParentOfType<ModuleOp>();
  return op->getAttrOfType<IntegerAttr>(name).getInt();
}

unsigned getNumWarps(Operation *op) {
  return getModuleNumber(op, kNumWarpsAttr);
}

unsigned getWarpSize(Operation *op) {
  return getModuleNumber(op, kWarpSizeAttr);
}

LinearLayout getLinearLayout(RankedTensorType type) {
  return cast<LayoutAttr>(type.getEncoding()).getLinearLayout(type.getShape());
}

LinearLayout getLinearLayout(MemDescType type) {
  return cast<LayoutAttr>(type.getEncoding())
      .getLinearLayout(type.getTileShape());
}

LinearLayout getLinearLayout(Value value) {
  if (auto buffer = dyn_cast<MemDescType>(value.getType()))
    return getLinearLayout(buffer);
  return getLinearLayout(cast<RankedTensorType>(value.getType()));
}

SmallVector<int32_t> getRowMajorOrder(size_t rank) {
  return llvm::to_vector(llvm::reverse(llvm::seq(static_cast<int32_t>(rank))));
}

Attribute getEncoding(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type ? type.getEncoding() : Attribute();
}

BlockedAttr getBlockedLayout(Operation *scope, ArrayRef<int64_t> shape,
                             ArrayRef<int32_t> order, int64_t run,
                             uint32_t combinedDims) {
  SmallVector<int32_t> block(shape.size(), 1);
  block[order[0]] = static_cast<int32_t>(run);
  SmallVector<int64_t> left(shape);
  left[order[0]] /= run;
  auto spread = [&](int64_t count, auto &&dims) {
    SmallVector<int32_t> counts(shape.size(), 1);
    for (int32_t dim : dims) {
      counts[dim] = static_cast<int32_t>(std::min(count, left[dim]));
      left[dim] /= counts[dim];
      count /= counts[dim];
    }
    // Those that are left over hold copies.
    counts[order.back()] *= static_cast<int32_t>(count);
    return counts;
  };
  SmallVector<int32_t> lanes = spread(getWarpSize(scope), order);
  // Other things being equal, a warp takes whole rows.
  SmallVector<int32_t> warpOrder;
  for (uint32_t isCombined : {0, 1})
    for (int32_t dim : llvm::reverse(order))
      if ((combinedDims >> dim & 1) == isCombined)
        warpOrder.push_back(dim);
  SmallVector<int32_t> warps = spread(getNumWarps(scope), warpOrder);
  return BlockedAttr::get(scope->getContext(), block, lanes, warps, order);
}

BlockedAttr getDefaultLayout(Operation *scope, ArrayRef<int64_t> shape,
                             uint32_t combinedDims) {
  return getBlockedLayout(scope, shape, getRowMajorOrder(shape.size()), 1,
                          combinedDims);
}

SwizzledSharedAttr getRowMajorLayout(MLIRContext *context, size_t rank) {
  return SwizzledSharedAttr::get(context, /*vec=*/1, /*perPhase=*/1,
                                 /*maxPhase=*/1, getRowMajorOrder(rank));
}

/// The only blocked attribute with this order that can describe `layout`.
static BlockedAttr guessBlocked(MLIRContext *context,
                                const LinearLayout &layout,
                                ArrayRef<int32_t> order) {
  auto countPerDim = [&](Input input) {
    SmallVector<int32_t> counts(layout.getRank(), 1);
    for (uint32_t basis : layout.getBases(input)) {
      const auto *dim = llvm::find_if(
          order, [&](int32_t dim) { return basis & layout.getDimMask(dim); });
      counts[dim == order.end() ? order.back() : *dim] *= 2;
    }
    return counts;
  };
  SmallVector<int32_t> block;
  for (unsigned dim = 0; dim < layout.getRank(); ++dim)
    block.push_back(static_cast<int32_t>(layout.getRunLength(dim)));
  return BlockedAttr::get(context, block, countPerDim(Input::Lane),
                          countPerDim(Input::Warp), order);
}

Attribute getEncoding(MLIRContext *context, const LinearLayout &layout) {
  SmallVector<int32_t> order = getRowMajorOrder(layout.getRank());
  for (unsigned attempt = 0; attempt < layout.getRank(); ++attempt) {
    BlockedAttr blocked = guessBlocked(context, layout, order);
    if (blocked.getLinearLayout(layout.getShape()) == layout)
      return blocked;
    std::rotate(order.begin(), order.begin() + 1, order.end());
  }
  return LinearAttr::get(context, layout);
}

unsigned getStorageBitWidth(Type type) {
  Type elementType = getElementTypeOrSelf(type);
  if (!elementType.isIntOrFloat())
    return 64;
  return std::max(8U, elementType.getIntOrFloatBitWidth());
}

uint32_t projectOnOperand(const LinearLayout &result, uint32_t basis,
                          const LinearLayout &operand, unsigned opIdx) {
  SmallVector<int64_t> coordinates = result.getCoordinates(basis);
  coordinates[getKDim(result.getRank(), opIdx)] = 0;
  return operand.getElement(coordinates);
}

Bases getRegistersAlongK(const LinearLayout &operand, unsigned opIdx) {
  uint32_t kMask = operand.getDimMask(getKDim(operand.getRank(), opIdx));
  return llvm::filter_to_vector<8>(
      operand.getBases(Input::Register),
      [&](uint32_t basis) { return (basis & kMask) != 0; });
}

SmallVector<DotStep> getDotSteps(RankedTensorType a, RankedTensorType b,
                                 RankedTensorType result, unsigned stepsAlongK,
                                 unsigned accumulatorRun) {
  LinearLayout resultLayout = getLinearLayout(result);
  std::array operands = {getLinearLayout(a), getLinearLayout(b)};
  std::array alongK = {getRegistersAlongK(operands[0], 0),
                       getRegistersAlongK(operands[1], 1)};
  auto findRegister = [&](unsigned opIdx, uint32_t accumulator, unsigned step) {
    const LinearLayout &operand = operands[opIdx];
    uint32_t outer = projectOnOperand(
        resultLayout, resultLayout.apply(Input::Register, accumulator), operand,
        opIdx);
    uint32_t depth = combineBases(alongK[opIdx],
                                  (step << alongK[opIdx].size()) / stepsAlongK);
    std::optional<uint32_t> first = operand.findRegister(outer ^ depth);
    assert(first && "a lane holds the operands of its results");
    return *first;
  };

  SmallVector<DotStep> steps;
  for (unsigned step = 0; step < stepsAlongK; ++step)
    for (uint32_t accumulator = 0; accumulator < resultLayout.getNumRegisters();
         accumulator += accumulatorRun)
      steps.push_back({findRegister(0, accumulator, step),
                       findRegister(1, accumulator, step), accumulator});
  return steps;
}

} // namespace tilewright::ttg
