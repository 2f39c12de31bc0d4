#include "core/frontend/tensor/Cast.h"

#include "core/frontend/tensor/Broadcast.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>
#include <limits>

namespace tilewright::frontend {

namespace arith = mlir::arith;
using python::Number;

bool fitsIn(const Number &number, DType dtype) {
  const llvm::APInt &value = number.getInt();
  if (dtype.isSigned())
    return value.isSignedIntN(dtype.getBitWidth());
  return !value.isNegative() && value.isIntN(dtype.getBitWidth());
}

DType getNaturalType(const Operand &operand) {
  if (const auto *tensor = std::get_if<Tensor>(&operand))
    return tensor->dtype;
  const auto &number = std::get<Number>(operand);
  if (number.isBool())
    return ScalarType::I1;
  if (number.isFloat()) {
    using Limits = std::numeric_limits<float>;
    double size = std::abs(number.toDouble());
    bool fits = size == 0 || !std::isfinite(size) ||
                (size >= Limits::min() && size <= Limits::max());
    return fits ? ScalarType::Fp32 : ScalarType::Fp64;
  }
  for (ScalarType scalar :
       {ScalarType::I32, ScalarType::U32, ScalarType::I64, ScalarType::U64})
    if (fitsIn(number, scalar))
      return scalar;
  return {};
}

static mlir::TypedAttr getFloatConstant(mlir::Type type, double value) {
  // Like upstream, round to fp32 on the way to a narrower type.
  return mlir::FloatAttr::get(type,
                              type.isF64() ? value : static_cast<float>(value));
}

Tensor makeConstant(TensorBuilder &builder, const Number &number, DType dtype) {
  if (dtype.isFp8() && number.isTrue())
    return cast(builder, makeConstant(builder, number, ScalarType::Fp32),
                dtype);
  if (dtype.isPointer())
    return cast(builder, makeConstant(builder, number, ScalarType::I64), dtype);
  mlir::Type type = builder.getType(dtype, {});
  if (!type)
    return {};
  if (dtype.isFloat())
    return builder.emit<arith::ConstantOp>(
        dtype, {}, getFloatConstant(type, number.toDouble()));
  std::optional<Number> whole =
      dtype.isBool() ? Number::ofBool(number.isTrue()) : number.truncate();
  if (!whole)
    return builder.fail("cannot represent {0} as {1}", number.str(), dtype);
  return builder.emit<arith::ConstantOp>(
      dtype, {},
      mlir::IntegerAttr::get(type, whole->getInt().trunc(dtype.getBitWidth())));
}

Tensor toTensor(TensorBuilder &builder, const Operand &operand) {
  const auto *number = std::get_if<Number>(&operand);
  if (!number)
    return std::get<Tensor>(operand);
  DType dtype = getNaturalType(*number);
  if (dtype.isVoid())
    return builder.fail("cannot fit {0} in 64 bits", number->str());
  return makeConstant(builder, *number, dtype);
}

Tensor convertTo(TensorBuilder &builder, const Operand &operand, DType dtype) {
  const auto *number = std::get_if<Number>(&operand);
  return number ? makeConstant(builder, *number, dtype)
                : cast(builder, std::get<Tensor>(operand), dtype);
}

template <typename Op>
static Tensor convertWith(TensorBuilder &builder, Tensor tensor, DType dtype) {
  return builder.emit<Op>(dtype, tensor.getShape(), tensor.value);
}

static Tensor castFloatToFloat(TensorBuilder &builder, Tensor tensor,
                               DType dtype, tt::RoundingMode rounding) {
  unsigned from = tensor.dtype.getBitWidth();
  unsigned to = dtype.getBitWidth();
  bool throughFp32 = from == to || (from == 16 && to == 64);
  if (throughFp32)
    return cast(builder, cast(builder, tensor, ScalarType::Fp32), dtype,
                rounding);
  if (from == 8 || to == 8 || rounding == tt::RoundingMode::RTZ) {
    tt::RoundingModeAttr mode;
    if (to < from)
      mode = tt::RoundingModeAttr::get(builder.getIr().getContext(), rounding);
    return builder.emit<tt::FpToFpOp>(dtype, tensor.getShape(), tensor, mode);
  }
  return to < from ? convertWith<arith::TruncFOp>(builder, tensor, dtype)
                   : convertWith<arith::ExtFOp>(builder, tensor, dtype);
}

static Tensor testNonZero(TensorBuilder &builder, Tensor tensor) {
  Tensor zero = broadcastTo(
      builder, makeConstant(builder, Number::ofInt(0), tensor.dtype),
      tensor.getShape());
  if (tensor.dtype.isFloat())
    return builder.emit<arith::CmpFOp>(ScalarType::I1, tensor.getShape(),
                                       arith::CmpFPredicate::UNE, tensor, zero);
  return builder.emit<arith::CmpIOp>(ScalarType::I1, tensor.getShape(),
                                     arith::CmpIPredicate::ne, tensor, zero);
}

static Tensor castFromFloat(TensorBuilder &builder, Tensor tensor,
                            DType dtype) {
  if (tensor.dtype.getBitWidth() < 32)
    tensor = cast(builder, tensor, ScalarType::Fp32);
  if (dtype.isBool())
    return testNonZero(builder, tensor);
  return dtype.isSigned()
             ? convertWith<arith::FPToSIOp>(builder, tensor, dtype)
             : convertWith<arith::FPToUIOp>(builder, tensor, dtype);
}

static Tensor castFromInt(TensorBuilder &builder, Tensor tensor, DType dtype) {
  bool isSigned = tensor.dtype.isSigned();
  if (dtype.isPointer())
    return convertWith<tt::IntToPtrOp>(
        builder, cast(builder, tensor, ScalarType::I64), dtype);
  if (dtype.isFp8())
    return cast(builder, cast(builder, tensor, ScalarType::Fp32), dtype);
  if (dtype.isFloat())
    return isSigned ? convertWith<arith::SIToFPOp>(builder, tensor, dtype)
                    : convertWith<arith::UIToFPOp>(builder, tensor, dtype);
  if (dtype.isBool())
    return testNonZero(builder, tensor);
  if (dtype.getBitWidth() == tensor.dtype.getBitWidth())
    return {tensor.value, dtype};
  if (dtype.getBitWidth() < tensor.dtype.getBitWidth())
    return convertWith<arith::TruncIOp>(builder, tensor, dtype);
  return isSigned ? convertWith<arith::ExtSIOp>(builder, tensor, dtype)
                  : convertWith<arith::ExtUIOp>(builder, tensor, dtype);
}

/// The same bits, which the IR may or may not give another type.
static Tensor reinterpret(TensorBuilder &builder, Tensor tensor, DType dtype) {
  if (builder.getType(dtype, tensor.getShape()) == tensor.value.getType())
    return {tensor.value, dtype};
  return convertWith<tt::BitcastOp>(builder, tensor, dtype);
}

Tensor cast(TensorBuilder &builder, Tensor tensor, DType dtype,
            tt::RoundingMode rounding) {
  DType from = tensor.dtype;
  if (!tensor || from == dtype)
    return tensor;
  if (from.isInt())
    return castFromInt(builder, tensor, dtype);
  if (from.isFloat() && dtype.isFloat())
    return castFloatToFloat(builder, tensor, dtype, rounding);
  if (from.isFloat() && dtype.isInt())
    return castFromFloat(builder, tensor, dtype);
  if (from.isPointer() && dtype.isPointer())
    return reinterpret(builder, tensor, dtype);
  if (from.isPointer() &&
      (dtype.isBool() || (dtype.isInt() && dtype.getBitWidth() == 64)))
    return cast(builder,
                convertWith<tt::PtrToIntOp>(builder, tensor, ScalarType::I64),
                dtype);
  return builder.fail("cannot convert {0} to {1}", from, dtype);
}

Tensor bitcast(TensorBuilder &builder, Tensor tensor, DType dtype) {
  if (!tensor || tensor.dtype.isPointer() || dtype.isPointer())
    return cast(builder, tensor, dtype);
  if (tensor.dtype.getBitWidth() != dtype.getBitWidth())
    return builder.fail("cannot reinterpret {0} as {1}, as they have {2} and "
                        "{3} bits",
                        tensor.dtype, dtype, tensor.dtype.getBitWidth(),
                        dtype.getBitWidth());
  return reinterpret(builder, tensor, dtype);
}

} // namespace tilewright::frontend
