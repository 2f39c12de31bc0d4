#include "dialects/cpu/Analysis/ValueRange.h"

#include "dialects/cpu/Analysis/Combiners.h"
#include "dialects/cpu/IR/Dialect.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/KnownBits.h"

using namespace mlir;
using llvm::ConstantRange;
using llvm::KnownBits;

namespace tilewright::cpu {
namespace {

constexpr unsigned kMaxDefinitionDepth = 10;

/// Both hold for arithmetic that wraps.
struct IntegerFacts {
  ConstantRange range;
  KnownBits bits;

  static IntegerFacts unknown(unsigned width) {
    return {ConstantRange::getFull(width), KnownBits(width)};
  }
  static IntegerFacts inRange(const ConstantRange &range) {
    return {range, range.toKnownBits()};
  }
};

IntegerFacts findFacts(Value value, unsigned depth);

/// The low bits that are zero in every step that `loop` adds to `carried`.
unsigned countZerosOfSteps(scf::ForOp loop, BlockArgument carried,
                           unsigned depth) {
  unsigned zeros = getElementBits(carried.getType());
  Value next = loop.getTiedLoopYieldedValue(carried)->get();
  while (next != carried) {
    Operation *op = next.getDefiningOp();
    if (!isa_and_present<arith::AddIOp, arith::SubIOp>(op))
      return 0;
    KnownBits step = findFacts(op->getOperand(1), depth).bits;
    zeros = std::min(zeros, step.countMinTrailingZeros());
    next = op->getOperand(0);
  }
  return zeros;
}

/// Steps leave the bits below their own lowest one as they were at the start.
IntegerFacts findLoopFacts(scf::ForOp loop, BlockArgument argument,
                           unsigned depth) {
  unsigned width = getElementBits(argument.getType());
  IntegerFacts facts = IntegerFacts::unknown(width);
  if (argument != loop.getInductionVar()) {
    KnownBits first =
        findFacts(loop.getTiedLoopInit(argument)->get(), depth).bits;
    facts.bits =
        first.trunc(countZerosOfSteps(loop, argument, depth)).anyext(width);
    return facts;
  }

  IntegerFacts first = findFacts(loop.getLowerBound(), depth);
  IntegerFacts step = findFacts(loop.getStep(), depth);
  facts.bits =
      first.bits.trunc(step.bits.countMinTrailingZeros()).anyext(width);
  APInt least = first.range.getSignedMin();
  APInt end = findFacts(loop.getUpperBound(), depth).range.getSignedMax();
  if (!loop.getUnsignedCmp() && step.range.isAllPositive() && least.slt(end))
    facts.range = ConstantRange(least, end);
  return facts;
}

/// For an operation whose last two operands are integers.
IntegerFacts findBinaryFacts(Operation *op, unsigned depth) {
  IntegerFacts a = findFacts(op->getOperands().drop_back().back(), depth);
  IntegerFacts b = findFacts(op->getOperands().back(), depth);
  if (isa<arith::AddIOp>(op))
    return {a.range.add(b.range), KnownBits::add(a.bits, b.bits)};
  if (isa<arith::SubIOp>(op))
    return {a.range.sub(b.range), KnownBits::sub(a.bits, b.bits)};
  if (isa<arith::MulIOp>(op))
    return {a.range.multiply(b.range), KnownBits::mul(a.bits, b.bits)};
  if (isa<arith::AndIOp>(op))
    return {a.range.binaryAnd(b.range), a.bits & b.bits};
  if (isa<arith::MinSIOp>(op))
    return {a.range.smin(b.range), a.bits.intersectWith(b.bits)};
  if (isa<arith::MaxSIOp>(op))
    return {a.range.smax(b.range), a.bits.intersectWith(b.bits)};
  if (isa<arith::SelectOp>(op))
    return {a.range.unionWith(b.range), a.bits.intersectWith(b.bits)};
  bool isShiftInRange = b.range.getUnsignedMax().ult(b.range.getBitWidth());
  if (isa<arith::ShRUIOp>(op) && isShiftInRange)
    return IntegerFacts::inRange(a.range.lshr(b.range));
  if (isa<arith::ShRSIOp>(op) && isShiftInRange)
    return IntegerFacts::inRange(a.range.ashr(b.range));
  // LLVM takes a divisor of zero to be impossible.
  if (isa<arith::RemSIOp>(op) && b.range.isAllPositive())
    return IntegerFacts::inRange(a.range.srem(b.range));
  return IntegerFacts::unknown(a.bits.getBitWidth());
}

IntegerFacts findSumFacts(tt::ReduceOp sum, unsigned depth) {
  Value terms = sum->getOperand(0);
  ConstantRange range = findFacts(terms, depth).range;
  for (int64_t count = 1; count < tt::getShape(terms.getType())[sum.getAxis()];
       count *= 2)
    range = range.add(range);
  return IntegerFacts::inRange(range);
}

IntegerFacts findFacts(Value value, unsigned depth) {
  unsigned width = getElementBits(value.getType());
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return IntegerFacts::inRange(ConstantRange(constant));
  if (depth == 0)
    return IntegerFacts::unknown(width);

  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto loop = dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp());
    return loop ? findLoopFacts(loop, argument, depth - 1)
                : IntegerFacts::unknown(width);
  }
  Operation *op = value.getDefiningOp();
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
          arith::MinSIOp, arith::MaxSIOp, arith::SelectOp, arith::RemSIOp,
          arith::ShRSIOp, arith::ShRUIOp>(op))
    return findBinaryFacts(op, depth - 1);
  if (isa<tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp, tt::TransOp>(op))
    return findFacts(op->getOperand(0), depth);
  if (auto sum = dyn_cast<tt::ReduceOp>(op);
      sum && getStandardCombiner(sum) == arith::AtomicRMWKind::addi)
    return findSumFacts(sum, depth - 1);
  if (!isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp>(
          op))
    return IntegerFacts::unknown(width);

  IntegerFacts source = findFacts(op->getOperand(0), depth - 1);
  if (isa<arith::ExtUIOp>(op))
    return {source.range.zeroExtend(width), source.bits.zext(width)};
  return {source.range.sextOrTrunc(width), source.bits.sextOrTrunc(width)};
}

} // namespace

ConstantRange getValueRange(Value value, bool isSigned) {
  IntegerFacts facts = findFacts(value, kMaxDefinitionDepth);
  return facts.range.intersectWith(
      ConstantRange::fromKnownBits(facts.bits, isSigned),
      isSigned ? ConstantRange::Signed : ConstantRange::Unsigned);
}

unsigned countLowZeros(Value value) {
  return findFacts(value, kMaxDefinitionDepth).bits.countMinTrailingZeros();
}

NarrowType getNarrowestType(Value value) {
  unsigned signedBits = getValueRange(value, true).getMinSignedBits();
  unsigned unsignedBits = getValueRange(value, false).getActiveBits();
  for (unsigned bits = 8; bits < getElementBits(value.getType()); bits *= 2)
    if (signedBits <= bits || unsignedBits <= bits)
      return {bits, /*isSigned=*/signedBits <= bits};
  return {getElementBits(value.getType()), /*isSigned=*/true};
}

} // namespace tilewright::cpu
