// Times a stream of instructions on one core. It knows the width of issue, the
// units and the dependences between registers. It has no caches, predicts every
// branch, and sees no dependence through memory.
#pragma once

#include "backends/riscv/CostModel/Demand.h"

#include <vector>

namespace tilewright::riscv {

class Pipeline {
public:
  explicit Pipeline(const Core &core);

  void issue(const Demand &demand);

  /// When the last instruction so far completes.
  double getCycles() const { return lastCompletion; }
  /// How long the unit that worked longest did so.
  double getBusiestUnitCycles() const;

private:
  double issueInOrder(const Demand &demand, double operandsReady);
  double issueOutOfOrder(const Demand &demand, double operandsReady);
  void occupy(const Demand &demand, double time);

  /// Times are in cycles. A fraction stands for a later slot of that cycle.
  double slot;
  double nextDispatch = 0;
  double lastWrite = 0;
  double lastCompletion = 0;
  std::array<double, kRegisterCount> readyAt = {};
  std::array<double, kUnitCount> freeAt = {};
  std::array<double, kUnitCount> busyCycles = {};
  /// When each instruction in the window retires, as a ring.
  std::vector<double> retirements;
  size_t oldest = 0;
};

} // namespace tilewright::riscv
