// Conversions between floats in software, as branch-free `arith` and `math`
// code on scalars, vectors or tensors. `format` is f16, bf16 or one of the four
// 8-bit types, and its values are held as integers of the same width.

#pragma once

#include "mlir/IR/Builders.h"
#include "llvm/ADT/FloatingPointMode.h"

namespace tilewright {

/// The f32 that `bits` stands for. It needs f32 denormals to be kept.
mlir::Value decodeFloat(mlir::OpBuilder &builder, mlir::Location loc,
                        mlir::Value bits, mlir::FloatType format);

/// Rounds an f32 or f64 to nearest even or towards zero, and returns the bits.
/// The 8-bit formats saturate, even for infinity. From f64, `format` may also
/// be f32.
mlir::Value encodeFloat(
    mlir::OpBuilder &builder, mlir::Location loc, mlir::Value value,
    mlir::FloatType format,
    llvm::RoundingMode rounding = llvm::RoundingMode::NearestTiesToEven);

} // namespace tilewright
