#include "dialects/tt/IR/MathOperations.h"
#include "dialects/tt/Transforms/InlineMath/Expansions.h"
#include "dialects/tt/Transforms/InlineMath/MathFunctions.h"
#include "dialects/tt/Transforms/Passes.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_EXPANDMATH
#include "dialects/tt/Transforms/Passes.h.inc"

namespace {

using inlinemath::Expr;

bool isMachineOperation(Operation *op) {
  return isa<arith::DivFOp, math::AbsFOp, math::AbsIOp, math::CeilOp,
             math::CopySignOp, math::CountLeadingZerosOp,
             math::CountTrailingZerosOp, math::CtPopOp, math::FloorOp,
             math::FmaOp, math::SqrtOp>(op);
}

/// An operand, extended to f32 if it is a narrower float.
Expr getWideOperand(ImplicitLocOpBuilder &builder, Value value) {
  Expr operand(builder, builder.getLoc(), value);
  bool isNarrowFloat = operand.isFloat() && operand.getWidth() < 32;
  return isNarrowFloat ? toFloat(operand, 32) : operand;
}

Value expandFunction(ImplicitLocOpBuilder &builder, Operation *op,
                     MathFunction function) {
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(getWideOperand(builder, operand).getValue());
  // As on a GPU, `tl.exp` is the quick one and `libdevice.exp` the exact one.
  Value result =
      function == MathFunction::Exp
          ? buildFastExp(Expr(builder, op->getLoc(), operands[0])).getValue()
          : buildMathFunction(builder, op->getLoc(), function, operands);
  Type type = op->getResult(0).getType();
  if (result.getType() == type)
    return result;
  return arith::TruncFOp::create(builder, type, result);
}

Value expandClamp(ImplicitLocOpBuilder &builder, ClampFOp clamp) {
  if (clamp.getPropagateNan() == PropagateNan::ALL) {
    Value raised =
        arith::MaximumFOp::create(builder, clamp.getX(), clamp.getMin());
    return arith::MinimumFOp::create(builder, raised, clamp.getMax());
  }
  Value raised =
      arith::MaxNumFOp::create(builder, clamp.getX(), clamp.getMin());
  return arith::MinNumFOp::create(builder, raised, clamp.getMax());
}

/// Builds the replacement of `op` just before it; null if `op` stays.
FailureOr<Value> expandMath(Operation *op, bool avoidTruncation) {
  if (isMachineOperation(op))
    return Value();
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (std::optional<MathFunction> function = getMathFunction(op))
    return expandFunction(builder, op, *function);
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return buildToInteger(getWideOperand(builder, op->getOperand(0)),
                          {.width = getElementTypeOrSelf(op->getResult(0))
                                        .getIntOrFloatBitWidth(),
                           .isSigned = isa<arith::FPToSIOp>(op),
                           .avoidInstruction = avoidTruncation})
        .getValue();
  if (auto call = dyn_cast<ExternElementwiseOp>(op)) {
    FailureOr<MathSymbol> symbol = resolveMathCall(call);
    if (failed(symbol))
      return failure();
    return buildMathFunction(builder, op->getLoc(), *symbol, call.getSrcs());
  }
  if (auto clamp = dyn_cast<ClampFOp>(op))
    return expandClamp(builder, clamp);
  if (auto high = dyn_cast<MulhiUIOp>(op))
    return arith::MulUIExtendedOp::create(builder, high.getX(), high.getY())
        .getHigh();
  if (isa_and_nonnull<math::MathDialect>(op->getDialect()))
    return op->emitOpError("is not supported on this target");
  return Value();
}

struct ExpandMathPass : impl::ExpandMathBase<ExpandMathPass> {
  using ExpandMathBase::ExpandMathBase;

  void runOnOperation() override {
    // A library function may itself convert to an integer, so calls go first.
    WalkResult calls = getOperation()->walk(
        [&](ExternElementwiseOp call) { return expandInPlace(call); });
    if (calls.wasInterrupted() ||
        getOperation()
            ->walk([&](Operation *op) { return expandInPlace(op); })
            .wasInterrupted())
      signalPassFailure();
  }

  WalkResult expandInPlace(Operation *op) const {
    Operation *before = op->getBlock() ? op->getPrevNode() : nullptr;
    FailureOr<Value> replacement = expandMath(op, avoidTruncation);
    if (failed(replacement))
      return WalkResult::interrupt();
    if (!*replacement)
      return WalkResult::advance();

    op->replaceAllUsesWith(ValueRange(*replacement));
    // Expansions share code that computes more than any one of them needs.
    for (Operation *added = op->getPrevNode(); added != before;) {
      Operation *previous = added->getPrevNode();
      if (added->use_empty())
        added->erase();
      added = previous;
    }
    op->erase();
    return WalkResult::advance();
  }
};

} // namespace
} // namespace tilewright::tt
