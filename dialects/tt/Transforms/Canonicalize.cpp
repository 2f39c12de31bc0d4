#include "dialects/tt/Transforms/LoopBounds.h"
#include "dialects/tt/Transforms/Passes.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_CANONICALIZE
#include "dialects/tt/Transforms/Passes.h.inc"

/// truncf(itofp(x))  ->  itofp(x), if the first conversion is exact.
template <typename ConvertOp>
static LogicalResult convertIntegerDirectly(arith::TruncFOp op,
                                            PatternRewriter &rewriter) {
  auto first = op.getIn().getDefiningOp<ConvertOp>();
  if (!first || op.getRoundingmode())
    return failure();
  auto middle = cast<FloatType>(getElementTypeOrSelf(first.getType()));
  Type integer = getElementTypeOrSelf(first.getIn());
  if (integer.getIntOrFloatBitWidth() > middle.getFPMantissaWidth())
    return failure();
  rewriter.replaceOpWithNewOp<ConvertOp>(op, op.getType(), first.getIn());
  return success();
}

/// Whether `loop` has constant bounds, from which MLIR or a vendor's assembler
/// may derive a wrong trip count.
static bool isMiscounted(scf::ForOp loop) {
  APInt lower;
  APInt upper;
  if (!isa<IntegerType>(loop.getStep().getType()) ||
      !matchPattern(loop.getLowerBound(), m_ConstantInt(&lower)) ||
      !matchPattern(loop.getUpperBound(), m_ConstantInt(&upper)) ||
      (loop.getUnsignedCmp() ? lower.uge(upper) : lower.sge(upper)))
    return false;
  std::optional<APInt> claimed = loop.getStaticTripCount();
  if (!claimed)
    return false;
  APInt step;
  if (!matchPattern(loop.getStep(), m_ConstantInt(&step)) || step.isZero())
    return true;
  // LLVM may count down from the span plus a step, and an assembler may take
  // that sum not to overflow.
  if (!step.isOne() && (upper - lower).uadd_sat(step).isNegative())
    return true;
  return !APInt::isSameValue(*claimed, (upper - lower - 1).udiv(step) + 1);
}

/// MLIR 22 deletes or peels a loop by a trip count that it computes with signed
/// overflow, so this must come before its patterns for `scf.for`.
static LogicalResult normalizeIfMiscounted(scf::ForOp loop,
                                           PatternRewriter &rewriter) {
  if (!isMiscounted(loop))
    return failure();
  normalizeLoop(rewriter, loop);
  return success();
}

RewritePatternSet getCanonicalizations(MLIRContext *context,
                                       function_ref<bool(Dialect *)> isWanted) {
  RewritePatternSet patterns(context);
  for (Dialect *dialect : context->getLoadedDialects())
    if (isWanted(dialect))
      dialect->getCanonicalizationPatterns(patterns);
  // Not getRegisteredOperationsByDialect, which overlooks dialects in LLVM 22.
  for (RegisteredOperationName op : context->getRegisteredOperations())
    if (isWanted(&op.getDialect()))
      op.getCanonicalizationPatterns(patterns, context);

  // MLIR's patterns for `truncf` merge conversions even if both of them round.
  OperationName truncate(arith::TruncFOp::getOperationName(), context);
  llvm::erase_if(patterns.getNativePatterns(), [&](const auto &pattern) {
    return pattern->getRootKind() == truncate;
  });
  patterns.add(convertIntegerDirectly<arith::SIToFPOp>);
  patterns.add(convertIntegerDirectly<arith::UIToFPOp>);
  // MLIR's own patterns have a benefit of 1.
  patterns.add(normalizeIfMiscounted, /*benefit=*/2);
  return patterns;
}

namespace {

struct CanonicalizePass : impl::CanonicalizeBase<CanonicalizePass> {
  LogicalResult initialize(MLIRContext *context) override {
    patterns = getCanonicalizations(context, [](Dialect *) { return true; });
    return success();
  }

  void runOnOperation() override {
    // Every step is optional, so it is no failure to stop short of the last.
    (void)applyPatternsGreedily(
        getOperation(), patterns,
        GreedyRewriteConfig()
            .setUseTopDownTraversal()
            .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal));
  }

  FrozenRewritePatternSet patterns;
};

} // namespace
} // namespace tilewright::tt
