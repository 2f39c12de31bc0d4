#pragma once

#include "core/support/Error.h"

#include "mlir/IR/Diagnostics.h"

#include <optional>
#include <vector>

namespace tilewright {

/// Keeps a context's diagnostics from being printed, for as long as it lives.
class DiagnosticRecorder {
public:
  using Message = std::pair<mlir::Location, std::string>;

  explicit DiagnosticRecorder(mlir::MLIRContext &context)
      : handler(&context, [this](mlir::Diagnostic &diagnostic) {
          bool isError =
              diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error;
          (isError ? errors : remarks)
              .emplace_back(diagnostic.getLocation(), diagnostic.str());
        }) {}

  /// The first error. Something must have failed.
  llvm::Error takeError() const {
    if (errors.empty())
      return makeError("the compilation failed without saying why");
    const auto &[location, text] = errors.front();
    return makeErrorAt(getSourcePosition(location), "{0}", text);
  }

  /// The same, without its position.
  std::string getFirstError() const {
    return errors.empty() ? toString(takeError()) : errors.front().second;
  }

  /// Warnings count as remarks.
  const std::vector<Message> &getRemarks() const { return remarks; }

private:
  std::vector<Message> errors;
  std::vector<Message> remarks;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace tilewright
