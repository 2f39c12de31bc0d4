#include "backends/riscv/CostModel/Pipeline.h"

#include <algorithm>
#include <cmath>

namespace tilewright::riscv {

Pipeline::Pipeline(const Core &core)
    : slot(1.0 / core.issueWidth), retirements(core.window) {}

void Pipeline::occupy(const Demand &demand, double time) {
  auto unit = static_cast<size_t>(demand.unit);
  freeAt[unit] =
      std::max(freeAt[unit], std::floor(time)) + demand.timing.cycles;
  busyCycles[unit] += demand.timing.cycles;
}

/// An instruction that waits holds up all that follow. As in llvm-mca, results
/// are written in order too, so a short instruction waits behind a long one.
double Pipeline::issueInOrder(const Demand &demand, double operandsReady) {
  double start = std::max({nextDispatch, operandsReady,
                           freeAt[static_cast<size_t>(demand.unit)],
                           lastWrite - demand.timing.latency});
  occupy(demand, start);
  nextDispatch = start + slot;
  double completion = std::floor(start) + demand.timing.latency;
  if (!demand.writes.empty())
    lastWrite = completion;
  return completion;
}

/// An instruction books its unit when it enters the window. That is optimistic,
/// but lets later ones use the unit while this one waits for its operands.
double Pipeline::issueOutOfOrder(const Demand &demand, double operandsReady) {
  double dispatch = std::max(nextDispatch, retirements[oldest]);
  double start = std::max(
      {dispatch, operandsReady, freeAt[static_cast<size_t>(demand.unit)]});
  occupy(demand, dispatch);
  nextDispatch = dispatch + slot;
  double completion = std::floor(start) + demand.timing.latency;
  retirements[oldest] = std::max(lastCompletion, completion);
  oldest = (oldest + 1) % retirements.size();
  return completion;
}

void Pipeline::issue(const Demand &demand) {
  double operandsReady = 0;
  for (Register id : demand.reads)
    operandsReady = std::max(operandsReady, readyAt[id]);
  double completion = retirements.empty()
                          ? issueInOrder(demand, operandsReady)
                          : issueOutOfOrder(demand, operandsReady);
  for (Register id : demand.writes)
    readyAt[id] = completion;
  lastCompletion = std::max(lastCompletion, completion);
}

double Pipeline::getBusiestUnitCycles() const {
  return std::ranges::max(busyCycles);
}

} // namespace tilewright::riscv
