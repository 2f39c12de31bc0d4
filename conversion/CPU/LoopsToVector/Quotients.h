// Correctly rounded division by way of a reciprocal.

#pragma once

#include "dialects/cpu/IR/Builder.h"

namespace tilewright::cpu {

/// Each of the f32 vectors `dividends` over `divisor`, which is a scalar or
/// such a vector, in the first `length` lanes. The results have the same bits
/// as those of the divide instruction, which runs for a vector with a zero, or
/// a very small or large number, in it.
Values buildQuotients(Builder &builder, mlir::ValueRange dividends,
                      mlir::Value divisor, mlir::Value length);

} // namespace tilewright::cpu
