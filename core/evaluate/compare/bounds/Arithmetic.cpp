// Operations that round an exact result once. That result is at hand as a
// double, so their radii hold the rounding that really happened, and stay 0
// where there was none.

#include "core/evaluate/compare/bounds/Operations.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cfloat>
#include <cmath>

using namespace mlir;

namespace tilewright::bounds {
namespace {

struct Interval {
  double center = 0;
  double radius = 0;
};

using Terms = std::array<Interval, 3>;

/// What an operation gives before it rounds.
struct Unrounded {
  Interval value;
  /// The size that its rounding error is in proportion to, in another order.
  double magnitude = std::abs(value.center);
};

} // namespace

static Unrounded addIntervals(Interval a, Interval b) {
  return {{a.center + b.center, a.radius + b.radius},
          std::abs(a.center) + std::abs(b.center)};
}

static Interval multiplyIntervals(Interval a, Interval b) {
  return {a.center * b.center, (std::abs(a.center) * b.radius) +
                                   (std::abs(b.center) * a.radius) +
                                   (a.radius * b.radius)};
}

static Interval divideIntervals(Interval a, Interval b) {
  double quotient = a.center / b.center;
  double leastDivisor = std::abs(b.center) - b.radius;
  if (leastDivisor <= 0)
    return {quotient, b.radius == 0 ? 0 : kUnbounded};
  return {quotient,
          (a.radius + (std::abs(quotient) * b.radius)) / leastDivisor};
}

/// How far from `result` any value in `exact` is, before or after rounding.
static double getRoundedRadius(Interval exact, double result,
                               const NumberFormat &format,
                               llvm::RoundingMode mode) {
  if (!std::isfinite(exact.radius))
    return kUnbounded;
  double radius = 0;
  for (double end :
       {exact.center - exact.radius, exact.center + exact.radius}) {
    radius = std::max(radius, getDistance(format.round(end, mode), result));
    if (std::isfinite(result))
      radius = std::max(radius, getDistance(format.saturate(end), result));
  }
  return radius;
}

/// The error of an operation, beyond rounding its exact result to `format`.
static double getOwnError(const Step &step, const Terms &terms, double exact,
                          double result, const NumberFormat &format) {
  // Upstream's GPU code is the least accurate, at 2.5 ulp.
  constexpr double kDivisionUlps = 2.5;
  if (!std::isfinite(exact))
    return 0;
  // A double cannot show the rounding of another double.
  double error = format.getWidth() == 64 ? format.getSpacing(exact) : 0;
  if (!isa<arith::DivFOp>(step.op))
    return error;
  if (terms[0].radius == 0 && terms[1].radius == 0 &&
      std::fma(result, terms[1].center, -terms[0].center) == 0)
    return 0;
  if (!step.allowance.coversTargets)
    return error;
  double spacing =
      std::max<double>(FLT_EPSILON * std::abs(exact), FLT_TRUE_MIN);
  return kDivisionUlps * (error > 0 ? error : spacing);
}

template <typename Function>
static Radii boundRounding(const Step &step, double extraRoundings,
                           Function compute) {
  NumberFormat in(step.op->getOperand(0).getType());
  NumberFormat out(step.op->getResult(0).getType());
  auto conversion = dyn_cast<tt::FpToFpOp>(step.op);
  llvm::RoundingMode mode =
      conversion && conversion.getRounding() == tt::RoundingMode::RTZ
          ? APFloat::rmTowardZero
          : APFloat::rmNearestTiesToEven;
  bool isUnsigned = isa<arith::UIToFPOp>(step.op);

  Radii radii(step.results.front().size());
  for (auto [lane, bits] : llvm::enumerate(step.results.front())) {
    Terms terms;
    bool areFinite = true;
    bool areBounded = true;
    for (unsigned index = 0; index < step.operands.size(); ++index) {
      uint64_t operand = step.getBits(index, lane);
      terms[index] = {isUnsigned ? static_cast<double>(operand)
                                 : in.toReal(operand),
                      step.getRadius(index, lane)};
      areFinite &= std::isfinite(terms[index].center);
      areBounded &= terms[index].radius != kUnbounded;
    }
    if (!areFinite || !areBounded) {
      radii[lane] = areBounded ? 0 : kUnbounded;
      continue;
    }
    double result = out.toReal(bits);
    auto [exact, magnitude] = compute(terms);
    exact.radius += getOwnError(step, terms, exact.center, result, out);
    if (extraRoundings > 0 && std::isfinite(magnitude))
      exact.radius += extraRoundings * out.getEpsilon() / 2 * magnitude;
    radii[lane] = getRoundedRadius(exact, result, out, mode);
  }
  return radii;
}

std::optional<Radii> boundArithmetic(const Step &step, double extraRoundings) {
  auto rounds = [&](auto compute) {
    return [&, compute](auto) {
      return boundRounding(step, extraRoundings, compute);
    };
  };
  return llvm::TypeSwitch<Operation *, std::optional<Radii>>(step.op)
      .Case<arith::AddFOp>(
          rounds([](const Terms &x) { return addIntervals(x[0], x[1]); }))
      .Case<arith::SubFOp>(rounds([](const Terms &x) {
        return addIntervals(x[0], {-x[1].center, x[1].radius});
      }))
      .Case<arith::MulFOp>(rounds([](const Terms &x) {
        return Unrounded{multiplyIntervals(x[0], x[1])};
      }))
      .Case<math::FmaOp>(rounds([](const Terms &x) {
        Unrounded sum = addIntervals(multiplyIntervals(x[0], x[1]), x[2]);
        sum.value.center = std::fma(x[0].center, x[1].center, x[2].center);
        return sum;
      }))
      .Case<arith::DivFOp, tt::PreciseDivFOp>(rounds([](const Terms &x) {
        return Unrounded{divideIntervals(x[0], x[1])};
      }))
      .Case<arith::TruncFOp, tt::FpToFpOp, arith::SIToFPOp, arith::UIToFPOp>(
          rounds([](const Terms &x) { return Unrounded{x[0]}; }))
      .Default(std::nullopt);
}

} // namespace tilewright::bounds
