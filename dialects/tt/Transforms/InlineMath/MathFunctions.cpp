#include "dialects/tt/Transforms/InlineMath/MathFunctions.h"

#include "dialects/tt/Transforms/InlineMath/Expansions.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace tilewright {
namespace inlinemath {
namespace {

using tt::MathFunction;

Expr buildCeil(const Expr &x) { return x.build<math::CeilOp>(x.getValue()); }

Expr buildFdim(const Expr &x, const Expr &y) {
  Expr difference = x - y;
  return select(x <= y, 0, difference);
}

Expr buildFindFirstSet(const Expr &x) {
  Expr position = x.build<math::CountTrailingZerosOp>(x.getValue()) + 1;
  return select(x == 0, 0, position);
}

/// The rarer functions have one expansion, in f64, which f32 borrows.
Expr buildSpecialFunction(MathFunction function, const Expr &x) {
  using enum MathFunction;
  // clang-format off
  switch (function) {
  case Erfc: return buildErfc(x);
  case Erfcx: return buildErfcx(x);
  case Erfinv: return buildErfinv(x);
  case Erfcinv: return buildErfcinv(x);
  case Normcdf: return buildNormcdf(x);
  case Normcdfinv: return buildNormcdfinv(x);
  case Lgamma: return buildLgamma(x);
  case Tgamma: return buildTgamma(x);
  case J0: return buildBesselJ(0, x);
  case J1: return buildBesselJ(1, x);
  case Y0: return buildBesselY(0, x);
  case Y1: return buildBesselY(1, x);
  case I0: return buildBesselI(0, x);
  case I1: return buildBesselI(1, x);
  default: llvm_unreachable("not a function of one float");
  }
  // clang-format on
}

Expr buildUnaryFunction(MathFunction function, const Expr &x) {
  using enum MathFunction;
  // clang-format off
  switch (function) {
  case Exp: return buildExp(x);
  case Exp2: return buildExp2(x);
  case Exp10: return buildExp10(x);
  case Expm1: return buildExpm1(x);
  case Log: return buildLog(x);
  case Log2: return buildLog2(x);
  case Log10: return buildLog10(x);
  case Log1p: return buildLog1p(x);
  case Sqrt: return sqrt(x);
  case Rsqrt: return 1 / sqrt(x);
  case Cbrt: return buildCbrt(x);
  case Rcbrt: return 1 / buildCbrt(x);
  case Sin: return buildSinCos(x).sin;
  case Cos: return buildSinCos(x).cos;
  case Tan: return buildTan(x);
  case Sinpi: return buildSinCosPi(x).sin;
  case Cospi: return buildSinCosPi(x).cos;
  case Asin: return buildAsin(x);
  case Acos: return buildAcos(x);
  case Atan: return buildAtan2(x, x.like(1));
  case Sinh: return buildSinh(x);
  case Cosh: return buildCosh(x);
  case Tanh: return buildTanh(x);
  case Asinh: return buildAsinh(x);
  case Acosh: return buildAcosh(x);
  case Atanh: return buildAtanh(x);
  case Erf: return buildErf(x);
  case Floor: return floor(x);
  case Ceil: return buildCeil(x);
  case Trunc: return buildTrunc(x);
  case Round: return buildRound(x);
  case Rint: return buildRint(x);
  case Abs: return abs(x);
  case Logb: return buildLogb(x);
  case Saturate: return select(x > 0, min(x, 1), 0);
  case Reciprocal: return 1 / x;
  default: break;
  }
  // clang-format on
  return toFloat(buildSpecialFunction(function, toFloat(x, 64)), x.getWidth());
}

Expr buildBinaryFunction(MathFunction function, const Expr &x, const Expr &y) {
  using enum MathFunction;
  // clang-format off
  switch (function) {
  case Pow: return buildPow(x, y);
  case PowInt: return buildPow(x, toFloat(y, 64));
  case Hypot: return buildHypot(x, y);
  case Rhypot: return buildRhypot(x, y);
  case Atan2: return buildAtan2(x, y);
  case Fmod: return buildFmod(x, y);
  case Remainder: return buildRemainder(x, y);
  case Copysign: return copysign(x, y);
  case Nextafter: return buildNextafter(x, y);
  case Fdim: return buildFdim(x, y);
  case Ldexp: return buildLdexp(x, y);
  case Add: return x + y;
  case Sub: return x - y;
  case Mul: return x * y;
  case Div: return x / y;
  default: llvm_unreachable("not a function of two operands");
  }
  // clang-format on
}

/// The result may be of another width than the function's signature says.
Expr buildIntegerResult(MathFunction function, const Expr &x, unsigned width) {
  using enum MathFunction;
  // clang-format off
  switch (function) {
  case RintToInt: return buildToInteger(buildRint(x), {width});
  case RoundToInt: return buildToInteger(buildRound(x), {width});
  case TruncToInt: return buildToInteger(x, {width});
  case FloorToInt: return buildToInteger(floor(x), {width});
  case CeilToInt: return buildToInteger(buildCeil(x), {width});
  case Ilogb: return buildIlogb(x);
  case Signbit: return asBits(x) < 0;
  case IsNan: return isNan(x);
  case IsInf: return abs(x) == kInfinity;
  case IsFinite: return abs(x) < kInfinity;
  case Bitcast: return asBits(x);
  case AbsInt: return abs(x);
  case ReverseBits: return buildReverseBits(x);
  case CountLeadingZeros: return x.build<math::CountLeadingZerosOp>(x.getValue());
  case CountOnes: return x.build<math::CtPopOp>(x.getValue());
  case FindFirstSet: return buildFindFirstSet(x);
  default: llvm_unreachable("not a function with an integer result");
  }
  // clang-format on
}

} // namespace
} // namespace inlinemath

Value buildMathFunction(OpBuilder &builder, Location loc,
                        tt::MathFunction function, ValueRange operands) {
  if (function == tt::MathFunction::Fma)
    return math::FmaOp::create(builder, loc, operands[0], operands[1],
                               operands[2]);
  inlinemath::Expr x(builder, loc, operands[0]);
  if (operands.size() == 1)
    return inlinemath::buildUnaryFunction(function, x).getValue();
  inlinemath::Expr y(builder, loc, operands[1]);
  return inlinemath::buildBinaryFunction(function, x, y).getValue();
}

Value buildMathFunction(OpBuilder &builder, Location loc,
                        const tt::MathSymbol &symbol, ValueRange operands) {
  tt::MathFunction function = symbol.getFunction();
  inlinemath::Expr x(builder, loc, operands[0]);
  if (symbol.getResultType() != tt::MathType::Float) {
    unsigned width = symbol.getBitWidth(symbol.getResultType());
    return resizeUnsigned(inlinemath::buildIntegerResult(function, x, width),
                          width)
        .getValue();
  }
  if (function == tt::MathFunction::Bitcast)
    return asFloat(x).getValue();
  return buildMathFunction(builder, loc, function, operands);
}

} // namespace tilewright
