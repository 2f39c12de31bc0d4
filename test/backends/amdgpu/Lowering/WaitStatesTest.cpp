// Machine code that no small kernel is sure to produce.

#include "backends/amdgpu/Lowering/Workarounds.h"

#include "backends/amdgpu/Lowering/CodeGenerator.h"

#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

#include <gtest/gtest.h>

namespace tilewright::amdgpu {
namespace {

/// Runs the pass on `body`. Returns the wait states of all `s_nop` in it then.
unsigned countPadding(llvm::StringRef chipName, const std::string &body) {
  const Chip &chip = *findChip(chipName);
  std::unique_ptr<llvm::TargetMachine> machine = createMachine(chip);
  llvm::LLVMContext context;
  auto parser = llvm::createMIRParser(
      llvm::MemoryBuffer::getMemBufferCopy(
          "---\nname: k\nbody: |\n  bb.0:" + body + "\n...\n"),
      context);
  std::unique_ptr<llvm::Module> module = parser->parseIRModule();
  module->setDataLayout(machine->createDataLayout());
  llvm::MachineModuleInfo code(machine.get());
  EXPECT_FALSE(parser->parseMachineFunctions(*module, code));

  llvm::MachineFunction &function =
      *code.getMachineFunction(*module->getFunction("k"));
  completeWaitStates(function, chip);
  const llvm::TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  unsigned padding = 0;
  for (const llvm::MachineBasicBlock &block : function)
    for (const llvm::MachineInstr &each : block)
      if (info.getName(each.getOpcode()) == "S_NOP")
        padding += each.getOperand(0).getImm() + 1;
  return padding;
}

/// As in "$vgpr2_vgpr3".
std::string nameVgprs(unsigned first, unsigned count) {
  std::string name = "$vgpr" + std::to_string(first);
  for (unsigned index = 1; index < count; ++index)
    name += "_vgpr" + std::to_string(first + index);
  return name;
}

TEST(WaitStates, PadsAWideStoreWithAScalarOffset) {
  constexpr const char *kBody = R"(
    BUFFER_STORE_DWORDX4_OFFSET_exact {0}, $sgpr0_sgpr1_sgpr2_sgpr3, $sgpr4, 0, 0, 0, implicit $exec
    {1} = V_MOV_B32_e32 0, implicit $exec)";
  std::string data = nameVgprs(0, 4);
  EXPECT_EQ(countPadding("gfx942", llvm::formatv(kBody, data, "$vgpr3")), 2U);
  EXPECT_EQ(countPadding("gfx942", llvm::formatv(kBody, data, "$vgpr4")), 0U);
}

TEST(WaitStates, PadsTheTwentiethWaitState) {
  std::string body = llvm::formatv(R"(
    {0} = V_MFMA_F32_32X32X64_F8F6F4_f8_f8_vgprcd_e64 {1}, {1}, 0, 0, 0, implicit $mode, implicit $exec
    S_NOP 15
    S_NOP 2
    $vgpr0 = V_MOV_B32_e32 $vgpr16, implicit $exec)",
                                   nameVgprs(16, 16), nameVgprs(8, 8));
  EXPECT_EQ(countPadding("gfx950", body), 20U);
}

TEST(WaitStates, PadsTheShorterOfTwoPaths) {
  // The load needs five. The branch is one, and only one path has three more.
  EXPECT_EQ(countPadding("gfx90a", R"(
    $sgpr4 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec
    S_CBRANCH_SCC1 %bb.2, implicit $scc
  bb.1:
    $sgpr8 = S_MOV_B32 0
    $sgpr9 = S_MOV_B32 0
    $sgpr10 = S_MOV_B32 0
  bb.2:
    $vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr4_sgpr5, $vgpr0, 0, 0, implicit $exec)"),
            4U);
}

TEST(WaitStates, PadsAnAccumulatorOnlyBetweenDifferentInstructions) {
  constexpr const char *kBody = R"(
    {0} = V_MFMA_F32_16X16X16F16_vgprcd_e64 {1}, {1}, 0, 0, 0, 0, implicit $mode, implicit $exec
    {0} = V_MFMA_F32_16X16X16{2}_vgprcd_e64 {1}, {1}, {0}, 0, 0, 0, implicit $mode, implicit $exec)";
  auto countBefore = [&](const char *type) {
    return countPadding(
        "gfx950", llvm::formatv(kBody, nameVgprs(4, 4), nameVgprs(0, 2), type));
  };
  EXPECT_EQ(countBefore("F16"), 0U);
  EXPECT_EQ(countBefore("BF16_1K"), 6U);
}

} // namespace
} // namespace tilewright::amdgpu
