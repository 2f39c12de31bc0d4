// All lengths and divisibilities are powers of two, so `min` is their greatest
// common divisor.

#include "dialects/tt/Analysis/AxisRules.h"

#include "dialects/tt/IR/Dialect.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::tt {

static int64_t getDivisibilityOf(const APInt &value) {
  return value.isZero() ? kMaxDivisibility
                        : int64_t{1} << std::min(value.countr_zero(), 30U);
}

static int64_t multiplyDivisibilities(int64_t lhs, int64_t rhs) {
  return std::min(lhs * rhs, kMaxDivisibility);
}

static SmallVector<int64_t> getExtents(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && tensor.getRank())
    return SmallVector<int64_t>(tensor.getShape());
  return {1};
}

AxisInfo getUnknownAxisInfo(Type type) {
  AxisInfo info;
  info.axes.resize(getExtents(type).size());
  Type element = getElementTypeOrSelf(type);
  if (auto pointer = dyn_cast<PointerType>(element))
    info.unit = getElementByteWidth(pointer.getPointeeType());
  else if (element.isInteger())
    info.range = ConstantIntRanges::maxRange(element.getIntOrFloatBitWidth());
  return info;
}

AxisInfo meet(const AxisInfo &lhs, const AxisInfo &rhs) {
  AxisInfo result = lhs;
  for (auto [dim, axis] : llvm::enumerate(result.axes)) {
    axis.contiguity = std::min(axis.contiguity, rhs.axes[dim].contiguity);
    axis.constancy = std::min(axis.constancy, rhs.axes[dim].constancy);
    axis.divisibility = std::min(lhs.getDivisibility(dim, axis.contiguity),
                                 rhs.getDivisibility(dim, axis.contiguity));
  }
  if (lhs.range && rhs.range)
    result.range = lhs.range->rangeUnion(*rhs.range);
  return result;
}

namespace {

/// Refines `result`, which starts out knowing nothing.
class Rules {
public:
  Rules(Operation *op, ArrayRef<AxisInfo> operands)
      : op(op), operands(operands),
        extents(getExtents(op->getResult(0).getType())),
        result(getUnknownAxisInfo(op->getResult(0).getType())) {}

  AxisInfo run();

private:
  void inferRange();
  void inferConstancy();
  void inferElementwise();

  void uniform(int64_t divisibility);
  void makeRange(MakeRangeOp range);
  void broadcast();
  void reshape();

  void setDivisibility(int64_t divisibility);
  void add(bool commutes);
  void multiply();
  void divide(bool roundsDown, int64_t divisor);
  void remainder(bool roundsDown);
  void bitwiseAnd();
  void compare(arith::CmpIPredicate predicate);
  void select();
  void resize();

  int64_t getRunBetweenMultiples(unsigned dim, const AxisInfo &value,
                                 const AxisInfo &bound) const;
  int64_t getShiftFactor() const;

  const AxisInfo &lhs() const { return operands[0]; }
  const AxisInfo &rhs() const { return operands[1]; }

  Operation *op;
  ArrayRef<AxisInfo> operands;
  SmallVector<int64_t> extents;
  AxisInfo result;
};

} // namespace

void Rules::inferRange() {
  if (!result.range)
    return;
  if (isa<GetProgramIdOp, GetNumProgramsOp>(op)) {
    auto limit = op->getParentOfType<ModuleOp>()->getAttrOfType<IntegerAttr>(
        kMaxProgramsAttr);
    int64_t most = limit ? limit.getInt() : INT32_MAX;
    int64_t least = isa<GetNumProgramsOp>(op) ? 1 : 0;
    result.range = ConstantIntRanges::fromSigned(APInt(32, least),
                                                 APInt(32, most - 1 + least));
    return;
  }
  if (isa<RearrangeOpInterface>(op)) {
    result.range = lhs().range;
    return;
  }
  auto inference = dyn_cast<InferIntRangeInterface>(op);
  SmallVector<ConstantIntRanges> ranges;
  for (const AxisInfo &operand : operands)
    if (operand.range)
      ranges.push_back(*operand.range);
  if (!inference || ranges.size() != operands.size())
    return;
  inference.inferResultRanges(
      ranges,
      [&](Value, const ConstantIntRanges &range) { result.range = range; });

  // MLIR gives up on a divisor that may be zero, whose result means nothing.
  bool keepsSign = isa<arith::RemSIOp, arith::RemUIOp, arith::DivUIOp>(op) ||
                   (isa<arith::DivSIOp>(op) && rhs().isNonNegative());
  if (keepsSign && lhs().isNonNegative()) {
    const APInt &most = ranges[0].smax();
    result.range = result.range->intersection(ConstantIntRanges::fromSigned(
        APInt::getZero(most.getBitWidth()), most));
  }
}

