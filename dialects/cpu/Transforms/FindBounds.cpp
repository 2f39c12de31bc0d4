#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/Bounds.h"
#include "dialects/cpu/Analysis/WrapCheck.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_FINDBOUNDS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

bool masksAnAccess(linalg::GenericOp nest, Value condition) {
  return llvm::any_of(*nest.getBody(), [&](Operation &op) {
    Value mask;
    if (auto load = dyn_cast<LoadOp>(op))
      mask = load.getMask();
    else if (auto store = dyn_cast<StoreOp>(op))
      mask = store.getMask();
    return mask && llvm::is_contained(getConjuncts(mask), condition);
  });
}

void findBound(linalg::GenericOp nest, IndexAnalysis &analysis,
               arith::CmpIOp op) {
  std::optional<Bound> bound = matchBound(op, analysis);
  if (!bound)
    return;
  unsigned dim = bound->dim;

  Builder builder(nest);
  IRMapping atOrigin;
  SmallVector<int64_t> shape = nest.getStaticLoopRanges();
  Value wraps = WrapCheck(builder, analysis, builder.indices(shape), atOrigin)
                    .buildForCounter(bound->position, dim);
  // Only an access gains enough from a bound to pay for a check at run time.
  if (isTrue(wraps) || (!isFalse(wraps) && !masksAnAccess(nest, op)))
    return;

  Value first = analysis.buildCopy(builder, bound->position, atOrigin);
  Value limit = analysis.buildCopy(builder, bound->limit, atOrigin);
  int64_t extent = shape[dim];
  Value size = countBelow(builder, first, limit, bound->isInclusive, extent);
  // After a wrap, the bound excludes nothing and the comparison decides.
  size =
      builder.select(wraps, builder.index(bound->isNegated ? 0 : extent), size);

  builder.setInsertionPointAfter(op);
  std::optional<int64_t> knownSize = getConstantIntValue(size);
  Value inside;
  if (knownSize == 0 || knownSize == extent)
    inside = builder.boolean(knownSize == extent);
  else
    inside =
        InsideOp::create(builder, linalg::IndexOp::create(builder, dim), size);
  if (bound->isNegated)
    inside = builder.negate(inside);
  if (isFalse(wraps))
    return op.replaceAllUsesWith(inside);

  auto rest =
      arith::SelectOp::create(builder, wraps, op, builder.boolean(true));
  rest->setAttr(kWrappedMaskAttribute, builder.getUnitAttr());
  op.getResult().replaceAllUsesExcept(builder.both(inside, rest), rest);
}

struct FindBounds : impl::FindBoundsBase<FindBounds> {
  void runOnOperation() override {
    getOperation().walk([](linalg::GenericOp nest) {
      IndexAnalysis analysis(nest, Extensions::Linear);
      // Last first, so that the analysis never meets a replacement.
      auto comparisons =
          llvm::to_vector(nest.getBody()->getOps<arith::CmpIOp>());
      for (arith::CmpIOp op : llvm::reverse(comparisons))
        findBound(nest, analysis, op);
    });
  }
};

} // namespace
} // namespace tilewright::cpu
