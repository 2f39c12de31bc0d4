// Most operations need no rule of their own: the interpreter evaluates them
// again at the ends of their operands' intervals.

#include "core/evaluate/compare/bounds/Operations.h"
#include "dialects/tt/IR/MathLibrary.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace tilewright::bounds {
namespace {

/// How far a math function may be from its exact value.
enum class Accuracy : uint8_t {
  Exact,
  Rounded,
  Approximate,
  /// The error grows with the argument, which is scaled before it is reduced.
  Exponential,
  /// Near a zero of the function, the error is as large as it is near 1.
  Absolute,
};

} // namespace

/// OpenCL allows this much for its least accurate functions, and
/// docs/reference/math.md and the vendors' libraries stay below it.
constexpr double kApproximationUlps = 16;

template <typename Function>
static Radii mapRadii(const Step &step, Function getRadius) {
  Radii radii(step.results.front().size());
  for (auto [lane, radius] : llvm::enumerate(radii))
    radius = getRadius(lane);
  return radii;
}

static Radii boundComparison(const Step &step) {
  // A value compares with itself in the same way whatever its error.
  if (step.op->getOperand(0) == step.op->getOperand(1))
    return {};
  NumberFormat format(step.op->getOperand(0).getType());
  return mapRadii(step, [&](size_t lane) {
    double reach = step.getRadius(0, lane) + step.getRadius(1, lane);
    double gap =
        format.getDistance(step.getBits(0, lane), step.getBits(1, lane));
    return reach > 0 && gap <= reach ? 1.0 : 0.0;
  });
}

static Radii boundSelect(const Step &step) {
  NumberFormat format(step.op->getResult(0).getType());
  return mapRadii(step, [&](size_t lane) {
    unsigned chosen = step.getBits(0, lane) != 0 ? 1 : 2;
    if (step.getRadius(0, lane) == 0)
      return step.getRadius(chosen, lane);
    double gap =
        format.getDistance(step.getBits(1, lane), step.getBits(2, lane));
    return std::max(step.getRadius(chosen, lane),
                    gap + step.getRadius(3 - chosen, lane));
  });
}

/// In a minimum or a maximum, the loser counts only as far as it could win.
static Radii boundExtremum(const Step &step) {
  NumberFormat format(step.op->getResult(0).getType());
  return mapRadii(step, [&](size_t lane) {
    double radius = 0;
    for (unsigned operand : {0, 1}) {
      double own = step.getRadius(operand, lane);
      double gap = format.getDistance(step.getBits(operand, lane),
                                      step.results.front()[lane]);
      radius = std::max(radius, own == kUnbounded ? own : own - gap);
    }
    return radius;
  });
}

/// Whether the ends of an operand's interval say nothing about its inside.
static bool scramblesBits(Operation *op) {
  return isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::RemSIOp,
             arith::RemUIOp, arith::TruncIOp, arith::ShLIOp, tt::MulhiUIOp,
             math::CtPopOp, math::CountTrailingZerosOp>(op);
}

/// Tries `corner` with every choice of ends for the operands from `next` on.
static void tryCorners(const Step &step, ArrayRef<std::array<Tile, 2>> ends,
                       SmallVector<const Tile *> corner, unsigned next,
                       Radii &radii) {
  if (next < corner.size()) {
    tryCorners(step, ends, corner, next + 1, radii);
    if (step.radii[next]->empty())
      return;
    for (const Tile &end : ends[next]) {
      corner[next] = &end;
      tryCorners(step, ends, corner, next + 1, radii);
    }
    return;
  }
  if (TileRefs(corner) == step.operands)
    return;
  NumberFormat format(step.op->getResult(0).getType());
  Tile moved = *interpreter::evaluateElementwise(step.op, corner);
  for (auto [radius, bits, result] :
       llvm::zip_equal(radii, moved, step.results.front()))
    radius = std::max(radius, format.getDistance(bits, result));
}

static Radii boundByCorners(const Step &step) {
  Radii radii(step.results.front().size());
  bool isScrambled = scramblesBits(step.op);
  SmallVector<std::array<Tile, 2>, 3> ends(step.operands.size());
  for (auto [operand, pair] : llvm::enumerate(ends)) {
    if (step.radii[operand]->empty())
      continue;
    NumberFormat format(step.op->getOperand(operand).getType());
    for (size_t lane = 0; lane < radii.size(); ++lane) {
      double radius = step.getRadius(operand, lane);
      if (format.getWidth() == 1)
        radius = std::min(radius, 1.0);
      if (format.isUnbounded(radius) || (isScrambled && radius > 1)) {
        radii[lane] = kUnbounded;
        radius = 0;
      }
      pair[0].push_back(format.move(step.getBits(operand, lane), -radius));
      pair[1].push_back(format.move(step.getBits(operand, lane), radius));
    }
  }
  tryCorners(step, ends, llvm::to_vector(step.operands), 0, radii);
  return radii;
}

