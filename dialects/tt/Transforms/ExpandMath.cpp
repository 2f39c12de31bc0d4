#include "dialects/tt/IR/MathOperations.h"
#include "dialects/tt/Transforms/InlineMath/Expansions.h"
#include "dialects/tt/Transforms/InlineMath/MathFunctions.h"
#include "dialects/tt/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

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

/// Builds the replacement of one operation, just before it.
class Expander {
public:
  Expander(Operation *op, bool avoidTruncation)
      : op(op), builder(op), loc(op->getLoc()),
        avoidTruncation(avoidTruncation) {}

  /// A null value if the operation stays.
  FailureOr<Value> expand();

private:
  /// An operand, extended to f32 if it is a narrower float.
  Expr getOperand(unsigned index);

  Value expandFunction(MathFunction function);
  FailureOr<Value> expandExtern(ExternElementwiseOp call);
  Value expandClamp(ClampFOp clamp);
  Value expandMultiplyHigh(MulhiUIOp multiply);

  Operation *op;
  OpBuilder builder;
  Location loc;
  bool avoidTruncation;
};

Expr Expander::getOperand(unsigned index) {
  Expr operand(builder, loc, op->getOperand(index));
  bool isNarrowFloat = operand.isFloat() && operand.getWidth() < 32;
  return isNarrowFloat ? toFloat(operand, 32) : operand;
}

Value Expander::expandFunction(MathFunction function) {
  Value result;
  // As on a GPU, `tl.exp` is the quick one and `libdevice.exp` the exact one.
  if (function == MathFunction::Exp) {
    result = buildFastExp(getOperand(0)).getValue();
  } else {
    SmallVector<Value> operands;
    for (unsigned index : llvm::seq(op->getNumOperands()))
      operands.push_back(getOperand(index).getValue());
    result = buildMathFunction(builder, loc, function, operands);
  }
  Type type = op->getResult(0).getType();
  if (result.getType() == type)
    return result;
  return arith::TruncFOp::create(builder, loc, type, result);
}

FailureOr<Value> Expander::expandExtern(ExternElementwiseOp call) {
  FailureOr<MathSymbol> symbol = resolveMathCall(call);
  if (failed(symbol))
    return failure();
  return buildMathFunction(builder, loc, *symbol, call.getSrcs());
}

Value Expander::expandClamp(ClampFOp clamp) {
  if (clamp.getPropagateNan() == PropagateNan::ALL) {
    Value raised =
        arith::MaximumFOp::create(builder, loc, clamp.getX(), clamp.getMin());
    return arith::MinimumFOp::create(builder, loc, raised, clamp.getMax());
  }
  Value raised =
      arith::MaxNumFOp::create(builder, loc, clamp.getX(), clamp.getMin());
  return arith::MinNumFOp::create(builder, loc, raised, clamp.getMax());
}

Value Expander::expandMultiplyHigh(MulhiUIOp multiply) {
  return arith::MulUIExtendedOp::create(builder, loc, multiply.getX(),
                                        multiply.getY())
      .getHigh();
}

FailureOr<Value> Expander::expand() {
  if (isMachineOperation(op))
    return Value();
  if (std::optional<MathFunction> function = getMathFunction(op))
    return expandFunction(*function);
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op)) {
    inlinemath::IntegerConversion conversion = {
        .width = getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth(),
        .isSigned = isa<arith::FPToSIOp>(op),
        .avoidInstruction = avoidTruncation};
    return buildToInteger(getOperand(0), conversion).getValue();
  }
  if (auto call = dyn_cast<ExternElementwiseOp>(op))
    return expandExtern(call);
  if (auto clamp = dyn_cast<ClampFOp>(op))
    return expandClamp(clamp);
  if (auto multiply = dyn_cast<MulhiUIOp>(op))
    return expandMultiplyHigh(multiply);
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
    FailureOr<Value> replacement = Expander(op, avoidTruncation).expand();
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
