#include "backends/amdgpu/Lowering/Workarounds.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"

namespace tilewright::amdgpu {

static bool isScalarFence(const llvm::MachineInstr &instruction) {
  if (instruction.getOpcode() != llvm::TargetOpcode::ARITH_FENCE)
    return false;
  const llvm::MachineRegisterInfo &registers =
      instruction.getMF()->getRegInfo();
  llvm::StringRef kind = registers.getTargetRegisterInfo()->getRegClassName(
      registers.getRegClass(instruction.getOperand(0).getReg()));
  return kind.starts_with("S");
}

void removeScalarFences(llvm::MachineFunction &function) {
  const llvm::TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  for (llvm::MachineBasicBlock &block : function) {
    for (llvm::MachineInstr &fence :
         llvm::make_filter_range(block, isScalarFence)) {
      fence.untieRegOperand(0);
      fence.setDesc(info.get(llvm::TargetOpcode::COPY));
    }
  }
}

} // namespace tilewright::amdgpu