static Accuracy getLibraryAccuracy(const tt::MathEntry &entry) {
  using enum tt::MathFunction;
  if (llvm::is_contained({Exp, Exp2, Exp10, Expm1}, entry.function))
    return Accuracy::Exponential;
  if (entry.name.starts_with("fast_") ||
      llvm::is_contained({Lgamma, J0, J1, Y0, Y1}, entry.function))
    return Accuracy::Absolute;
  if (entry.function < Floor)
    return Accuracy::Approximate;
  bool isRounded = entry.function == Fdim ||
                   (entry.function >= Fma && entry.function <= Reciprocal);
  return isRounded ? Accuracy::Rounded : Accuracy::Exact;
}

static Accuracy getAccuracy(Operation *op) {
  if (!isa<FloatType>(getElementTypeOrSelf(op->getResult(0))))
    return Accuracy::Exact;
  if (auto call = dyn_cast<tt::ExternElementwiseOp>(op)) {
    unsigned width = tt::getElementBitWidth(op->getOperand(0).getType());
    return getLibraryAccuracy(
        *tt::lookupMathSymbol(call.getSymbol(), width)->entry);
  }
  if (isa<tt::PreciseSqrtOp>(op))
    return Accuracy::Rounded;
  if (isa<math::ExpOp, math::Exp2Op, math::ExpM1Op>(op))
    return Accuracy::Exponential;
  if (!isa<math::MathDialect>(op->getDialect()) ||
      isa<math::FloorOp, math::CeilOp, math::TruncOp, math::RoundOp,
          math::RoundEvenOp, math::CopySignOp, math::AbsFOp>(op))
    return Accuracy::Exact;
  return Accuracy::Approximate;
}

static void addFunctionError(const Step &step, Accuracy accuracy,
                             double extraRoundings, Radii &radii) {
  NumberFormat in(step.op->getOperand(0).getType());
  NumberFormat out(step.op->getResult(0).getType());
  // The small types are computed in fp32, and then rounded.
  NumberFormat computed(out.getWidth() == 64 ? ScalarType::Fp64
                                             : ScalarType::Fp32);
  radii.resize(step.results.front().size());
  for (auto [lane, radius] : llvm::enumerate(radii)) {
    double result = out.toReal(step.results.front()[lane]);
    if (!std::isfinite(result))
      continue;
    radius += (1 + extraRoundings) * out.getSpacing(result);
    if (!step.allowance.coversTargets || accuracy == Accuracy::Rounded)
      continue;
    double ulps = kApproximationUlps;
    if (double argument = in.toReal(step.getBits(0, lane));
        accuracy == Accuracy::Exponential && result != 0 &&
        std::isfinite(argument))
      ulps += 4 * std::abs(argument);
    if (accuracy == Accuracy::Absolute)
      result = std::max(std::abs(result), 1.0);
    radius += ulps * computed.getSpacing(result);
  }
}

static Radii propagateRadii(const Step &step) {
  if (step.hasExactOperands())
    return {};
  return llvm::TypeSwitch<Operation *, Radii>(step.op)
      .Case<arith::CmpFOp, arith::CmpIOp>(
          [&](auto) { return boundComparison(step); })
      .Case([&](arith::SelectOp) { return boundSelect(step); })
      .Case<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
            arith::MinNumFOp>([&](auto) { return boundExtremum(step); })
      .Case<arith::NegFOp, math::AbsFOp, arith::ExtFOp>(
          [&](auto) { return *step.radii[0]; })
      .Default([&](Operation *) { return boundByCorners(step); });
}

Radii boundElementwise(const Step &step, double extraRoundings) {
  if (std::optional<Radii> radii = boundArithmetic(step, extraRoundings))
    return std::move(*radii);
  Radii radii = propagateRadii(step);
  if (Accuracy accuracy = getAccuracy(step.op); accuracy != Accuracy::Exact)
    addFunctionError(step, accuracy, extraRoundings, radii);
  return radii;
}

} // namespace tilewright::bounds
