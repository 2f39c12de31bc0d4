#include "backends/riscv/CostModel/QemuLog.h"

#include <gtest/gtest.h>

using namespace tilewright::riscv;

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
IN: runner
0x2000:  cd01f057  vsetivli zero,3,e32,m1,ta,ma
Trace 0: 0x7f80 [0/2000/0/0] runner
Trace 0: 0x7f40 [0/1004/0/0] kernel
)";
  Execution execution = readQemuLog(kLog, "kern");
  EXPECT_EQ(execution.order, (std::vector<uint32_t>{0, 1, 1}));
  ExecutionTotals totals = execution.addUp(/*vlen=*/256);
  EXPECT_EQ(totals[InstructionKind::VectorSetup].instructions, 1U);
  EXPECT_EQ(totals[InstructionKind::Scalar].beats, 2U);
  // Four registers of 8 elements, and then 3 elements of one.
  EXPECT_EQ(totals[InstructionKind::VectorFloat].beats, 4U + 1U);
  EXPECT_EQ(totals[InstructionKind::VectorStrided].beats, 32U + 3U);
}
