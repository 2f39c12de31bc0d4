// Small rewrites that several GPU passes need.

#pragma once

#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/IR/Dialect.h"

namespace tilewright::ttg {

/// `tensor` in the layout `encoding`, which may be null for "not chosen yet".
mlir::Value convertLayout(mlir::OpBuilder &builder, mlir::Value tensor,
                          mlir::Attribute encoding);

/// `tensor` cast exactly to a wider element type, or rounded to a narrower one.
mlir::Value castElements(mlir::OpBuilder &builder, mlir::Value tensor,
                         mlir::Type elementType);

/// Makes a dot multiply `aType` by `bType` and sum in `accumulatorType`, with
/// casts around it.
void retypeDot(tt::DotOp dot, mlir::Type aType, mlir::Type bType,
               mlir::Type accumulatorType);

/// Gives a `tt.dot` or `tt.dot_scaled` its result's layout and A and B the
/// matching ones, with conversions from and to the tensors around it.
void placeDot(mlir::Operation *dot, mlir::Attribute layout, unsigned kWidth);

/// Changes a value's type in place, and that of a constant's attribute with it.
void setTensorType(mlir::Value value, mlir::RankedTensorType type);

/// Whether `op`, or anything in it, writes global memory or orders accesses.
bool mayWriteGlobalMemory(mlir::Operation *op);

/// The first of the reads of shared memory that lead up to `op`, or else `op`.
mlir::Operation *getFirstOperandRead(mlir::Operation *op);

/// Replaces `loop` with one that has a result for each value that it carries.
void completeLoop(mlir::scf::ForOp loop);

/// An i32 constant.
mlir::Value createIndex(mlir::ImplicitLocOpBuilder &builder, int64_t value);

/// Layouts and their conversions are a request, which the `ttgir` stage
/// completes. A kernel that also has buffers of its own is compiled as it
/// stands.
bool isFinishedGpuIR(mlir::Operation *module);

} // namespace tilewright::ttg
