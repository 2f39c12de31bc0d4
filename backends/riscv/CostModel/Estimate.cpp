#include "backends/riscv/CostModel/Estimate.h"

#include "backends/riscv/CostModel/Pipeline.h"

#include "llvm/ADT/STLExtras.h"

namespace tilewright::riscv {

static std::vector<Demand> getDemands(const Block &block,
                                      const EmulatedCore &machine) {
  std::vector<Demand> demands;
  demands.reserve(block.words.size());
  for (uint32_t word : block.words)
    demands.push_back(getDemand(decode(word), block.state, machine));
  return demands;
}

Estimate estimate(const Execution &execution, const EmulatedCore &machine) {
  std::vector<std::vector<Demand>> blocks;
  blocks.reserve(execution.blocks.size());
  for (const Block &block : execution.blocks)
    blocks.push_back(getDemands(block, machine));

  Pipeline pipeline(machine.core);
  std::vector<uint64_t> runs(blocks.size());
  for (uint32_t index : execution.order) {
    ++runs[index];
    for (const Demand &demand : blocks[index])
      pipeline.issue(demand);
  }

  Estimate result{pipeline.getCycles(), pipeline.getBusiestUnitCycles()};
  for (auto [demands, count] : llvm::zip(blocks, runs)) {
    if (count == 0)
      continue;
    for (const Demand &demand : demands) {
      InstructionTotal &total = result.totals[demand.kind];
      total.instructions += count;
      total.elements += count * demand.elements;
      total.bits += count * demand.bits;
    }
  }
  return result;
}

} // namespace tilewright::riscv
