#pragma once

#include "backends/common/cpu/Execution/RunnerSession.h"
#include "core/execute/Device.h"

namespace tilewright {

/// A CPU kernel that runs in a child process, on copies of the buffers between
/// guard pages, so that a fault is an error and not a crash.
class GuardedKernel : public LoadedKernel {
public:
  /// Ends the kernel's idle runners.
  ~GuardedKernel() override;

  /// Uses the runner of this thread's last launch on the same machine, since
  /// starting one takes far longer than a small launch.
  llvm::Expected<RunReport> launch(const Launch &launch,
                                   const RunOptions &options) const override;

protected:
  /// What will run the kernel, for reports. Different commands need different
  /// names.
  virtual std::string describeMachine(const RunOptions &options) const = 0;
  virtual llvm::Expected<RunnerCommand>
  getCommand(const RunOptions &options) const = 0;
};

} // namespace tilewright
