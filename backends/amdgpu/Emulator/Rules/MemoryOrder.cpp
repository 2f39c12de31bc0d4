#include "backends/amdgpu/Emulator/Rules/MemoryOrder.h"

#include "backends/amdgpu/Emulator/Wave.h"

namespace tilewright::amdgpu::emulator {

void MemoryOrderChecker::observeAccess(Wave &wave) {
  Operation access{wave.instruction, wave.scoreboard.lastIssued()};
  barrier = nullptr;
  if (access.ticket.queue == Queue::Lds)
    return;
  InstructionClass kind = access.instruction->kind;
  if (kind != InstructionClass::GlobalLoad &&
      !wave.scoreboard.isComplete(writeBack.ticket))
    wave.device.brokenRules.note(
        {access.instruction, writeBack.instruction,
         "this instruction ends a release without a wait for {0}"});
  if (kind != InstructionClass::GlobalStore)
    atomic = kind == InstructionClass::GlobalAtomic ? access : Operation{};
  lastAccesses[access.ticket.queue] = access;
}

void MemoryOrderChecker::observeBarrier(const Wave &wave) {
  // The wave arrived when it signalled.
  if (wave.instruction->mnemonic == "s_barrier_wait")
    return;
  barrier = nullptr;
  for (const Operation &access : lastAccesses) {
    if (!wave.scoreboard.isComplete(access.ticket)) {
      barrier = wave.instruction;
      overtaken = access.instruction;
    }
  }
}

void MemoryOrderChecker::observeInvalidation(Wave &wave) {
  llvm::StringRef text = wave.instruction->text;
  bool isOfWorkgroup = text == "buffer_gl0_inv" || text.ends_with("SCOPE_SE");
  if (barrier && isOfWorkgroup)
    wave.device.brokenRules.note(
        {barrier, overtaken,
         "this barrier orders global memory without a wait for {0}"});
  else if (!wave.scoreboard.isComplete(atomic.ticket))
    wave.device.brokenRules.note(
        {wave.instruction, atomic.instruction,
         "this instruction ends an acquire without a wait for {0}"});
  barrier = nullptr;
  atomic = {};
}

void MemoryOrderChecker::observe(Wave &wave) {
  switch (wave.instruction->kind) {
  case InstructionClass::GlobalLoad:
  case InstructionClass::GlobalStore:
  case InstructionClass::GlobalAtomic:
    observeAccess(wave);
    break;
  case InstructionClass::Barrier:
    observeBarrier(wave);
    break;
  case InstructionClass::Cache:
    if (llvm::StringRef(wave.instruction->mnemonic).contains("inv"))
      observeInvalidation(wave);
    else
      writeBack = {wave.instruction, wave.scoreboard.lastIssued()};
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
