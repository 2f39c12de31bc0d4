// Tracks the memory operations of a wave that no wait has covered yet.
//
// The emulator performs each access at once. The scoreboard remembers which
// registers real hardware might still be filling.
#pragma once

#include "backends/amdgpu/Emulator/Instruction.h"
#include "backends/amdgpu/Emulator/Registers.h"

#include <vector>

namespace tilewright::amdgpu::emulator {

/// Names one memory operation of a wave.
struct Ticket {
  Queue queue = Queue::Load;
  uint64_t number = 0;
};

struct PendingLoad {
  Ticket ticket;
  const Instruction *load = nullptr;
  LaneMask lanes = 0;
  uint32_t bits = 0;
};

class Scoreboard {
public:
  explicit Scoreboard(unsigned registers) : loads(registers) {}

  Ticket issue(const Instruction &instruction, Queue queue, LaneMask lanes);
  void wait(const WaitCounts &counts);

  bool isComplete(Ticket ticket) const {
    return ticket.number <= completed[ticket.queue];
  }
  Ticket lastIssued() const { return last; }
  bool isIdle() const { return issued == completed; }

  /// Null if no load is on its way to the register.
  const PendingLoad *pending(unsigned reg) const {
    return isComplete(loads[reg].ticket) ? nullptr : &loads[reg];
  }

  /// Whether the instruction names a register that is pending.
  bool conflictsWith(const Instruction &instruction) const;

private:
  PerQueue<uint64_t> issued = {};
  PerQueue<uint64_t> completed = {};
  Ticket last;
  std::vector<PendingLoad> loads;
};

/// Executes an instruction that conflicts with the wave's scoreboard, noting
/// the suspects and replacing their values where an experiment asks for it.
void executeDespitePendingLoads(const Instruction &instruction, Wave &wave);

} // namespace tilewright::amdgpu::emulator
