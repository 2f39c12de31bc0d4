#pragma once

#include "core/compile/driver/Compiler.h"
#include "core/compile/driver/DiagnosticRecorder.h"

namespace tilewright {

/// A kernel in a context of its own, whose diagnostics are kept, not printed.
struct RecordedKernel {
  /// As `readKernel`, but fails with the first error.
  static llvm::Expected<RecordedKernel> read(const Target &target,
                                             const CompileRequest &request) {
    RecordedKernel kernel{createContext(target)};
    kernel.diagnostics = std::make_unique<DiagnosticRecorder>(*kernel.context);
    mlir::FailureOr<SourceKernel> source =
        readKernel(*kernel.context, target, request);
    if (mlir::failed(source))
      return kernel.diagnostics->takeError();
    kernel.source = std::move(*source);
    return kernel;
  }

  std::unique_ptr<mlir::MLIRContext> context;
  std::unique_ptr<DiagnosticRecorder> diagnostics;
  SourceKernel source;
};

} // namespace tilewright
