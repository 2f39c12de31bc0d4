#include "backends/amdgpu/Emulator/Rules/MemoryOrder.h"

#include "llvm/ADT/StringRef.h"

namespace tilewright::amdgpu::emulator {

void MemoryOrderChecker::observeAccess(Operation access,
                                       const Scoreboard &scoreboard,
                                       BrokenRules &broken) {
  barrier = nullptr;
  if (access.ticket.queue == Queue::Lds)
    return;
  InstructionClass kind = access.instruction->kind;
  if (kind != InstructionClass::GlobalLoad &&
      !scoreboard.isComplete(writeBack.ticket))
    broken.note({access.instruction, writeBack.instruction,
                 "this instruction ends a release without a wait for {0}"});
  if (kind != InstructionClass::GlobalStore)
    atomic = kind == InstructionClass::GlobalAtomic ? access : Operation{};
  lastAccesses[access.ticket.queue] = access;
}

void MemoryOrderChecker::observeBarrier(const Instruction &instruction,
                                        const Scoreboard &scoreboard) {
  // The wave arrived when it signalled.
  if (instruction.mnemonic == "s_barrier_wait")
    return;
  barrier = nullptr;
  for (const Operation &access : lastAccesses) {
    if (!scoreboard.isComplete(access.ticket)) {
      barrier = &instruction;
      overtaken = access.instruction;
    }
  }
}

void MemoryOrderChecker::observeInvalidation(const Instruction &instruction,
                                             const Scoreboard &scoreboard,
                                             BrokenRules &broken) {
  llvm::StringRef text = instruction.text;
  bool isOfWorkgroup = text == "buffer_gl0_inv" || text.ends_with("SCOPE_SE");
  if (barrier && isOfWorkgroup)
    broken.note({barrier, overtaken,
                 "this barrier orders global memory without a wait for {0}"});
  else if (!scoreboard.isComplete(atomic.ticket))
    broken.note({&instruction, atomic.instruction,
                 "this instruction ends an acquire without a wait for {0}"});
  barrier = nullptr;
  atomic = {};
}

void MemoryOrderChecker::observe(const Instruction &instruction,
                                 const Scoreboard &scoreboard,
                                 BrokenRules &broken) {
  switch (instruction.kind) {
  case InstructionClass::GlobalLoad:
  case InstructionClass::GlobalStore:
  case InstructionClass::GlobalAtomic:
    observeAccess({&instruction, scoreboard.lastIssued()}, scoreboard, broken);
    break;
  case InstructionClass::Barrier:
    observeBarrier(instruction, scoreboard);
    break;
  case InstructionClass::Cache:
    if (llvm::StringRef(instruction.mnemonic).contains("inv"))
      observeInvalidation(instruction, scoreboard, broken);
    else
      writeBack = {&instruction, scoreboard.lastIssued()};
    break;
  case InstructionClass::Branch:
    // It may skip an atomic, whose acquire is then not the barrier's.
    barrier = nullptr;
    break;
  default:
    break;
  }
}

} // namespace tilewright::amdgpu::emulator
