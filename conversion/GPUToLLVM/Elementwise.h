// Applies a scalar computation to every register. A broadcast leaves the same
// value in many registers, so each distinct tuple of operands is computed once.

#pragma once

#include "conversion/GPUToLLVM/KernelEmitter.h"

namespace tilewright::simt {

using ElementFn = llvm::function_ref<Value *(ArrayRef<Value *> operands)>;

/// Each of `values` once, in order.
Values getDistinct(ArrayRef<Value *> values);

/// Takes up to three lists. One of length 1 stands for any length.
Values mapElements(ArrayRef<Values> operands, ElementFn compute);

/// Like `mapElements`, but hands over vectors of two where it can.
Values mapPairs(Builder &b, ArrayRef<Values> operands, ElementFn compute);

/// Defines the result of `op` by mapping over its operands.
void emitElementwise(KernelEmitter &e, mlir::Operation *op, ElementFn compute);

/// Maps an intrinsic whose result has the type of its first operand.
Values mapIntrinsic(Builder &b, llvm::Intrinsic::ID intrinsic,
                    ArrayRef<Values> operands);

/// Maps an expansion: scalar MLIR operations, such as the CPU targets share,
/// which `build` makes from arguments of the given `types`.
Values mapExpansion(
    KernelEmitter &e, mlir::TypeRange types, ArrayRef<Values> operands,
    llvm::function_ref<mlir::Value(mlir::OpBuilder &, mlir::ValueRange)> build);

/// Converts between any two float types.
Values convertFloats(KernelEmitter &e, const Values &values, mlir::Type from,
                     mlir::Type to,
                     tt::RoundingMode rounding = tt::RoundingMode::RTNE);

/// Adds, subtracts or multiplies floats, in pairs if the target can.
Values mapArithmetic(KernelEmitter &e, llvm::Instruction::BinaryOps opcode,
                     const Values &lhs, const Values &rhs);

/// The correctly rounded quotients of f32 or f64.
Values emitDivision(KernelEmitter &e, const Values &dividends,
                    const Values &divisors);

/// Has results only for the functions whose cost shows in typical kernels.
std::optional<Values> emitInlineF32(KernelEmitter &e, tt::MathFunction function,
                                    ArrayRef<Values> x);

} // namespace tilewright::simt
