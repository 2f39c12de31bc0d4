#include "core/frontend/tensor/RangeLoop.h"

#include "core/frontend/tensor/Arithmetic.h"
#include "core/frontend/tensor/Cast.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tilewright::frontend {

using python::Number;
using python::Operator;

static bool isConstantBelow(const Operand &bound, int64_t limit) {
  const auto *number = std::get_if<Number>(&bound);
  return number && number->getInt().slt(limit);
}

static bool mayBeNegative(const Operand &bound) {
  const auto *tensor = std::get_if<Tensor>(&bound);
  return tensor ? tensor->dtype.isSigned() : isConstantBelow(bound, 0);
}

/// Whether a variable of type uint32 should give way to one that can be
/// negative. An unsigned tensor among the bounds decides the type, as in any
/// operation, unless a constant shows that the variable goes below zero.
static bool needsSign(const Operand &start, const Operand &stop) {
  auto isUnsignedTensor = [](const Operand &bound) {
    return std::holds_alternative<Tensor>(bound) &&
           getNaturalType(bound) == ScalarType::U32;
  };
  if (isUnsignedTensor(start) || isUnsignedTensor(stop))
    return isConstantBelow(start, 0) || isConstantBelow(stop, -1);
  return mayBeNegative(start) || mayBeNegative(stop);
}

/// The trips of a range whose operands are uint64 and signed, as a uint64. No
/// type holds both, so each operand is its sign and its lowest 64 bits.
static Tensor countMixedTrips(TensorBuilder &builder, const Operand &start,
                              const Operand &stop, const Operand &step) {
  using enum Operator;
  auto apply = [&](const Operand &left, Operator op, const Operand &right) {
    return applyBinary(builder, op, left, right);
  };
  auto choose = [&](Tensor condition, Tensor ifTrue, Tensor ifFalse) {
    return builder.emit<mlir::arith::SelectOp>(ifTrue.dtype, {}, condition,
                                               ifTrue, ifFalse);
  };
  auto getBits = [&](const Operand &operand) {
    return convertTo(builder, operand, ScalarType::U64);
  };
  auto isNegative = [&](const Operand &operand) {
    return apply(operand, Less, Number::ofInt(0));
  };
  Tensor zero = getBits(Number::ofInt(0));
  Tensor one = getBits(Number::ofInt(1));
  Tensor most = getBits(Number::ofInt(-1));

  Tensor isDown = isNegative(step);
  Tensor size =
      choose(isDown, apply(zero, Subtract, getBits(step)), getBits(step));
  Tensor low = choose(isDown, getBits(stop), getBits(start));
  Tensor high = choose(isDown, getBits(start), getBits(stop));
  Tensor isLowNegative = choose(isDown, isNegative(stop), isNegative(start));
  Tensor isHighNegative = choose(isDown, isNegative(start), isNegative(stop));
  Tensor signsDiffer = apply(isLowNegative, BitXor, isHighNegative);
  Tensor areBitsOrdered = apply(low, Less, high);
  Tensor runs = apply(choose(signsDiffer, isLowNegative, areBitsOrdered),
                      BitAnd, apply(size, NotEqual, zero));

  // The last trip is at most `high - low - 1` from the first. Where that needs
  // 65 bits, it is divided in two parts: `most`, and `high - low` as it wraps.
  Tensor distance = apply(high, Subtract, low);
  Tensor rest = apply(apply(most, Modulo, size), Add, distance);
  Tensor lastTrip =
      choose(apply(signsDiffer, BitAnd, areBitsOrdered),
             apply(apply(most, FloorDivide, size), Add,
                   apply(rest, FloorDivide, size)),
             apply(apply(distance, Subtract, one), FloorDivide, size));
  // No loop gets to the end of 2^64 trips, so one fewer will do.
  Tensor isEndless =
      apply(apply(size, Equal, one), BitAnd,
            apply(signsDiffer, BitAnd, apply(low, LessEqual, high)));
  return choose(runs, choose(isEndless, most, apply(lastTrip, Add, one)), zero);
}

RangeLoop::RangeLoop(TensorBuilder &builder, const Operand &start,
                     const Operand &stop, const Operand &step)
    : variableType(ScalarType::I32) {
  for (const Operand &operand : {start, stop, step})
    variableType = promoteIntegers(variableType, getNaturalType(operand));
  if (variableType == ScalarType::U32 && needsSign(start, stop))
    variableType = ScalarType::I64;

  bool isMixed =
      !variableType.isSigned() &&
      (mayBeNegative(start) || mayBeNegative(stop) || mayBeNegative(step));
  if (isMixed && variableType == ScalarType::U64) {
    firstValue = convertTo(builder, start, variableType);
    valueStep = convertTo(builder, step, variableType);
    lower = makeConstant(builder, Number::ofInt(0), variableType);
    upper = countMixedTrips(builder, start, stop, step);
    stride = makeConstant(builder, Number::ofInt(1), variableType);
    return;
  }
  DType counterType = isMixed ? ScalarType::I64 : variableType;
  lower = convertTo(builder, start, counterType);
  upper = convertTo(builder, stop, counterType);
  stride = convertTo(builder, step, counterType);
}

Tensor RangeLoop::getVariable(TensorBuilder &builder, Tensor counter) const {
  if (!firstValue)
    return cast(builder, counter, variableType);
  return applyBinary(
      builder, Operator::Add, firstValue,
      applyBinary(builder, Operator::Multiply, counter, valueStep));
}

} // namespace tilewright::frontend