/// Equal operands give equal results.
void Rules::inferConstancy() {
  for (auto [dim, axis] : llvm::enumerate(result.axes)) {
    axis.constancy = extents[dim];
    for (auto [info, type] : llvm::zip(operands, op->getOperandTypes()))
      if (isa<RankedTensorType>(type))
        axis.constancy = std::min(axis.constancy, info.axes[dim].constancy);
  }
}

void Rules::setDivisibility(int64_t divisibility) {
  for (Axis &axis : result.axes)
    axis.divisibility = std::max<int64_t>(divisibility, 1);
}

void Rules::uniform(int64_t divisibility) {
  for (auto [axis, extent] : llvm::zip(result.axes, extents))
    axis = {.divisibility = divisibility, .constancy = extent};
}

void Rules::makeRange(MakeRangeOp range) {
  APInt start = range.getStartAttr().getValue();
  result.axes[0] = {.contiguity = extents[0],
                    .divisibility = getDivisibilityOf(start)};
  result.range = ConstantIntRanges::fromSigned(start, start + (extents[0] - 1));
}

/// A dimension that is stretched repeats the operand.
void Rules::broadcast() {
  uniform(lhs().getElementDivisibility());
  SmallVector<int64_t> sourceExtents = getExtents(op->getOperand(0).getType());
  for (auto [dim, axis] : llvm::enumerate(result.axes))
    if (sourceExtents[dim] == extents[dim])
      axis = lhs().axes[dim];
}

/// A dimension inherits from the one in which its first step falls.
void Rules::reshape() {
  setDivisibility(lhs().getElementDivisibility());
  if (cast<ReshapeOp>(op).getAllowReorder())
    return;
  SmallVector<int64_t> sourceExtents = getExtents(op->getOperand(0).getType());
  auto getStride = [](ArrayRef<int64_t> shape, unsigned dim) {
    return llvm::product_of(shape.drop_front(dim + 1));
  };
  for (auto [dim, axis] : llvm::enumerate(result.axes)) {
    for (auto [source, known] : llvm::enumerate(lhs().axes)) {
      int64_t step = getStride(extents, dim) / getStride(sourceExtents, source);
      if (step == 0 || step >= sourceExtents[source])
        continue;
      axis.constancy =
          std::clamp<int64_t>(known.constancy / step, 1, extents[dim]);
      if (step == 1) {
        axis.contiguity = std::min(known.contiguity, extents[dim]);
        axis.divisibility = lhs().getDivisibility(source, axis.contiguity);
      }
    }
  }
}

void Rules::add(bool commutes) {
  for (auto [dim, axis] : llvm::enumerate(result.axes)) {
    const Axis &left = lhs().axes[dim];
    const Axis &right = rhs().axes[dim];
    axis.contiguity = std::min(left.contiguity, right.constancy);
    if (commutes)
      axis.contiguity =
          std::max(axis.contiguity, std::min(left.constancy, right.contiguity));
    axis.divisibility =
        std::min(lhs().getDivisibility(dim, axis.contiguity),
                 multiplyDivisibilities(
                     rhs().getDivisibility(dim, axis.contiguity), result.unit));
  }
}

void Rules::multiply() {
  if (lhs().getConstant() == 1)
    result.axes = rhs().axes;
  else if (rhs().getConstant() == 1)
    result.axes = lhs().axes;
  else
    setDivisibility(multiplyDivisibilities(lhs().getElementDivisibility(),
                                           rhs().getElementDivisibility()));
}

