// Counts instructions from QEMU's log, as Debian's QEMU cannot load plug-ins.
#pragma once

#include "backends/riscv/CostModel/Beats.h"

#include <map>

namespace tilewright::riscv {

/// What QEMU must log: each block when it is translated, and each time it runs.
constexpr llvm::StringLiteral kQemuLogItems = "in_asm,exec,nochain";

struct ExecutionTotal {
  uint64_t instructions = 0;
  uint64_t beats = 0;
  uint64_t elements = 0;
};

using ExecutionTotals = std::map<InstructionKind, ExecutionTotal>;

/// Adds up what ran inside the function `symbol`, in the log of one thread.
ExecutionTotals readQemuLog(llvm::StringRef log, llvm::StringRef symbol,
                            unsigned vlen);

} // namespace tilewright::riscv
