#include "conversion/GPUToLLVM/SinkSharedLoads.h"

#include "conversion/GPUToLLVM/Builder.h"

namespace tilewright::simt {

using llvm::Instruction;

static bool readsSharedMemory(const Instruction &instruction) {
  return instruction.mayReadFromMemory() && !instruction.mayWriteToMemory() &&
         instruction.getOperand(0)->getType() ==
             llvm::PointerType::get(instruction.getContext(),
                                    kSharedAddressSpace);
}

bool isRepacking(const Instruction &instruction) {
  return llvm::isa<llvm::BitCastInst, llvm::ExtractElementInst,
                   llvm::InsertElementInst, llvm::ShuffleVectorInst>(
      instruction);
}

void WaitingInstructions::add(Instruction &instruction, Value *predecessor) {
  waiting[&instruction] = predecessor;
  order.push_back(&instruction);
}

void WaitingInstructions::place(Value *value, Instruction &end) {
  if (!contains(value))
    return;
  place(waiting.at(value), end);
  waiting.erase(value);
  auto *instruction = llvm::cast<Instruction>(value);
  placeOperands(*instruction, end);
  instruction->moveBefore(end.getIterator());
}

void WaitingInstructions::placeOperands(Instruction &user, Instruction &end) {
  for (Value *operand : user.operands())
    place(operand, end);
}

void WaitingInstructions::placeAll(Instruction &end) {
  for (Value *instruction : std::exchange(order, {}))
    place(instruction, end);
}

void sinkSharedLoads(llvm::Function &kernel) {
  for (llvm::BasicBlock &block : kernel) {
    WaitingInstructions loads;
    auto isWaiting = [&](Value *operand) { return loads.contains(operand); };
    for (Instruction &instruction : block) {
      if (readsSharedMemory(instruction) ||
          (isRepacking(instruction) &&
           llvm::any_of(instruction.operands(), isWaiting)))
        loads.add(instruction);
      else if (instruction.mayWriteToMemory() || instruction.isTerminator())
        loads.placeAll(instruction);
      else
        loads.placeOperands(instruction, instruction);
    }
  }
}

} // namespace tilewright::simt
