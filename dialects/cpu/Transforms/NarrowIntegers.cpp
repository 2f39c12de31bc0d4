// Each rewrite moves an extension from an operation's operands to its result,
// so one walk in program order pushes it as far down as the ranges allow.

#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/Combiners.h"
#include "dialects/cpu/Analysis/ValueRange.h"
#include "dialects/cpu/IR/Dialect.h"
#include "dialects/tt/IR/Walk.h"
#include "dialects/tt/Transforms/TileBuilder.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_NARROWINTEGERS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

using tt::TileBuilder;

constexpr unsigned kWidestNarrowBits = 16;

/// The type that `value` was extended from, if that has 8 or 16 bits.
std::optional<NarrowType> getSourceType(Value value) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(op))
    return std::nullopt;
  unsigned bits = getElementBits(op->getOperand(0).getType());
  if (bits < 8 || bits > kWidestNarrowBits)
    return std::nullopt;
  return NarrowType{bits, isa<arith::ExtSIOp>(op)};
}

Value extend(TileBuilder &builder, Value value, Type element, bool isSigned) {
  Type type = tt::withElementType(value.getType(), element);
  if (type == value.getType())
    return value;
  if (isSigned)
    return arith::ExtSIOp::create(builder, type, value);
  return arith::ExtUIOp::create(builder, type, value);
}

/// The low bits of a constant, or of an extension from no more than `element`.
Value narrow(TileBuilder &builder, Value value, Type element) {
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return builder.integer(tt::withElementType(value.getType(), element),
                           constant.getSExtValue());
  Operation *extension = value.getDefiningOp();
  return extend(builder, extension->getOperand(0), element,
                isa<arith::ExtSIOp>(extension));
}

/// The type for an operation whose low bits depend only on its operands' own.
std::optional<NarrowType> chooseForModular(Operation *op) {
  unsigned widestSource = 0;
  for (Value operand : op->getOperands()) {
    if (std::optional<NarrowType> source = getSourceType(operand))
      widestSource = std::max(widestSource, source->bits);
    else if (APInt constant; !matchPattern(operand, m_ConstantInt(&constant)))
      return std::nullopt;
  }
  if (widestSource == 0)
    return std::nullopt;
  NarrowType type = getNarrowestType(op->getResult(0));
  type.bits = std::max(type.bits, widestSource);
  return type;
}

/// A right shift must bring in the bits that the extension added.
std::optional<NarrowType> chooseForShift(Operation *op) {
  std::optional<NarrowType> source = getSourceType(op->getOperand(0));
  APInt amount;
  if (!source || !matchPattern(op->getOperand(1), m_ConstantInt(&amount)) ||
      amount.uge(source->bits) || (source->isSigned && isa<arith::ShRUIOp>(op)))
    return std::nullopt;
  return source;
}

std::optional<NarrowType> chooseType(Operation *op) {
  if (isa<tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp, tt::TransOp>(op))
    return getSourceType(op->getOperand(0));
  if (isa<arith::ShRSIOp, arith::ShRUIOp>(op))
    return chooseForShift(op);
  auto sum = dyn_cast<tt::ReduceOp>(op);
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp>(op) ||
      (sum && getStandardCombiner(sum) == arith::AtomicRMWKind::addi))
    return chooseForModular(op);
  return std::nullopt;
}

/// A copy of `op` that computes on `operands`, whose elements are `element`.
Value rebuild(TileBuilder &builder, Operation *op, ValueRange operands,
              Type element, bool isSigned) {
  if (isa<arith::ShRSIOp>(op) && !isSigned)
    return arith::ShRUIOp::create(builder, operands[0], operands[1]);
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  copy->walk([&](Operation *part) {
    // A step on the way may wrap in the narrow type, although the end does not.
    if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(part))
      part->setAttr(flags.getIntegerOverflowAttrName(),
                    builder.getAttr<arith::IntegerOverflowFlagsAttr>(
                        arith::IntegerOverflowFlags::none));
    for (Value value : tt::getDefinedValues(part))
      value.setType(tt::withElementType(value.getType(), element));
  });
  return copy->getResult(0);
}

void narrowOp(Operation *op) {
  if (op->getNumResults() != 1 ||
      !isa<RankedTensorType>(op->getResultTypes()[0]))
    return;
  Value result = op->getResult(0);
  std::optional<NarrowType> type = chooseType(op);
  if (!type || type->bits > kWidestNarrowBits ||
      type->bits >= getElementBits(result.getType()))
    return;

  TileBuilder builder(op->getLoc(), op);
  Type element = builder.getIntegerType(type->bits);
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(narrow(builder, operand, element));
  Value narrowed = rebuild(builder, op, operands, element, type->isSigned);
  result.replaceAllUsesWith(
      extend(builder, narrowed, getElementTypeOrSelf(result), type->isSigned));
  op->erase();
}

struct NarrowIntegers : impl::NarrowIntegersBase<NarrowIntegers> {
  void runOnOperation() override { getOperation().walk(narrowOp); }
};

} // namespace
} // namespace tilewright::cpu
