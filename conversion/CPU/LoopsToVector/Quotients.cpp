// With r = 1 / d and q = x * r, each rounded to nearest, q + (x - q * d) * r is
// the correctly rounded x / d, if both steps are fused and nothing overflows or
// underflows. See Brisebarre, Muller and Raina, "Accelerating correctly rounded
// floating-point division when the divisor is known in advance", 2004.

#include "conversion/CPU/LoopsToVector/Quotients.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace tilewright::cpu {

/// With a divisor between these bounds, and a dividend from 2^-63 up to 2^65,
/// every step stays among the normal numbers.
constexpr float kLeastDivisor = 0x1p-60F;
constexpr float kGreatestDivisor = 0x1p60F;
/// The exponent of such a dividend starts with the bits 01 or 10. Then, and
/// only then, does it start with a 1 once 01 has been added there.
constexpr int64_t kExponentStep = 1 << 29;
constexpr int64_t kExponentTop = 1 << 30;

/// `value` in the form of `like`, which is a scalar or a vector.
static Value buildLike(Builder &builder, Value value, Value like) {
  auto type = dyn_cast<VectorType>(like.getType());
  return type && !isa<VectorType>(value.getType()) ? builder.splat(value, type)
                                                   : value;
}

static Value buildFloat(Builder &builder, float value, Value like) {
  return buildLike(builder, builder.constant(builder.getF32FloatAttr(value)),
                   like);
}

/// Has `kExponentTop` set, or no bit if the divisor is out of bounds.
static Value judgeDivisor(Builder &builder, Value divisor) {
  Value size = math::AbsFOp::create(builder, divisor);
  Value isLarge =
      arith::CmpFOp::create(builder, arith::CmpFPredicate::OGE, size,
                            buildFloat(builder, kLeastDivisor, size));
  Value isSmall =
      arith::CmpFOp::create(builder, arith::CmpFPredicate::OLE, size,
                            buildFloat(builder, kGreatestDivisor, size));
  auto bits = [&](int64_t value) {
    return buildLike(builder, builder.integer(builder.getI32Type(), value),
                     size);
  };
  return builder.select(builder.both(isLarge, isSmall), bits(kExponentTop),
                        bits(0));
}

static Value areInBounds(Builder &builder, ValueRange dividends, Value divisor,
                         Value length) {
  Type word = builder.getI32Type();
  VectorType type = cast<VectorType>(dividends.front().getType()).clone(word);
  Value step = builder.splat(builder.integer(word, kExponentStep), type);
  Values verdicts = llvm::map_to_vector(dividends, [&](Value x) {
    return builder.add(arith::BitcastOp::create(builder, type, x), step);
  });
  Value start = judgeDivisor(builder, divisor);
  if (isa<VectorType>(start.getType()))
    verdicts.push_back(
        std::exchange(start, builder.integer(word, kExponentTop)));
  // As a tree, since each result takes a few cycles.
  for (size_t next = 0; next + 1 < verdicts.size(); next += 2)
    verdicts.push_back(builder.both(verdicts[next], verdicts[next + 1]));
  Value all = ReduceOp::create(builder, arith::AtomicRMWKind::andi, start,
                               verdicts.back(), length);
  return builder.negate(builder.equal(all, builder.zero(word)));
}

/// Step by step for all the dividends, so that none waits for its last result.
static Values multiply(Builder &builder, ValueRange dividends, Value divisor,
                       Value reciprocal) {
  Values quotients = llvm::map_to_vector(dividends, [&](Value x) -> Value {
    return arith::MulFOp::create(builder, x, reciprocal);
  });
  Values errors;
  for (auto [x, quotient] : llvm::zip_equal(dividends, quotients))
    errors.push_back(math::FmaOp::create(
        builder, arith::NegFOp::create(builder, quotient), divisor, x));
  for (auto [error, quotient] : llvm::zip_equal(errors, quotients))
    quotient = math::FmaOp::create(builder, error, reciprocal, quotient);
  return quotients;
}

Values buildQuotients(Builder &builder, ValueRange dividends, Value divisor,
                      Value length) {
  Value areRare = builder.unlikely(
      builder.negate(areInBounds(builder, dividends, divisor, length)));
  Value reciprocal =
      arith::DivFOp::create(builder, buildFloat(builder, 1, divisor), divisor);
  for (Value *factor : {&divisor, &reciprocal})
    *factor = buildLike(builder, *factor, dividends.front());
  auto divide = [&] {
    return llvm::map_to_vector(dividends, [&](Value x) -> Value {
      return arith::DivFOp::create(builder, x, divisor);
    });
  };
  return builder.branch(areRare, divide, [&] {
    return multiply(builder, dividends, divisor, reciprocal);
  });
}

} // namespace tilewright::cpu