/// The length of the contiguous groups of `value` in which `bound` is constant,
/// and no element but the first can be a multiple of it.
int64_t Rules::getRunBetweenMultiples(unsigned dim, const AxisInfo &value,
                                      const AxisInfo &bound) const {
  return std::min({value.getAlignedRun(dim), bound.axes[dim].constancy,
                   bound.getElementDivisibility()});
}

/// Two to the power of a shift's count, or 0 if that is not known.
int64_t Rules::getShiftFactor() const {
  int64_t count = rhs().getConstant().value_or(-1);
  return count >= 0 && count <= 30 ? int64_t{1} << count : 0;
}

void Rules::divide(bool roundsDown, int64_t divisor) {
  if (divisor == 1) {
    result.axes = lhs().axes;
    return;
  }
  if (divisor > 0 && llvm::isPowerOf2_64(divisor))
    setDivisibility(lhs().getElementDivisibility() / divisor);
  if (!roundsDown)
    return;
  bool isShift = isa<arith::ShRSIOp, arith::ShRUIOp>(op);
  for (auto [dim, axis] : llvm::enumerate(result.axes))
    axis.constancy = std::max(
        axis.constancy, isShift ? std::min(lhs().getAlignedRun(dim), divisor)
                                : getRunBetweenMultiples(dim, lhs(), rhs()));
}

void Rules::remainder(bool roundsDown) {
  for (auto [dim, axis] : llvm::enumerate(result.axes)) {
    if (roundsDown)
      axis.contiguity = getRunBetweenMultiples(dim, lhs(), rhs());
    axis.divisibility = std::min(lhs().getDivisibility(dim, axis.contiguity),
                                 rhs().getElementDivisibility());
  }
}

/// A constant mask keeps a run if its low bits are set, and levels it if not.
void Rules::bitwiseAnd() {
  setDivisibility(
      std::max(lhs().getElementDivisibility(), rhs().getElementDivisibility()));
  std::optional<int64_t> mask = rhs().getConstant();
  if (!mask)
    return;
  int64_t kept = getDivisibilityOf(~APInt(64, *mask, /*isSigned=*/true));
  for (auto [dim, axis] : llvm::enumerate(result.axes)) {
    axis.constancy =
        std::max(axis.constancy, getRunBetweenMultiples(dim, lhs(), rhs()));
    if (int64_t run = std::min(lhs().getAlignedRun(dim), kept); run > 1) {
      axis.contiguity = run;
      axis.divisibility = lhs().getDivisibility(dim, run);
    }
  }
}

/// `x < bound` and its negation change only where `x` reaches the bound.
void Rules::compare(arith::CmpIPredicate predicate) {
  using enum arith::CmpIPredicate;
  if (predicate == eq || predicate == ne)
    return;
  bool boundIsRight = llvm::is_contained({slt, ult, sge, uge}, predicate);
  const AxisInfo &value = boundIsRight ? lhs() : rhs();
  const AxisInfo &bound = boundIsRight ? rhs() : lhs();
  for (auto [dim, axis] : llvm::enumerate(result.axes))
    axis.constancy =
        std::max(axis.constancy, getRunBetweenMultiples(dim, value, bound));
}

void Rules::select() {
  AxisInfo either = meet(operands[1], operands[2]);
  bool isScalar = !isa<RankedTensorType>(op->getOperand(0).getType());
  for (auto [dim, axis] : llvm::enumerate(result.axes)) {
    int64_t agreeing = isScalar ? extents[dim] : lhs().axes[dim].constancy;
    axis.contiguity = std::min(either.axes[dim].contiguity, agreeing);
    axis.divisibility = either.getDivisibility(dim, axis.contiguity);
  }
}

