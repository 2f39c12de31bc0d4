// Counts instructions from QEMU's log, as Debian's QEMU cannot load plug-ins.
#pragma once

#include "backends/riscv/CostModel/Beats.h"

#include <map>
#include <vector>

namespace tilewright::riscv {

/// What QEMU must log: each block when it is translated, and each time it runs.
constexpr llvm::StringLiteral kQemuLogItems = "in_asm,exec,nochain";

struct ExecutionTotal {
  uint64_t instructions = 0;
  uint64_t beats = 0;
  uint64_t elements = 0;
};

using ExecutionTotals = std::map<InstructionKind, ExecutionTotal>;

/// Straight-line code, as QEMU translated it. Its text points into the log.
struct TranslatedBlock {
  llvm::StringRef symbol;
  /// The encoding and the mnemonic of each instruction.
  std::vector<std::pair<uint32_t, llvm::StringRef>> instructions;
  /// How often it ran in each state.
  std::map<VectorState, uint64_t> runs;
};

/// What one thread ran.
struct Execution {
  std::vector<TranslatedBlock> blocks;
  /// Indices into `blocks`, in the order in which they ran.
  std::vector<uint32_t> order;

  ExecutionTotals addUp(unsigned vlen) const;
};

/// Reads what ran inside the functions whose names start with `prefix`.
Execution readQemuLog(llvm::StringRef log, llvm::StringRef prefix);

} // namespace tilewright::riscv
