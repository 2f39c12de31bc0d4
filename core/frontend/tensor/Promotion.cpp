#include "core/frontend/tensor/Promotion.h"

#include "core/frontend/tensor/Broadcast.h"
#include "core/frontend/tensor/Cast.h"

namespace tilewright::frontend {

using python::Number;

DType promoteIntegers(DType left, DType right) {
  if (left.getBitWidth() != right.getBitWidth())
    return left.getBitWidth() > right.getBitWidth() ? left : right;
  return left.isSigned() ? right : left;
}

/// Booleans rank below integers, and those below floats.
static int getKindRank(DType dtype) {
  if (dtype.isFloat())
    return 2;
  return dtype.isBool() ? 0 : 1;
}

/// Void if the two do not mix.
static DType getCommonType(DType left, DType right) {
  if (left == right)
    return left;
  if (left.isPointer() || right.isPointer())
    return {};
  for (ScalarType scalar :
       {ScalarType::Fp64, ScalarType::Fp32, ScalarType::Fp16})
    if (left == scalar || right == scalar)
      return scalar;
  if (left == ScalarType::Bf16 || right == ScalarType::Bf16)
    return ScalarType::Fp32;
  if (left.isFp8() && right.isFp8())
    return ScalarType::Fp16;
  return left.isInt() && right.isInt() ? promoteIntegers(left, right) : DType();
}

/// The type with which `operand` takes part in an operation with `other`.
static DType getEffectiveType(const Operand &operand, const Operand &other) {
  DType natural = getNaturalType(operand);
  const auto *partner = std::get_if<Tensor>(&other);
  bool adopts = std::holds_alternative<Number>(operand) && partner &&
                !partner->dtype.isPointer() &&
                getKindRank(natural) <= getKindRank(partner->dtype);
  return adopts ? partner->dtype : natural;
}

static Tensor convertOperand(TensorBuilder &builder, const Operand &operand,
                             DType dtype) {
  const auto *number = std::get_if<Number>(&operand);
  if (number && dtype.isInt() && !fitsIn(*number, dtype))
    return builder.fail("computes in {0}, which cannot hold {1}; convert the "
                        "other operand with .to()",
                        dtype, number->str());
  return convertTo(builder, operand, dtype);
}

OperandPair promote(TensorBuilder &builder, const Operand &left,
                    const Operand &right, bool isDivision) {
  DType leftType = getEffectiveType(left, right);
  DType rightType = getEffectiveType(right, left);
  DType dtype = getCommonType(leftType, rightType);
  if (dtype.isVoid())
    builder.fail("cannot combine {0} with {1}", leftType, rightType);
  if (isDivision && dtype.isInt() &&
      leftType.isSigned() != rightType.isSigned())
    builder.fail("cannot mix the signed and unsigned types {0} and {1}; "
                 "convert one with .to()",
                 leftType, rightType);
  if (isDivision && dtype.isFloat() && dtype.getBitWidth() < 32)
    dtype = ScalarType::Fp32;
  OperandPair pair = {convertOperand(builder, left, dtype),
                      convertOperand(builder, right, dtype)};
  broadcast(builder, {&pair.left, &pair.right});
  return pair;
}

} // namespace tilewright::frontend
