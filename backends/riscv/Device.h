#pragma once

#include "backends/common/cpu/Execution/CpuDevice.h"
#include "backends/common/cpu/Execution/MemoryFile.h"
#include "backends/riscv/CostModel/Cores.h"

namespace tilewright::riscv {

/// Runs an object in a child process: directly on a RISC-V machine with
/// vectors, and elsewhere under QEMU. The option `remote` sends it to a board.
class RiscvDevice final : public CpuDevice {
public:
  RiscvDevice() : CpuDevice("riscv64") {}

  llvm::Expected<std::unique_ptr<LoadedKernel>>
  load(const Executable &executable, MemoryKind memory) const override;

  /// Runs under QEMU on one thread, and counts what the kernel executes.
  llvm::Expected<Profile> profile(const Executable &executable,
                                  const Launch &launch,
                                  const RunOptions &options) const override;
};

/// The core that `executable` was compiled for, or else the default one.
const Core &getCore(const Executable &executable);
unsigned getEmulatedVlen(const Core &core, const RunOptions &options);

std::string describeQemu(unsigned vlen);

/// What `profile` gives if the option `remote` is set.
llvm::Expected<Profile> timeOnBoard(const Executable &executable, Launch launch,
                                    const RunOptions &options);

/// Runs under QEMU on one thread. QEMU writes to `log` what `items` select, as
/// for its -d option.
llvm::Error runWithQemuLog(const Executable &executable, const Launch &launch,
                           unsigned vlen, llvm::StringRef items,
                           const MemoryFile &log);

} // namespace tilewright::riscv
