// Kernels that arrive as IR instead of Python.
#pragma once

#include "core/support/Specialization.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tilewright {

/// Parses `source` and leaves the kernel `name` as its only public function.
/// An empty name selects the only one there is. Null after a diagnostic.
mlir::OwningOpRef<mlir::ModuleOp> parseKernel(mlir::MLIRContext &context,
                                              llvm::MemoryBufferRef source,
                                              llvm::StringRef name);

/// The only public function.
tt::FuncOp getKernel(mlir::ModuleOp module);

/// The parameters that the kernel declares; integers count as signed. Empty if
/// one has a type that no launch can pass.
std::vector<Parameter> readParameters(tt::FuncOp kernel);

/// Checks `parameters` against the kernel's arguments, by position, and gives
/// each side the other's promises.
mlir::LogicalResult bindParameters(tt::FuncOp kernel,
                                   llvm::MutableArrayRef<Parameter> parameters);

} // namespace tilewright
