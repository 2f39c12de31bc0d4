// Reads what ran from QEMU's log, as Debian's QEMU cannot load plug-ins.
#pragma once

#include "backends/riscv/CostModel/Demand.h"

#include <vector>

namespace tilewright::riscv {

/// What QEMU must log: each block when it is translated, and each time it runs.
constexpr llvm::StringLiteral kQemuLogItems = "in_asm,exec,nochain";

/// Straight-line code, and the state in which it is entered.
struct Block {
  /// It points into the log.
  llvm::StringRef symbol;
  std::vector<uint32_t> words;
  VectorState state;
};

/// What one thread ran.
struct Execution {
  std::vector<Block> blocks;
  /// Indices into `blocks`, in the order in which they ran.
  std::vector<uint32_t> order;
};

/// Reads what ran inside the functions whose names start with `prefix`, and in
/// their callees. The runner's emulation of instructions is left out.
Execution readQemuLog(llvm::StringRef log, llvm::StringRef prefix);

} // namespace tilewright::riscv
