#include "backends/nvptx/Ptx.h"

#include <gmock/gmock.h>

namespace tilewright::nvptx {
namespace {

TEST(PtxTest, StatesWhatALaunchNeeds) {
  PtxKernel kernel = llvm::cantFail(describePtx(R"(
    // tilewright.shared 4096
    .visible .entry add(
      .param .u64 add_param_0,
      .param .u64 add_param_1
    )
    .reqntid 128
    {
      .param .b32 retval0;
      ret;
    })"));
  EXPECT_EQ(kernel.image.entry, "add");
  EXPECT_EQ(kernel.image.parameterCount, 2U);
  EXPECT_THAT(kernel.image.workgroup, testing::ElementsAre(128, 1, 1));
  EXPECT_EQ(kernel.image.sharedBytes, 4096U);
  EXPECT_EQ(kernel.instructions, 1U);
}

TEST(PtxTest, MustStateItsLanes) {
  EXPECT_THAT(toString(describePtx(".visible .entry add()").takeError()),
              testing::HasSubstr(".reqntid"));
}

} // namespace
} // namespace tilewright::nvptx
