// Launches on a GPU for callers whose data is in host memory.

#pragma once

#include "runtime/gpu/Kernel.h"

namespace tilewright {

/// Copies the launch's buffers to the GPU, launches, waits, and copies them
/// back.
MaybeFailure launchOnCopies(GpuKernel &kernel, const Launch &launch,
                            const GpuLaunchOptions &options);

/// The median time in microseconds of several launches on copies. Prints
/// nothing, and leaves the buffers as they are.
OrFailure<double> timeOnCopies(GpuKernel &kernel, const Launch &launch,
                               GpuLaunchOptions options);

} // namespace tilewright
