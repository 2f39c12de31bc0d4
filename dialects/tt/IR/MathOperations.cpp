#include "dialects/tt/IR/MathOperations.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::tt {

/// Most operations of `math` have the name of their function in the library.
static std::optional<MathFunction> findFunctionByName(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name.consume_front("math."))
    for (const MathEntry &entry : getMathLibrary())
      if (entry.name == name && entry.signature.result == MathType::Float)
        return entry.function;
  return std::nullopt;
}

std::optional<MathFunction> getMathFunction(Operation *op) {
  using enum MathFunction;
  return TypeSwitch<Operation *, std::optional<MathFunction>>(op)
      .Case<arith::DivFOp, ApproxDivFOp, PreciseDivFOp>(
          [](auto) { return Div; })
      .Case([](arith::RemFOp) { return Fmod; })
      .Case([](math::FPowIOp) { return PowInt; })
      .Case([](math::PowFOp) { return Pow; })
      .Case([](math::RoundEvenOp) { return Rint; })
      .Case([](PreciseSqrtOp) { return Sqrt; })
      .Default(findFunctionByName);
}

static bool hasMathType(Type type, MathType expected,
                        const MathSymbol &symbol) {
  Type element = getElementTypeOrSelf(type);
  unsigned width = symbol.getBitWidth(expected);
  if (expected == MathType::Float)
    return width == 32 ? element.isF32() : element.isF64();
  return element.isInteger(width) ||
         (expected == MathType::Flag && element.isInteger(1));
}

FailureOr<MathSymbol> resolveMathCall(ExternElementwiseOp call) {
  unsigned width = call.getSrcs().empty()
                       ? 32
                       : getElementBitWidth(call.getSrcs().front().getType());
  std::optional<MathSymbol> symbol = lookupMathSymbol(call.getSymbol(), width);
  if (!symbol)
    return call.emitError("the math library has no function '")
           << call.getSymbol() << "'";
  auto matches = [&](Type type, MathType expected) {
    return hasMathType(type, expected, *symbol);
  };
  if (llvm::equal(call.getOperandTypes(), symbol->getOperandTypes(), matches) &&
      matches(call.getType(), symbol->getResultType()))
    return *symbol;
  return call.emitError("'")
         << call.getSymbol() << "' cannot take (" << call.getOperandTypes()
         << ") and give " << call.getType();
}

} // namespace tilewright::tt
