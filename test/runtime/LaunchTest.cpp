#include "runtime/KernelCall.h"
#include "runtime/cpu/Copies.h"

#include <gmock/gmock.h>

namespace tilewright {
namespace {

/// Two pointers into the first buffer, a scalar, and a pointer to an empty one.
KernelCall makeAliasingCall() {
  return {.buffers = {{.alignment = 4096, .bytes = {1, 2, 3, 4}}, {}},
          .arguments = {{.isPointer = true},
                        {.isPointer = true, .bits = 4},
                        {.bits = 7},
                        {.isPointer = true, .buffer = 1}}};
}

TEST(LaunchTest, RelocatesEachPointerWithItsOwnBuffer) {
  KernelCall call = makeAliasingCall();
  std::array<uint64_t, 2> addresses = {1000, 1004};
  EXPECT_THAT(relocateSlots(makeLaunch(call), addresses),
              testing::ElementsAre(1000, 1004, 7, 1004));
}

TEST(LaunchTest, AlignedCopiesReachTheOriginalsOnlyOnRequest) {
  KernelCall call = makeAliasingCall();
  Launch launch = makeLaunch(call);
  AlignedCopies copies(launch);
  uint64_t first = copies.getLaunch().slots[0];
  EXPECT_EQ(first % 4096, 0U);
  EXPECT_EQ(copies.getLaunch().slots[1], first + 4);

  std::bit_cast<uint8_t *>(first)[2] = 9;
  EXPECT_EQ(call.buffers[0].bytes[2], 3);
  copies.copyBack();
  EXPECT_THAT(call.buffers[0].bytes, testing::ElementsAre(1, 2, 9, 4));
}

} // namespace
} // namespace tilewright
