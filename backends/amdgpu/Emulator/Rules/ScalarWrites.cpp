#include "backends/amdgpu/Emulator/Rules/ScalarWrites.h"

#include "llvm/ADT/StringRef.h"

namespace tilewright::amdgpu::emulator {

void ScalarWriteChecker::finishWrites(AluWaits waits) {
  static const RegisterSet kVccPair = RegisterSet(3) << kVcc;
  if (waits.scalarAluWrites)
    unfinishedByScalarAlu.reset();
  if (waits.vectorAluWritesToVcc)
    unfinishedByVectorAlu &= ~kVccPair;
  if (waits.vectorAluWritesToScalars)
    unfinishedByVectorAlu &= kVccPair;
}

void ScalarWriteChecker::observeAlu(const Instruction &instruction,
                                    bool isVector, BrokenRules &broken) {
  auto forEachScalar = [](llvm::ArrayRef<RegisterRange> ranges, auto visit) {
    for (RegisterRange range : ranges)
      for (unsigned reg = range.first; reg < std::min(range.end(), kRegisters);
           ++reg)
        visit(reg);
  };
  forEachScalar(instruction.reads, [&](unsigned reg) {
    bool isVcc = reg / 2 == kVcc / 2;
    // The scalar ALU waits for the vector ALU by itself.
    if (isVector)
      pairsReadByVectorAlu[reg / 2] = true;
    else
      finishWrites(
          {.vectorAluWritesToScalars = !isVcc, .vectorAluWritesToVcc = isVcc});
    if (unfinishedByScalarAlu[reg] || unfinishedByVectorAlu[reg])
      broken.note({&instruction, writers[reg],
                   "this instruction needs an s_wait_alu to read the result of "
                   "{0}, since the vector ALU has read that register pair"});
  });
  forEachScalar(instruction.writes, [&](unsigned reg) {
    if (!pairsReadByVectorAlu[reg / 2])
      return;
    unfinishedByScalarAlu[reg] = !isVector;
    unfinishedByVectorAlu[reg] = isVector;
    writers[reg] = &instruction;
  });
}

void ScalarWriteChecker::observe(const Instruction &instruction,
                                 BrokenRules &broken) {
  using enum InstructionClass;
  if (instruction.kind == ScalarAlu || instruction.kind == Branch) {
    observeAlu(instruction, /*isVector=*/false, broken);
  } else if (instruction.kind == VectorAlu ||
             instruction.kind == Transcendental) {
    observeAlu(instruction, /*isVector=*/true, broken);
  } else if (instruction.kind == Wait) {
    finishWrites(instruction.aluWaits);
  } else if (instruction.kind == ScalarLoad ||
             llvm::StringRef(instruction.mnemonic).starts_with("buffer_")) {
    // These wait for all scalar registers, which LLVM relies on too.
    unfinishedByScalarAlu.reset();
    unfinishedByVectorAlu.reset();
  }
}

} // namespace tilewright::amdgpu::emulator
