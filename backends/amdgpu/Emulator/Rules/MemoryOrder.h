// The waits that the memory model (LLVM's AMDGPUUsage) puts into releases and
// acquires. Machine code does not say which accesses those are, but their cache
// instructions give them away:
//
// - A write-back starts a release. It must finish before the next store or
//   atomic, which tells others that the data is there.
// - An invalidation ends an acquire. The atomic before it must have finished.
// - A barrier that the invalidation of the workgroup's caches follows orders
//   global memory. The accesses before it must have finished.
#pragma once

#include "backends/amdgpu/Emulator/Scoreboard.h"

namespace tilewright::amdgpu::emulator {

/// Follows the instructions of one wave.
class MemoryOrderChecker {
public:
  /// Call after each instruction.
  void observe(Wave &wave);

private:
  struct Operation {
    const Instruction *instruction = nullptr;
    Ticket ticket;
  };

  void observeAccess(Wave &wave);
  void observeBarrier(const Wave &wave);
  void observeInvalidation(Wave &wave);

  Operation writeBack;
  /// The last access that read global memory, if it was an atomic.
  Operation atomic;
  PerQueue<Operation> lastAccesses;
  /// The barrier that the wave has just passed, and an access that was still in
  /// flight when it arrived. Null if there is no such pair.
  const Instruction *barrier = nullptr;
  const Instruction *overtaken = nullptr;
};

} // namespace tilewright::amdgpu::emulator
