// Launches a CPU kernel in this process, where nothing checks its accesses.

#pragma once

#include "runtime/KernelAbi.h"
#include "runtime/Launch.h"

#include <memory>

namespace tilewright {

constexpr std::string_view kCpuLoader = "cpu";

struct KernelImage;

/// Loads an image's shared library, which stays loaded while the result lives.
/// The program must export the functions that KernelAbi.h lets a kernel call.
OrFailure<std::shared_ptr<const TwKernel>>
loadCpuKernel(const KernelImage &image);

/// Refuses a cooperative grid with more programs than can wait at once.
MaybeFailure checkCpuGrid(const Launch &launch);

/// Runs on the memory that the slots point to, and waits. There is one pool for
/// each number of `threads`, where 0 takes one thread for each core. With
/// `prefersOpenMp`, 0 takes OpenMP's threads if the process has them.
MaybeFailure launchOnPool(const TwKernel &kernel, const Launch &launch,
                          unsigned threads, bool prefersOpenMp = false);

} // namespace tilewright
