#include "dialects/tt/Transforms/LoopBounds.h"

#include "dialects/tt/Transforms/TileBuilder.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::tt {

constexpr unsigned kLeastTripCountBits = 32;

static Value buildTripCount(TileBuilder &builder, scf::ForOp loop) {
  Value lower = loop.getLowerBound();
  Value upper = loop.getUpperBound();
  Value one = builder.integer(lower.getType(), 1);
  // The distance between the bounds always fits, as an unsigned number.
  Value lastOffset = builder.createOrFold<arith::SubIOp>(
      builder.createOrFold<arith::SubIOp>(upper, lower), one);
  // The step of an empty loop may be zero.
  Value divisor = builder.createOrFold<arith::MaxUIOp>(loop.getStep(), one);
  Value trips = builder.createOrFold<arith::AddIOp>(
      builder.createOrFold<arith::DivUIOp>(lastOffset, divisor), one);
  Value runs = builder.createOrFold<arith::CmpIOp>(
      loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                            : arith::CmpIPredicate::slt,
      lower, upper);
  return builder.createOrFold<arith::SelectOp>(runs, trips,
                                               builder.zero(lower.getType()));
}

void normalizeLoop(RewriterBase &rewriter, scf::ForOp loop) {
  TileBuilder builder(loop.getLoc(), rewriter);
  builder.setInsertionPoint(loop);
  Value counter = loop.getInductionVar();
  Type type = counter.getType();
  Value trips = buildTripCount(builder, loop);
  bool isNarrow = getElementBitWidth(type) < kLeastTripCountBits;
  if (isNarrow)
    trips = builder.createOrFold<arith::ExtUIOp>(
        builder.getIntegerType(kLeastTripCountBits), trips);
  Value zero = builder.zero(trips.getType());
  Value one = builder.integer(trips.getType(), 1);

  rewriter.modifyOpInPlace(loop, [&] {
    SmallVector<OpOperand *> uses =
        llvm::to_vector(llvm::make_pointer_range(counter.getUses()));
    counter.setType(trips.getType());
    builder.setInsertionPointToStart(loop.getBody());
    Value trip = counter;
    if (isNarrow)
      trip = arith::TruncIOp::create(builder, type, trip);
    Value index = builder.createOrFold<arith::AddIOp>(
        loop.getLowerBound(),
        builder.createOrFold<arith::MulIOp>(trip, loop.getStep()));
    for (OpOperand *use : uses)
      use->set(index);
    loop.setLowerBound(zero);
    loop.setUpperBound(trips);
    loop.setStep(one);
    loop.setUnsignedCmp(true);
  });
}

void makeRoomForSteps(scf::ForOp loop, unsigned count) {
  if (count <= 1)
    return;
  APInt step;
  if (matchPattern(loop.getStep(), m_ConstantInt(&step)) &&
      step.ule(APInt::getSignedMaxValue(step.getBitWidth()).udiv(count)))
    return;
  IRRewriter rewriter(loop.getContext());
  normalizeLoop(rewriter, loop);
}

} // namespace tilewright::tt