/// A cast between integers or pointers keeps the low bits.
void Rules::resize() {
  Type element = getElementTypeOrSelf(op->getResult(0));
  int64_t longest = kMaxDivisibility;
  if (result.unit != lhs().unit)
    longest = 1;
  else if (element.isInteger())
    longest = int64_t{1} << std::min(element.getIntOrFloatBitWidth() - 1, 30U);
  for (auto [dim, axis] : llvm::enumerate(result.axes)) {
    axis.contiguity = std::min(lhs().axes[dim].contiguity, longest);
    axis.divisibility = lhs().getDivisibility(dim, axis.contiguity);
  }
}

void Rules::inferElementwise() {
  inferConstancy();
  TypeSwitch<Operation *>(op)
      .Case<arith::AddIOp, AddPtrOp>([&](auto) { add(/*commutes=*/true); })
      .Case([&](arith::SubIOp) { add(/*commutes=*/false); })
      .Case([&](arith::MulIOp) { multiply(); })
      .Case([&](arith::ShLIOp) {
        setDivisibility(
            multiplyDivisibilities(lhs().getElementDivisibility(),
                                   std::max<int64_t>(getShiftFactor(), 1)));
      })
      .Case<arith::DivSIOp, arith::DivUIOp>([&](auto) {
        divide(isa<arith::DivUIOp>(op) || lhs().isNonNegative(),
               rhs().getConstant().value_or(0));
      })
      .Case<arith::ShRSIOp, arith::ShRUIOp>(
          [&](auto) { divide(/*roundsDown=*/true, getShiftFactor()); })
      .Case<arith::RemSIOp, arith::RemUIOp>([&](auto) {
        remainder(isa<arith::RemUIOp>(op) || lhs().isNonNegative());
      })
      .Case([&](arith::AndIOp) { bitwiseAnd(); })
      .Case<arith::OrIOp, arith::XOrIOp, arith::MinSIOp, arith::MinUIOp,
            arith::MaxSIOp, arith::MaxUIOp>([&](auto) {
        setDivisibility(std::min(lhs().getElementDivisibility(),
                                 rhs().getElementDivisibility()));
      })
      .Case([&](math::AbsIOp) {
        setDivisibility(lhs().getElementDivisibility());
      })
      .Case([&](arith::CmpIOp cmp) { compare(cmp.getPredicate()); })
      .Case([&](arith::SelectOp) { select(); })
      .Case<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, IntToPtrOp,
            PtrToIntOp, BitcastOp>([&](auto) { resize(); });
}

AxisInfo Rules::run() {
  inferRange();
  TypeSwitch<Operation *>(op)
      .Case([&](arith::ConstantOp constant) {
        APInt value;
        if (matchPattern(constant.getValue(), m_ConstantInt(&value)))
          uniform(getDivisibilityOf(value));
        else if (isa<SplatElementsAttr>(constant.getValue()))
          uniform(1);
      })
      .Case([&](MakeRangeOp range) { makeRange(range); })
      .Case([&](SplatOp) { uniform(lhs().getElementDivisibility()); })
      .Case([&](BroadcastOp) { broadcast(); })
      .Case([&](ExpandDimsOp expand) {
        uniform(lhs().getElementDivisibility());
        for (unsigned dim : llvm::seq(expand.getSrc().getType().getRank()))
          result.axes[dim < expand.getAxis() ? dim : dim + 1] = lhs().axes[dim];
      })
      .Case([&](TransOp trans) {
        for (auto [axis, source] : llvm::zip(result.axes, trans.getOrder()))
          axis = lhs().axes[source];
      })
      .Case([&](ReshapeOp) { reshape(); })
      .Case([&](LoadOp load) {
        if (!load.getIsVolatile())
          inferConstancy();
      })
      .Default([&](Operation *) {
        // Inline assembly may mix the elements of a pack.
        if (op->hasTrait<OpTrait::Elementwise>() && isMemoryEffectFree(op) &&
            !isa<ElementwiseInlineAsmOp>(op))
          inferElementwise();
        else if (isa<CastOpInterface>(op)) // Only the layout changes.
          result = lhs();
      });
  return result;
}

AxisInfo inferAxisInfo(Operation *op, ArrayRef<AxisInfo> operands) {
  return Rules(op, operands).run();
}

} // namespace tilewright::tt
