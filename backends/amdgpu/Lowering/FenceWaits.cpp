#include "backends/amdgpu/Lowering/Workarounds.h"

#include "llvm/ADT/PostOrderIterator.h"

namespace tilewright::amdgpu {

using llvm::MachineBasicBlock;
using llvm::MachineInstr;

namespace {

using BlockSet = llvm::SmallPtrSet<const MachineBasicBlock *, 8>;

struct WaitOpcodes {
  explicit WaitOpcodes(const llvm::TargetInstrInfo &info)
      : writeBack(findMachineOpcode(info, "BUFFER_WBL2")) {
    for (std::string name : {"S_WAITCNT", "S_WAITCNT_VSCNT", "S_WAIT_LOADCNT",
                             "S_WAIT_STORECNT", "S_WAIT_DSCNT"})
      ordinaryBySoft[findMachineOpcode(info, name + "_soft")] =
          findMachineOpcode(info, name);
  }

  unsigned writeBack;
  llvm::DenseMap<unsigned, unsigned> ordinaryBySoft;
};

} // namespace

/// The blocks that LLVM first visits before one of their predecessors.
static BlockSet findLoopHeaders(llvm::MachineFunction &function) {
  BlockSet visited;
  BlockSet headers;
  for (MachineBasicBlock *block :
       llvm::ReversePostOrderTraversal<llvm::MachineFunction *>(&function)) {
    visited.insert(block);
    for (MachineBasicBlock *successor : block->successors())
      if (visited.contains(successor))
        headers.insert(successor);
  }
  return headers;
}

/// Whether `wait` is the first of its kind on some path from a write-back or
/// from the header of a loop.
static bool mayBeDeletedWrongly(const MachineInstr &wait, unsigned writeBack,
                                const BlockSet &loopHeaders) {
  using Position = MachineBasicBlock::const_reverse_instr_iterator;
  llvm::SmallVector<std::pair<const MachineBasicBlock *, Position>> pending = {
      {wait.getParent(), std::next(wait.getReverseIterator())}};
  BlockSet visited;
  while (!pending.empty()) {
    auto [block, start] = pending.pop_back_val();
    auto stop =
        std::find_if(start, block->instr_rend(), [&](const MachineInstr &each) {
          return each.getOpcode() == writeBack || each.isIdenticalTo(wait);
        });
    if (stop != block->instr_rend()) {
      if (stop->getOpcode() == writeBack)
        return true;
      continue;
    }
    if (loopHeaders.contains(block))
      return true;
    for (const MachineBasicBlock *predecessor : block->predecessors())
      if (visited.insert(predecessor).second)
        pending.emplace_back(predecessor, predecessor->instr_rbegin());
  }
  return false;
}

void pinFenceWaits(llvm::MachineFunction &function) {
  const llvm::TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  static const WaitOpcodes kOpcodes(info);
  BlockSet loopHeaders = findLoopHeaders(function);
  llvm::SmallVector<MachineInstr *> endangered;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &each : block.instrs())
      if (kOpcodes.ordinaryBySoft.contains(each.getOpcode()) &&
          mayBeDeletedWrongly(each, kOpcodes.writeBack, loopHeaders))
        endangered.push_back(&each);
  for (MachineInstr *wait : endangered)
    wait->setDesc(info.get(kOpcodes.ordinaryBySoft.at(wait->getOpcode())));
}

} // namespace tilewright::amdgpu
