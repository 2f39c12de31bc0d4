#include "runtime/KernelCall.h"
#include "runtime/cpu/Copies.h"

#include <gmock/gmock.h>

#include <set>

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

TEST(LaunchTest, ASampleIsSpreadAlongBothAxes) {
  constexpr uint64_t kRow = 8;
  EXPECT_THAT(chooseSample({kRow, 12, 1}, 4),
              testing::ElementsAre(kRow + 1, (4 * kRow) + 3, (7 * kRow) + 5,
                                   (10 * kRow) + 7));
}

TEST(LaunchTest, ASampleDoesNotKeepStepWithRowsOnOneAxis) {
  std::set<uint64_t> columns;
  for (uint64_t id : chooseSample({4096, 1, 1}, 4))
    columns.insert(id % 64);
  EXPECT_EQ(columns.size(), 4U);
}

TEST(LaunchTest, ASampleHasDistinctProgramsOfTheGrid) {
  for (uint32_t x = 0; x < 12; ++x) {
    for (uint32_t y = 1; y < 12; ++y) {
      std::vector<uint64_t> sample = chooseSample({x, y, 1}, 4);
      EXPECT_EQ(sample.size(), std::min(x * y, 4U));
      EXPECT_THAT(sample, testing::Each(testing::Lt(x * y)));
      EXPECT_EQ(std::ranges::adjacent_find(sample, std::greater_equal()),
                sample.end());
    }
  }
}

} // namespace
} // namespace tilewright
