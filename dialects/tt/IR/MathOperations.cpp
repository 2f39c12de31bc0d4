#include "dialects/tt/IR/MathOperations.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace tilewright::tt {

std::optional<MathFunction> getMathFunction(Operation *op) {
  using enum MathFunction;
  return llvm::StringSwitch<std::optional<MathFunction>>(
             op->getName().getStringRef())
      .Case("arith.divf", Div)
      .Case("arith.remf", Fmod)
      .Case("math.acos", Acos)
      .Case("math.acosh", Acosh)
      .Case("math.asin", Asin)
      .Case("math.asinh", Asinh)
      .Case("math.atan", Atan)
      .Case("math.atan2", Atan2)
      .Case("math.atanh", Atanh)
      .Case("math.cbrt", Cbrt)
      .Case("math.cos", Cos)
      .Case("math.cosh", Cosh)
      .Case("math.erf", Erf)
      .Case("math.erfc", Erfc)
      .Case("math.exp", Exp)
      .Case("math.exp2", Exp2)
      .Case("math.expm1", Expm1)
      .Case("math.fpowi", PowInt)
      .Case("math.log", Log)
      .Case("math.log10", Log10)
      .Case("math.log1p", Log1p)
      .Case("math.log2", Log2)
      .Case("math.powf", Pow)
      .Case("math.round", Round)
      .Case("math.roundeven", Rint)
      .Case("math.rsqrt", Rsqrt)
      .Case("math.sin", Sin)
      .Case("math.sinh", Sinh)
      .Case("math.sqrt", Sqrt)
      .Case("math.tan", Tan)
      .Case("math.tanh", Tanh)
      .Case("math.trunc", Trunc)
      .Case("tt.approx_divf", Div)
      .Case("tt.precise_divf", Div)
      .Case("tt.precise_sqrt", Sqrt)
      .Default(std::nullopt);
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
