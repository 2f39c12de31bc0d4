#include "dialects/tt/Transforms/LoopBounds.h"
#include "dialects/tt/Transforms/Passes.h"

#include "mlir/Dialect/SCF/Utils/Utils.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_UNROLLLOOPS
#include "dialects/tt/Transforms/Passes.h.inc"

constexpr int64_t kMaxUnrolledOperations = 200'000;

/// The first index that the unrolled loop leaves to the remainder loop.
static Value buildUnrolledEnd(ImplicitLocOpBuilder &builder, scf::ForOp loop,
                              Value wideStep) {
  // Whole wide steps only. The distance is unsigned, so it cannot overflow.
  Value begin = loop.getLowerBound();
  Value end =
      loop.getUnsignedCmp()
          ? arith::MaxUIOp::create(builder, begin, loop.getUpperBound())
          : Value(arith::MaxSIOp::create(builder, begin, loop.getUpperBound()));
  Value distance = arith::SubIOp::create(builder, end, begin);
  Value leftOver = arith::RemUIOp::create(builder, distance, wideStep);
  return arith::SubIOp::create(builder, end, leftOver);
}

/// Puts a loop of `factor` steps a trip before `loop`, which does the rest.
static void unroll(scf::ForOp loop, int64_t factor) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Value step = loop.getStep();
  Value wideStep = builder.createOrFold<arith::MulIOp>(
      step, arith::ConstantIntOp::create(builder, step.getType(), factor));
  Value end = buildUnrolledEnd(builder, loop, wideStep);

  auto unrolled = cast<scf::ForOp>(builder.clone(*loop));
  unrolled.setUpperBound(end);
  unrolled.setStep(wideStep);
  Value index = unrolled.getInductionVar();
  auto advance = [&](unsigned, Value, OpBuilder body) {
    index = arith::AddIOp::create(body, loop.getLoc(), index, step);
    return index;
  };
  generateUnrolledLoop(unrolled.getBody(), index, factor, advance,
                       /*annotateFn=*/nullptr, unrolled.getRegionIterArgs(),
                       unrolled.getYieldedValues());

  loop.setLowerBound(end);
  loop.getInitArgsMutable().assign(unrolled.getResults());
  // The remainder is too short to pipeline.
  loop->setAttr(kNumStagesAttr, builder.getI32IntegerAttr(1));
}

static LogicalResult unrollIfAsked(scf::ForOp loop) {
  auto request = dyn_cast_if_present<IntegerAttr>(
      loop->removeDiscardableAttr(kUnrollFactorAttr));
  int64_t factor = request ? request.getValue().getSExtValue() : 1;
  if (factor <= 1)
    return success();

  int64_t size = 0;
  loop.getBody()->walk([&](Operation *) { ++size; });
  if (factor > kMaxUnrolledOperations / size)
    return loop.emitError("unrolling this loop ")
           << factor << " times gives more than " << kMaxUnrolledOperations
           << " operations";
  makeRoomForSteps(loop, factor);
  unroll(loop, factor);
  return success();
}

namespace {

struct UnrollLoopsPass : impl::UnrollLoopsBase<UnrollLoopsPass> {
  void runOnOperation() override {
    WalkResult result = getOperation().walk(
        [](scf::ForOp loop) { return WalkResult(unrollIfAsked(loop)); });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};

} // namespace
} // namespace tilewright::tt
