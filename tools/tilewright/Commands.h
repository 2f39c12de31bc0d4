#pragma once

#include "tools/tilewright/Inputs.h"
#include "tools/tilewright/Messages.h"

namespace tilewright {

ExitStatus compileCommand(const Flags &flags, const Target &target);
ExitStatus runCommand(const Flags &flags, const Target &target);
/// `run` for a bundle, which names its own target.
ExitStatus runBundleCommand(const Flags &flags, const TargetRegistry &registry);
ExitStatus compareCommand(const Flags &flags,
                          llvm::ArrayRef<const Target *> targets);
ExitStatus tuneCommand(const Flags &flags, const Target &target);

/// Compiles the launch's kernel, or without one the input file, as the flags
/// say. Prints why it cannot.
std::optional<CompiledKernel> compileInput(mlir::MLIRContext &context,
                                           const Target &target,
                                           const Flags &flags,
                                           const LaunchFile *launch);

} // namespace tilewright
