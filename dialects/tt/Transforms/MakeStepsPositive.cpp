#include "dialects/tt/Analysis/AxisInfo.h"
#include "dialects/tt/Transforms/Passes.h"
#include "dialects/tt/Transforms/TileBuilder.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_MAKESTEPSPOSITIVE
#include "dialects/tt/Transforms/Passes.h.inc"

static void skipIfStepIsZero(TileBuilder &builder, scf::ForOp loop) {
  Value step = loop.getStep();
  Value moves = builder.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::ne, step, builder.zero(step.getType()));
  loop.setUpperBound(builder.createOrFold<arith::SelectOp>(
      moves, loop.getUpperBound(), loop.getLowerBound()));
}

/// Counts up from the old end to the old start, and mirrors the counter.
static void reverseLoop(TileBuilder &builder, scf::ForOp loop) {
  Value start = loop.getLowerBound();
  Value stop = loop.getUpperBound();
  loop.setLowerBound(stop);
  loop.setUpperBound(start);
  loop.setStep(builder.createOrFold<arith::SubIOp>(
      builder.zero(start.getType()), loop.getStep()));

  builder.setInsertionPointToStart(loop.getBody());
  Value counter = loop.getInductionVar();
  auto mirrored = arith::SubIOp::create(builder, start, counter);
  Value index = arith::AddIOp::create(builder, mirrored, stop);
  counter.replaceAllUsesExcept(index, mirrored);
}

/// Counts the distance from the start, in whichever direction the step points.
/// As unsigned numbers, both that distance and the size of the step always fit.
static void countDistance(TileBuilder &builder, scf::ForOp loop) {
  Expr start = builder.expr(loop.getLowerBound());
  Expr stop = builder.expr(loop.getUpperBound());
  Expr step = builder.expr(loop.getStep());
  Expr zero = step.like(0);
  Expr isDown = step < zero;
  Expr low = select(isDown, stop, start);
  Expr high = select(isDown, start, stop);
  Expr isOrdered = low < high;
  Expr runs = isOrdered & (step != 0);
  Expr distance = high - low;
  Expr sign = select(isDown, -1, step.like(1));
  loop.setLowerBound(zero.getValue());
  loop.setUpperBound(select(runs, distance, zero).getValue());
  // Through a product, analyses still see what divides the step.
  loop.setStep((step * sign).getValue());
  loop.setUnsignedCmp(true);

  builder.setInsertionPointToStart(loop.getBody());
  Value counter = loop.getInductionVar();
  auto offset = arith::MulIOp::create(builder, counter, sign.getValue());
  Value index = arith::AddIOp::create(builder, start.getValue(), offset);
  counter.replaceAllUsesExcept(index, offset);
}

static void makeStepPositive(scf::ForOp loop, const ConstantIntRanges &steps) {
  TileBuilder builder(loop.getLoc(), loop);
  // Unrolling comes before folding, and does better with a constant.
  if (std::optional<APInt> step = steps.getConstantValue();
      step && !matchPattern(loop.getStep(), m_Constant()))
    loop.setStep(
        builder.integer(loop.getStep().getType(), step->getSExtValue()));

  if (loop.getUnsignedCmp() || steps.smin().isNonNegative()) {
    if (steps.umin().isZero())
      skipIfStepIsZero(builder, loop);
  } else if (steps.smax().isNegative() && !steps.smin().isMinSignedValue()) {
    reverseLoop(builder, loop);
  } else {
    countDistance(builder, loop);
  }
}

static void makeStepsPositive(FuncOp function) {
  // Most kernels have only constant steps, and need no analysis.
  std::optional<AxisInfoAnalysis> axes;
  SmallVector<std::pair<scf::ForOp, ConstantIntRanges>> loops;
  function.walk([&](scf::ForOp loop) {
    Value step = loop.getStep();
    // Upstream casts each bound to the counter's type, even if it has that.
    if (auto cast = step.getDefiningOp<arith::BitcastOp>();
        cast && cast.getIn().getType() == step.getType())
      step = cast.getIn();
    if (APInt constant; matchPattern(step, m_ConstantInt(&constant))) {
      loops.emplace_back(loop, ConstantIntRanges::constant(constant));
      return;
    }
    if (!axes)
      axes.emplace(function);
    loops.emplace_back(
        loop, axes->lookup(step).range.value_or(ConstantIntRanges::maxRange(
                  getElementBitWidth(step.getType()))));
  });
  for (const auto &[loop, steps] : loops)
    makeStepPositive(loop, steps);
}

namespace {

struct MakeStepsPositivePass
    : impl::MakeStepsPositiveBase<MakeStepsPositivePass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<FuncOp>())
      makeStepsPositive(function);
  }
};

} // namespace
} // namespace tilewright::tt
