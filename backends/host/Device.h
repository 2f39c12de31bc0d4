#pragma once

#include "backends/common/cpu/Execution/CpuDevice.h"
#include "core/support/Options.h"
#include "runtime/KernelAbi.h"

namespace tilewright::host {

inline const Option<bool>
    kOpenMp("openmp", false,
            "Run on the threads of the program's OpenMP library, unless "
            "'threads' is given",
            {.phase = OptionPhase::Run});

/// Runs an object on this machine: in this process, or guarded in a child.
class HostDevice final : public CpuDevice {
public:
  HostDevice();

  llvm::Expected<std::unique_ptr<LoadedKernel>>
  load(const Executable &executable, MemoryKind memory) const override;

  bool sharesHostMemory() const override { return true; }

  /// Runs the launch, and then times it: the quickest of several more.
  llvm::Expected<Profile> profile(const Executable &executable,
                                  const Launch &launch,
                                  const RunOptions &options) const override;
};

/// Loads the object with LLVM's JIT linker, for as long as the result lives.
llvm::Expected<std::shared_ptr<const TwKernel>>
linkIntoProcess(const Executable &executable);

} // namespace tilewright::host
