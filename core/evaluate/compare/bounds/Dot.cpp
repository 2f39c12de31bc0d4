// A dot's error has two parts: its operands' errors, multiplied out, and the
// rounding of each step of its sums.

#include "core/evaluate/compare/bounds/Operations.h"

#include <bit>
#include <cfloat>
#include <cmath>

using namespace mlir;

namespace tilewright::bounds {
namespace {

/// One side of a product.
struct Factor {
  std::vector<double> magnitudes;
  Radii radii;
};

} // namespace

bool mayUseTf32(Operation *op) {
  auto dot = dyn_cast<tt::DotOp>(op);
  return dot && dot.getA().getType().getElementType().isF32() &&
         dot.getInputPrecision() == tt::InputPrecision::TF32;
}

/// The precision that a target may cut the operands to; 0 if it must keep them.
static double getOperandEpsilon(const Step &step) {
  // Three products of bf16 halves are the coarsest of the split forms.
  constexpr double kSplitEpsilon = 0x1p-14;
  auto dot = dyn_cast<tt::DotOp>(step.op);
  if (!step.allowance.coversTargets || !dot ||
      !dot.getA().getType().getElementType().isF32() ||
      dot.getInputPrecision() == tt::InputPrecision::IEEE)
    return 0;
  return mayUseTf32(dot) ? kTf32Epsilon : kSplitEpsilon;
}

static Factor makeFactor(std::vector<double> values, Radii radii,
                         double epsilon) {
  for (double &value : values)
    value = std::abs(value);
  if (epsilon == 0)
    return {std::move(values), std::move(radii)};

  constexpr uint64_t kExponentBits = uint64_t{0x7FF} << 52;
  radii.resize(values.size());
  for (auto [value, radius] : llvm::zip_equal(values, radii)) {
    auto binade = std::bit_cast<double>(
        std::bit_cast<uint64_t>(value + radius) & kExponentBits);
    double spacing = epsilon * std::max<double>(binade, FLT_MIN);
    double steps = value / spacing;
    if (std::isfinite(value) && (radius > 0 || steps != std::trunc(steps)))
      radius += spacing;
  }
  return {std::move(values), std::move(radii)};
}

/// Matrix units that flush denormals do so in the operands' own type.
static void allowFlushedOperands(Factor &factor, Value operand) {
  auto type = dyn_cast<FloatType>(getElementTypeOrSelf(operand));
  if (!type || type.getWidth() != 16)
    return;
  double leastNormal =
      std::ldexp(1.0, APFloat::semanticsMinExponent(type.getFloatSemantics()));
  factor.radii.resize(factor.magnitudes.size());
  for (auto [value, radius] : llvm::zip_equal(factor.magnitudes, factor.radii))
    if (value - radius < leastNormal)
      radius = std::max(radius, value);
}

/// Adds |a| @ radii(b) + radii(a) @ (|b| + radii(b)) to `radii`.
static void addOperandErrors(const Factor &a, const Factor &b, Radii &radii,
                             ArrayRef<int64_t> shape) {
  if (!b.radii.empty())
    interpreter::multiplyAddReals(a.magnitudes, b.radii, radii, shape);
  if (a.radii.empty())
    return;
  std::vector<double> largest = b.magnitudes;
  for (auto [value, radius] : llvm::zip(largest, b.radii))
    value += radius;
  interpreter::multiplyAddReals(a.radii, largest, radii, shape);
}

/// The Euclidean norm of each of `view`'s lines.
static std::vector<double> getNorms(ArrayRef<double> matrix,
                                    const interpreter::AxisView &view) {
  std::vector<double> norms(view.getLineCount());
  const double *element = matrix.data();
  for (int64_t outer = 0; outer < view.outer; ++outer)
    for (int64_t position = 0; position < view.length; ++position)
      for (int64_t inner = 0; inner < view.inner; ++inner, ++element)
        norms[(outer * view.inner) + inner] += *element * *element;
  for (double &norm : norms)
    norm = std::sqrt(norm);
  return norms;
}

/// No partial sum is larger than the result plus the product of a row's
/// and a column's norms, and that bound costs no second matrix product.
static void addSummingErrors(const Step &step, const Factor &a, const Factor &b,
                             Radii &radii, ArrayRef<int64_t> shape) {
  NumberFormat format(step.op->getResult(0).getType());
  int64_t columns = shape.back();
  int64_t rowsPerBatch = shape[shape.size() - 2];
  int64_t rows = std::ssize(radii) / columns;
  int64_t depth = std::ssize(a.magnitudes) / rows;
  std::vector<double> rowNorms = getNorms(a.magnitudes, {{rows, depth}, 1});
  std::vector<double> columnNorms =
      getNorms(b.magnitudes, {{rows / rowsPerBatch, depth, columns}, 1});

  // Matrix units may truncate, so a step counts as a whole ulp. The
  // interpreter sums in doubles.
  NumberFormat sums =
      step.allowance.coversTargets ? format : NumberFormat(ScalarType::Fp64);
  for (int64_t row = 0, at = 0; row < rows; ++row) {
    const double *norms = &columnNorms[row / rowsPerBatch * columns];
    for (int64_t column = 0; column < columns; ++column, ++at) {
      double result = format.toReal(step.results.front()[at]);
      double terms = rowNorms[row] * norms[column];
      double largestSum = std::abs(result) + terms;
      if (!std::isfinite(result))
        radii[at] = step.getRadius(2, at) == kUnbounded ? kUnbounded : 0;
      else if (terms != 0)
        radii[at] +=
            (static_cast<double>(depth) * sums.getSpacing(largestSum)) +
            (format.getSpacing(result) / 2);
    }
  }
}

/// Whether all of a scaled dot's operands but the accumulator are exact.
static bool hasExactFactors(const Step &step) {
  return llvm::all_of(llvm::enumerate(step.radii), [](const auto &operand) {
    return operand.index() == 2 || operand.value()->empty();
  });
}

Radii boundDot(const Step &step) {
  auto type = cast<RankedTensorType>(step.op->getResult(0).getType());
  bool isFloat = isa<FloatType>(type.getElementType());
  if (!isFloat && step.hasExactOperands())
    return {};
  // A scaled dot reads its operands' bits as other types.
  if (isa<tt::DotScaledOp>(step.op) && !hasExactFactors(step))
    return Radii(type.getNumElements(), kUnbounded);

  auto [left, right] = interpreter::getDotFactors(step.op, step.operands);
  double epsilon = getOperandEpsilon(step);
  Factor a = makeFactor(std::move(left), *step.radii[0], epsilon);
  Factor b = makeFactor(std::move(right), *step.radii[1], epsilon);
  if (step.allowance.flushesDenormals) {
    allowFlushedOperands(a, step.op->getOperand(0));
    allowFlushedOperands(b, step.op->getOperand(1));
  }
  Radii radii = *step.radii[2];
  radii.resize(type.getNumElements());
  addOperandErrors(a, b, radii, type.getShape());
  if (isFloat)
    addSummingErrors(step, a, b, radii, type.getShape());
  for (double &radius : radii)
    if (std::isnan(radius))
      radius = kUnbounded;
  return radii;
}

} // namespace tilewright::bounds
