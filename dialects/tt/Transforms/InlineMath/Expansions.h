// The inline math functions. Each is straight-line code that is right for NaN,
// infinities, signed zeros and denormals; docs/reference/math.md gives the
// error bounds. They take f32 or f64 unless they say otherwise.

#pragma once

#include "dialects/tt/Transforms/InlineMath/Precision.h"

namespace tilewright::inlinemath {

// Exponential.cpp

/// For f32, trades accuracy for the fewest vector instructions and registers.
Expr buildFastExp(const Expr &x);
Expr buildExp(const Expr &x);
Expr buildExpOfWide(const Wide &x);
Expr buildExp2(const Expr &x);
Expr buildExp10(const Expr &x);
Expr buildExpm1(const Expr &x);
Expr buildSinh(const Expr &x);
Expr buildCosh(const Expr &x);
Expr buildTanh(const Expr &x);

// Logarithm.cpp

Expr buildLog(const Expr &x);
/// For a positive finite f64, to about 64 bits.
Wide buildWideLog(const Expr &x);
Expr buildLog2(const Expr &x);
Expr buildLog10(const Expr &x);
Expr buildLog1p(const Expr &x);
Expr buildAsinh(const Expr &x);
Expr buildAcosh(const Expr &x);
Expr buildAtanh(const Expr &x);

// Power.cpp

/// `y` may be f64 when `x` is f32.
Expr buildPow(const Expr &x, const Expr &y);
Expr buildCbrt(const Expr &x);
Expr buildHypot(const Expr &x, const Expr &y);
Expr buildRhypot(const Expr &x, const Expr &y);

// Trigonometric.cpp

struct SinCos {
  Expr sin;
  Expr cos;
};

SinCos buildSinCos(const Expr &x);
SinCos buildSinCosPi(const Expr &x);
Expr buildTan(const Expr &x);
Expr buildAsin(const Expr &x);
Expr buildAcos(const Expr &x);
Expr buildAtan2(const Expr &y, const Expr &x);

// ErrorFunction.cpp. All but erf take only f64.

Expr buildErf(const Expr &x);
Expr buildErfc(const Expr &x);
Expr buildErfcx(const Expr &x);
Expr buildErfinv(const Expr &y);
Expr buildErfcinv(const Expr &q);
Expr buildNormcdf(const Expr &x);
Expr buildNormcdfinv(const Expr &p);

// Gamma.cpp and Bessel.cpp take only f64. The order is 0 or 1.

Expr buildLgamma(const Expr &x);
Expr buildTgamma(const Expr &x);
Expr buildBesselJ(int order, const Expr &x);
Expr buildBesselY(int order, const Expr &x);
Expr buildBesselI(int order, const Expr &x);

// Exact.cpp

Expr buildRint(const Expr &x);
Expr buildRound(const Expr &x);
Expr buildTrunc(const Expr &x);
Expr buildFmod(const Expr &x, const Expr &y);
Expr buildRemainder(const Expr &x, const Expr &y);
Expr buildNextafter(const Expr &x, const Expr &y);
Expr buildLdexp(const Expr &x, const Expr &exponent);
Expr buildLogb(const Expr &x);
Expr buildIlogb(const Expr &x);
Expr buildReverseBits(const Expr &x);

struct IntegerConversion {
  unsigned width;
  bool isSigned = true;
  /// Use shifts in place of arith.fptosi and arith.fptoui.
  bool avoidInstruction = false;
};

/// Rounds towards zero and saturates. NaN becomes 0.
Expr buildToInteger(const Expr &x, IntegerConversion conversion);

} // namespace tilewright::inlinemath
