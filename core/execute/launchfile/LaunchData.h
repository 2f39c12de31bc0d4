// The data of a launch: loading it before the run, and judging it afterwards.
#pragma once

#include "core/execute/launchfile/LaunchFile.h"
#include "runtime/bundle/Results.h"

namespace tilewright {

/// Reads or generates every buffer. `kernel`, `parameters` and `constants` are
/// those of the compiled kernel, which the launch may know under another name.
/// Data that breaks a promise is an error.
llvm::Expected<KernelCall> loadCall(const LaunchFile &launch,
                                    llvm::StringRef kernel,
                                    llvm::ArrayRef<Parameter> parameters,
                                    const Constants &constants);

/// Reads the `expect` files of a call that was loaded from `launch`.
llvm::Expected<std::vector<ExpectedResult>>
loadExpectedResults(const LaunchFile &launch, const KernelCall &call);

} // namespace tilewright
