// A command that fails prints why and ends the tool.
#pragma once

#include "tools/tilewright/Inputs.h"
#include "tools/tilewright/Messages.h"

namespace tilewright {

void compileCommand(const Flags &flags, const Target &target);
void runCommand(const Flags &flags, const Target &target);
/// `run` for a bundle, which names its own target.
void runBundleCommand(const Flags &flags, const TargetRegistry &registry);
void compareCommand(const Flags &flags);
void tuneCommand(const Flags &flags, const Target &target);

/// Compiles, and shows of that what the flags ask for.
mlir::FailureOr<CompiledKernel> compileAndShow(mlir::MLIRContext &context,
                                               const Target &target,
                                               const Flags &flags,
                                               CompileRequest request);

} // namespace tilewright
