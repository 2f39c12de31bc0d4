#include "dialects/ttg/Transforms/DotChains.h"

#include "dialects/ttg/IR/Layouts.h"

using namespace mlir;

namespace tilewright::ttg {

Operation *findFeedingDot(Operation *dot) {
  SetVector<Value> sources;
  sources.insert(dot->getOperand(0));
  for (size_t index = 0; index < sources.size(); ++index) {
    Value source = sources[index];
    Operation *op = source.getDefiningOp();
    if (isa_and_present<tt::DotOpInterface>(op))
      return op;
    if (auto loop = dyn_cast_if_present<scf::ForOp>(op))
      sources.insert(
          loop.getYieldedValues()[cast<OpResult>(source).getResultNumber()]);
    else if (op &&
             (op->hasTrait<OpTrait::Elementwise>() || isa<ConvertLayoutOp>(op)))
      sources.insert_range(op->getOperands());
  }
  return nullptr;
}

SmallVector<DotSite> collectDots(Operation *root) {
  auto getHeight = [](Operation *dot) {
    return tt::getShape(dot->getResult(0).getType()).end()[-2];
  };
  SmallVector<DotSite> sites;
  DenseSet<int64_t> chainedHeights;
  root->walk([&](tt::DotOpInterface op) {
    sites.push_back({op, false});
    if (Operation *feeder = findFeedingDot(op))
      chainedHeights.insert_range(std::array{getHeight(feeder), getHeight(op)});
  });
  // A dot with as many rows as a chain tends to share its row statistics or its
  // accumulators. Spreading its warps in another way would need conversions.
  for (DotSite &site : sites)
    site.isChained = chainedHeights.contains(getHeight(site.dot));
  return sites;
}

SmallVector<int32_t> spreadWarps(Operation *dot, unsigned rows,
                                 unsigned columns, bool isChained) {
  ArrayRef<int64_t> shape = tt::getShape(dot->getResult(0).getType());
  size_t rowDim = shape.size() - 2;
  size_t columnDim = shape.size() - 1;
  SmallVector<int32_t> warps(shape.size(), 1);
  auto getShare = [&](size_t dim) { return shape[dim] / warps[dim]; };
  auto chooseDim = [&] {
    for (size_t batchDim = 0; batchDim < rowDim; ++batchDim)
      if (getShare(batchDim) > 1)
        return batchDim;
    if (getShare(columnDim) <= columns)
      return rowDim;
    if (getShare(rowDim) <= rows)
      return columnDim;
    return isChained || getShare(rowDim) >= getShare(columnDim) ? rowDim
                                                                : columnDim;
  };
  for (unsigned left = getNumWarps(dot); left > 1; left /= 2)
    warps[chooseDim()] *= 2;
  return warps;
}

SmallVector<DotTypes> getExactDotTypes(tt::DotOp dot) {
  Builder builder(dot);
  Type a = dot.getA().getType().getElementType();
  Type b = dot.getB().getType().getElementType();
  Type sum = a.isInteger() ? Type(builder.getI32Type())
             : a.isF64()   ? a
                           : builder.getF32Type();
  if (tt::getElementBitWidth(dot.getType()) > sum.getIntOrFloatBitWidth())
    return {};
  SmallVector<DotTypes> choices = {{a, b, sum}};
  unsigned widest =
      std::max(a.getIntOrFloatBitWidth(), b.getIntOrFloatBitWidth());
  for (Type wider : {builder.getF16Type(), builder.getF32Type()})
    if (isa<FloatType>(a) && widest < wider.getIntOrFloatBitWidth())
      choices.push_back({wider, wider, sum});
  return choices;
}

bool allowsTF32(tt::DotOp dot) {
  return dot.getA().getType().getElementType().isF32() &&
         dot.getInputPrecision() == tt::InputPrecision::TF32;
}

} // namespace tilewright::ttg
