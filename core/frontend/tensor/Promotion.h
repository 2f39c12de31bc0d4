#pragma once

#include "core/frontend/tensor/TensorBuilder.h"

namespace tilewright::frontend {

/// C's rule: the wider type wins, and between equals the unsigned one.
DType promoteIntegers(DType left, DType right);

struct OperandPair {
  Tensor left;
  Tensor right;
};

/// Brings two operands to one type and shape, by upstream Triton's rules:
///
///   int8 tensor, 1          -> int8   a number adopts a type of its own kind,
///   int8 tensor, 1.0        -> fp32   but does not stoop to a lower kind
///   int32, uint32           -> uint32
///   int64, fp16             -> fp16
///   bf16, fp16              -> fp16
///   bf16, int32             -> fp32
///   fp16, fp16, `isDivision` -> fp32
OperandPair promote(TensorBuilder &builder, const Operand &left,
                    const Operand &right, bool isDivision = false);

} // namespace tilewright::frontend
