// The data of a launch: loading it before the run, and judging it afterwards.
#pragma once

#include "core/execute/launchfile/LaunchFile.h"
#include "core/support/KernelCall.h"

namespace tilewright {

struct Bundle;

/// Reads or generates every buffer. `kernel`, `parameters` and `constants` are
/// those of the compiled kernel, which the launch may know under another name.
/// Data that breaks a promise is an error.
llvm::Expected<KernelCall> loadCall(const LaunchFile &launch,
                                    llvm::StringRef kernel,
                                    llvm::ArrayRef<Parameter> parameters,
                                    const Constants &constants);

/// Compares each buffer that has an `expect` with it, and returns how many did.
llvm::Expected<unsigned> checkExpectations(const LaunchFile &launch,
                                           const KernelCall &call);

/// Gives `bundle` the call's grid, arguments and buffers, which it empties.
void moveIntoBundle(KernelCall &call, Bundle &bundle);

/// That, and the results that `launch` expects.
llvm::Error completeBundle(const LaunchFile &launch, KernelCall call,
                           Bundle &bundle);

} // namespace tilewright
