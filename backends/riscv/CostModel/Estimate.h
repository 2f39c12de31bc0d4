// The cost model that `compare`, `tune` and the benchmarks share.
#pragma once

#include "backends/riscv/CostModel/QemuLog.h"

#include <map>

namespace tilewright::riscv {

struct InstructionTotal {
  uint64_t instructions = 0;
  uint64_t elements = 0;
  uint64_t bits = 0;
};

struct Estimate {
  double cycles = 0;
  double busiestUnitCycles = 0;
  std::map<InstructionKind, InstructionTotal> totals;
};

Estimate estimate(const Execution &execution, const EmulatedCore &machine);

} // namespace tilewright::riscv
