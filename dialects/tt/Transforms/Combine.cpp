#include "dialects/tt/IR/Walk.h"
#include "dialects/tt/Transforms/Passes.h"
#include "dialects/tt/Transforms/TileBuilder.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_COMBINE
#include "dialects/tt/Transforms/Passes.h.inc"

/// dot(a, b, 0) + c  ->  dot(a, b, c)
template <typename AddOp>
static LogicalResult accumulateInDot(AddOp add, PatternRewriter &rewriter) {
  for (unsigned side : {0, 1}) {
    auto dot = add->getOperand(side).template getDefiningOp<DotOp>();
    // In another block the dot might run more often than before.
    if (!dot || !dot->hasOneUse() || dot->getBlock() != add->getBlock())
      continue;
    if (!matchPattern(dot.getC(), m_Zero()) &&
        !matchPattern(dot.getC(), m_AnyZeroFloat()))
      continue;
    rewriter.moveOpBefore(dot, add);
    rewriter.modifyOpInPlace(
        dot, [&] { dot.getCMutable().assign(add->getOperand(1 - side)); });
    rewriter.replaceOp(add, dot);
    return success();
  }
  return failure();
}

static bool isRepeatedScalar(Value value) {
  SplatElementsAttr constant;
  return value.getDefiningOp<SplatOp>() ||
         matchPattern(value, m_Constant(&constant));
}

/// What `value`, a splat or a broadcast, stretches from `shape`.
static Value getUnstretched(TileBuilder &builder, Value value,
                            ArrayRef<int64_t> shape) {
  SplatElementsAttr constant;
  if (matchPattern(value, m_Constant(&constant)))
    value = arith::ConstantOp::create(
        builder, cast<TypedAttr>(constant.getSplatValue<Attribute>()));
  else
    value = value.getDefiningOp()->getOperand(0);
  return builder.broadcast(value, shape);
}

namespace {

/// f(broadcast(x), splat(y))  ->  broadcast(f(x, splat(y))), and likewise when
/// every operand is a splat.
struct StretchLast : OpTraitRewritePattern<OpTrait::Elementwise> {
  using OpTraitRewritePattern::OpTraitRewritePattern;

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    // Hints describe the operation's present shape.
    if (op->getNumResults() != 1 || op->getNumOperands() == 0 ||
        isa<ElementwiseInlineAsmOp>(op) || !isMemoryEffectFree(op) ||
        !op->getDiscardableAttrs().empty())
      return failure();

    auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
    // A layout that the user chose is left as it is.
    if (!type || type.getEncoding())
      return failure();

    ArrayRef<int64_t> shape;
    for (Value operand : op->getOperands()) {
      if (isRepeatedScalar(operand))
        continue;
      auto broadcast = operand.getDefiningOp<BroadcastOp>();
      if (!broadcast ||
          (!shape.empty() && shape != broadcast.getSrc().getType().getShape()))
        return failure();
      shape = broadcast.getSrc().getType().getShape();
    }

    TileBuilder builder(op->getLoc(), rewriter);
    SmallVector<Value> operands;
    for (Value operand : op->getOperands())
      operands.push_back(getUnstretched(builder, operand, shape));
    Operation *small = builder.clone(*op);
    small->setOperands(operands);
    small->getResult(0).setType(withElementType(operands.front().getType(),
                                                getElementTypeOrSelf(type)));
    rewriter.replaceOp(op,
                       builder.broadcast(small->getResult(0), getShape(type)));
    return success();
  }
};

} // namespace

/// Runs both sides of a branch in a combining region, so that backends can
/// apply the region to whole vectors.
static LogicalResult speculateInCombiner(scf::IfOp branch,
                                         PatternRewriter &rewriter) {
  if (!isa<CombinerOpInterface>(branch->getParentOp()) ||
      branch.getNumResults() == 0 || !isMemoryEffectFree(branch))
    return failure();
  // A loop might not end on the side that is not taken.
  if (containsOp<LoopLikeOpInterface>(branch))
    return failure();

  scf::YieldOp taken = branch.thenYield();
  scf::YieldOp skipped = branch.elseYield();
  rewriter.inlineBlockBefore(branch.thenBlock(), branch);
  rewriter.inlineBlockBefore(branch.elseBlock(), branch);
  SmallVector<Value> results;
  for (auto [a, b] : llvm::zip(taken.getResults(), skipped.getResults()))
    results.push_back(arith::SelectOp::create(rewriter, branch.getLoc(),
                                              branch.getCondition(), a, b));
  rewriter.eraseOp(taken);
  rewriter.eraseOp(skipped);
  rewriter.replaceOp(branch, results);
  return success();
}

namespace {

struct CombinePass : impl::CombineBase<CombinePass> {
  void runOnOperation() override {
    RewritePatternSet patterns = getCanonicalizations(
        &getContext(), llvm::IsaPred<TTDialect, arith::ArithDialect,
                                     math::MathDialect, scf::SCFDialect>);
    patterns.add(accumulateInDot<arith::AddFOp>);
    patterns.add(accumulateInDot<arith::AddIOp>);
    patterns.add(speculateInCombiner);
    patterns.add<StretchLast>(&getContext());
    // Every step is optional, so it is no failure to stop short of the last.
    (void)applyPatternsGreedily(getOperation(), std::move(patterns),
                                GreedyRewriteConfig().setUseTopDownTraversal());
  }
};

} // namespace
} // namespace tilewright::tt
