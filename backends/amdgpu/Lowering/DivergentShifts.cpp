#include "backends/amdgpu/Lowering/Workarounds.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

namespace tilewright::amdgpu {

using llvm::MachineInstr;
using llvm::MachineOperand;
using llvm::Register;

/// N, if this is an `s_lshlN_add_u32`.
static std::optional<unsigned> getScalarShift(llvm::StringRef name) {
  unsigned shift = 0;
  if (!name.consume_front("S_LSHL") || !name.consume_back("_ADD_U32") ||
      name.getAsInteger(10, shift))
    return std::nullopt;
  return shift;
}

static bool comesFromVectorRegister(const llvm::MachineRegisterInfo &registers,
                                    const MachineOperand &operand) {
  if (!operand.isReg() || !operand.getReg().isVirtual())
    return false;
  llvm::StringRef kind = registers.getTargetRegisterInfo()->getRegClassName(
      registers.getRegClass(operand.getReg()));
  if (kind.starts_with("V") || kind.starts_with("A"))
    return true;
  const MachineInstr *source = registers.getUniqueVRegDef(operand.getReg());
  return source && source->isCopy() &&
         comesFromVectorRegister(registers, source->getOperand(1));
}

static void moveToVectorUnit(MachineInstr &scalar, unsigned shift) {
  llvm::MachineFunction &function = *scalar.getMF();
  const llvm::TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  static const unsigned kShiftAdd =
      findMachineOpcode(info, "V_LSHL_ADD_U32_e64");
  static const unsigned kMove = findMachineOpcode(info, "V_MOV_B32_e32");
  auto build = [&](unsigned opcode, Register result) {
    return llvm::BuildMI(*scalar.getParent(), scalar, scalar.getDebugLoc(),
                         info.get(opcode), result);
  };
  auto createRegister = [&] {
    return function.getRegInfo().createVirtualRegister(
        info.getRegClass(info.get(kShiftAdd), 0));
  };
  // An instruction may read only so many scalars. Later passes fold these.
  auto load = [&](const MachineOperand &operand) {
    Register loaded = createRegister();
    build(operand.isReg() ? llvm::TargetOpcode::COPY : kMove, loaded)
        .add(operand);
    return loaded;
  };
  Register shifted = load(scalar.getOperand(1));
  Register addend = load(scalar.getOperand(2));
  Register sum = createRegister();
  build(kShiftAdd, sum).addReg(shifted).addImm(shift).addReg(addend);
  build(llvm::TargetOpcode::COPY, scalar.getOperand(0).getReg()).addReg(sum);
  scalar.eraseFromParent();
}

void repairDivergentShifts(llvm::MachineFunction &function) {
  const llvm::TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  auto isDivergent = [&](const MachineOperand &operand) {
    return comesFromVectorRegister(function.getRegInfo(), operand);
  };
  for (llvm::MachineBasicBlock &block : function) {
    for (MachineInstr &each : llvm::make_early_inc_range(block)) {
      std::optional<unsigned> shift =
          getScalarShift(info.getName(each.getOpcode()));
      if (shift && llvm::any_of(each.explicit_uses(), isDivergent))
        moveToVectorUnit(each, *shift);
    }
  }
}

} // namespace tilewright::amdgpu
