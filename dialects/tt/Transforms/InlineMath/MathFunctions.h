#pragma once

#include "dialects/tt/IR/MathLibrary.h"

#include "mlir/IR/Builders.h"

namespace tilewright {

/// Builds a library function from straight-line elementwise code, on scalars,
/// vectors or tensors. Of the math dialect it uses only absf, absi, ceil,
/// copysign, ctlz, ctpop, cttz, floor, fma and sqrt. Some of the operations may
/// be left unused.
mlir::Value buildMathFunction(mlir::OpBuilder &builder, mlir::Location loc,
                              const tt::MathSymbol &symbol,
                              mlir::ValueRange operands);

/// The same for a function from f32 or f64 to that type.
mlir::Value buildMathFunction(mlir::OpBuilder &builder, mlir::Location loc,
                              tt::MathFunction function,
                              mlir::ValueRange operands);

} // namespace tilewright
