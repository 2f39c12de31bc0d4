// From a Python file with `@triton.jit` functions to Triton IR.
#pragma once

#include "core/support/Options.h"
#include "core/support/TargetProperties.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tilewright {

/// One `triton.Config`, without the keys that are neither constants nor
/// options.
struct TuningConfig {
  Constants constants;
  Constants options;
};

struct FrontendResult {
  /// Holds the kernel as its only public function.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// The config that supplied missing constants, if any did.
  TuningConfig chosen;
  /// Every config of `@triton.autotune`.
  std::vector<TuningConfig> configs;
};

/// Builds one specialization of a kernel. `source` is UTF-8, and its
/// identifier is the path that messages name and that imports start from.
/// `scalarValues` are run-time arguments by name, for heuristics to read.
/// `options` are those that configs and heuristics may set.
/// A failure has emitted a diagnostic.
mlir::FailureOr<FrontendResult>
buildKernel(mlir::MLIRContext &context, llvm::MemoryBufferRef source,
            const Specialization &specialization,
            llvm::ArrayRef<std::string> includeDirs,
            const Constants &scalarValues, const TargetProperties &target,
            const OptionTable &options);

} // namespace tilewright
