// The element types of runtime/ScalarType.h, as LLVM and the IR know them.

#pragma once

#include "runtime/ScalarType.h"

#include "mlir/IR/Types.h"

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace tilewright {

/// Null for an integer type.
const llvm::fltSemantics *getFloatSemantics(ScalarType type);

/// Integers lose their sign.
mlir::Type getIRType(ScalarType type, mlir::MLIRContext *context);

/// The inverse of `getIRType`, which takes integers to be signed.
std::optional<ScalarType> findScalarType(mlir::Type type);

} // namespace tilewright
