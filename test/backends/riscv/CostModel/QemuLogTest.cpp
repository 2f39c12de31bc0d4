#include "backends/riscv/CostModel/Estimate.h"

#include <gtest/gtest.h>

using namespace tilewright::riscv;

namespace {

std::vector<std::string> listMnemonics(const Execution &execution) {
  std::vector<std::string> mnemonics;
  for (uint32_t index : execution.order)
    for (uint32_t word : execution.blocks[index].words)
      mnemonics.push_back(decode(word).mnemonic);
  return mnemonics;
}

} // namespace

TEST(QemuLog, CountsEachBlockInTheStateThatItRanIn) {
  constexpr llvm::StringLiteral kLog = R"(
IN: kernel
0x1000:  0d2572d7  vsetvli t0,a0,e32,m4,ta,ma
Trace 0: 0x7f00 [0/1000/0/0] kernel
IN: kernel
0x1004:  b2c55457  vfmacc.vf v8,fa0,v12
0x1008:  0ab56407  vlse32.v v8,(a0),a1
0x100c:  0505      addi a0,a0,1
Trace 0: 0x7f40 [0/1004/0/0] kernel
IN: callee
0x2000:  cd01f057  vsetivli zero,3,e32,m1,ta,ma
Trace 0: 0x7f80 [0/2000/0/0] callee
Trace 0: 0x7f40 [0/1004/0/0] kernel
)";
  Estimate cost = estimate(readQemuLog(kLog, "kern"), {getCore("")});
  EXPECT_EQ(cost.totals[InstructionKind::VectorSetup].instructions, 2U);
  EXPECT_EQ(cost.totals[InstructionKind::Scalar].instructions, 2U);
  // Four registers of 8 elements, and then 3 elements of one.
  EXPECT_EQ(cost.totals[InstructionKind::VectorFloat].elements, 32U + 3U);
  // The strided loads take a cycle for each lane, whatever the length.
  EXPECT_EQ(cost.busiestUnitCycles, 32 + 8);
}

TEST(QemuLog, CountsAFunctionWithItsCalleesButNotItsCaller) {
  constexpr llvm::StringLiteral kLog = R"(
IN: runner
0x3000:  9502      jalr a0
Trace 0: 0x7fc0 [0/3000/0/0] runner
IN: kernel
0x1000:  000010ef  jal ra,4096
Trace 0: 0x7f00 [0/1000/0/0] kernel
IN: callee
0x2000:  02b50533  mul a0,a0,a1
0x2004:  8082      ret
Trace 0: 0x7f80 [0/2000/0/0] callee
IN: kernel
0x1004:  8082      ret
Trace 0: 0x7f40 [0/1004/0/0] kernel
Trace 0: 0x7fc0 [0/3000/0/0] runner
Trace 0: 0x7f80 [0/2000/0/0] callee
)";
  EXPECT_EQ(listMnemonics(readQemuLog(kLog, "kernel")),
            (std::vector<std::string>{"jal", "mul", "jr", "jr"}));
}

TEST(QemuLog, CountsAnEmulatedInstructionOnceAndItsEmulationNever) {
  constexpr llvm::StringLiteral kLog = R"(
IN: kernel
0x1000:  0d2572d7  vsetvli t0,a0,e32,m4,ta,ma
Trace 0: 0x7f00 [0/1000/0/0] kernel
IN: kernel
0x1004:  e210342b  illegal
Trace 0: 0x7f40 [0/1004/0/0] kernel
IN: twEmulateProduct
0x2000:  cd01f057  vsetivli zero,3,e32,m1,ta,ma
Trace 0: 0x7f80 [0/2000/0/0] twEmulateProduct
IN:
0x3000:  08b00893  addi a7,zero,139
0x3004:  00000073  ecall
Trace 0: 0x7fc0 [0/3000/0/0]
IN: kernel
0x1008:  b2c55457  vfmacc.vf v8,fa0,v12
Trace 0: 0x8000 [0/1008/0/0] kernel
)";
  Execution execution = readQemuLog(kLog, "kernel");
  EXPECT_EQ(listMnemonics(execution),
            (std::vector<std::string>{"vsetvli", "vmadot", "vfmacc.vf"}));
  Estimate cost = estimate(execution, {getCore("")});
  EXPECT_EQ(cost.totals[InstructionKind::VectorFloat].elements, 32U);
}
