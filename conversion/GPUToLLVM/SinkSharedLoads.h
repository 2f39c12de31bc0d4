// Work on a kernel's LLVM IR once its dead code is gone.

#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Function.h"

namespace tilewright::simt {

/// Whether `instruction` only regroups values, and so mostly costs nothing.
bool isRepacking(const llvm::Instruction &instruction);

/// Instructions of one block, each of which waits until something needs it.
class WaitingInstructions {
public:
  /// `instruction` needs its operands, and also `predecessor` if there is one.
  void add(llvm::Instruction &instruction, llvm::Value *predecessor = nullptr);
  bool contains(llvm::Value *value) const { return waiting.contains(value); }

  /// If `value` is waiting, moves it and what it needs to just before `end`.
  void place(llvm::Value *value, llvm::Instruction &end);
  void placeOperands(llvm::Instruction &user, llvm::Instruction &end);
  void placeAll(llvm::Instruction &end);

private:
  /// The predecessor of each.
  llvm::DenseMap<llvm::Value *, llvm::Value *> waiting;
  llvm::SmallVector<llvm::Value *> order;
};

/// Moves each load from shared memory down to its first use, but past no write.
/// A dot then starts with a few of its operands in registers rather than all,
/// and the scheduler moves loads back up as far as registers allow.
void sinkSharedLoads(llvm::Function &kernel);

} // namespace tilewright::simt
