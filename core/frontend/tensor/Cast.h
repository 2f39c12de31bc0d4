#pragma once

#include "core/frontend/tensor/TensorBuilder.h"
#include "dialects/tt/IR/Dialect.h"

namespace tilewright::frontend {

/// The type of a Python number that stands alone: the first of int32, uint32,
/// int64 and uint64 that holds it, or fp32 unless it needs the range of fp64.
/// Void if there is none. A tensor keeps its own.
DType getNaturalType(const Operand &operand);

/// Whether `number` is in the range of the integer type `dtype`.
bool fitsIn(const python::Number &number, DType dtype);

/// A scalar constant. Integers wrap around, as in a cast.
Tensor makeConstant(TensorBuilder &builder, const python::Number &number,
                    DType dtype);

/// Gives a number its natural type, and leaves a tensor as it is.
Tensor toTensor(TensorBuilder &builder, const Operand &operand);

/// A constant of type `dtype` for a number, and a cast for a tensor.
Tensor convertTo(TensorBuilder &builder, const Operand &operand, DType dtype);

/// `tensor.to(dtype)`.
Tensor cast(TensorBuilder &builder, Tensor tensor, DType dtype,
            tt::RoundingMode rounding = tt::RoundingMode::RTNE);

/// `tensor.to(dtype, bitcast=True)`.
Tensor bitcast(TensorBuilder &builder, Tensor tensor, DType dtype);

} // namespace tilewright::frontend
