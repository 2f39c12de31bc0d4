#include "backends/amdgpu/Emulator/LdsBanks.h"

#include "llvm/BinaryFormat/ELF.h"

#include "gtest/gtest.h"

namespace tilewright::amdgpu::emulator {
namespace {

constexpr unsigned kGfx942 = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX942;
constexpr unsigned kGfx950 = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX950;

LdsCycles readWithStride(unsigned chip, unsigned size, unsigned stride,
                         LaneMask lanes = ~LaneMask(0)) {
  PerLane<uint32_t> addresses;
  for (unsigned lane = 0; lane < kMostLanes; ++lane)
    addresses[lane] = lane * stride;
  return countLdsCycles(*findHardware(chip), addresses, lanes, size,
                        /*isRead=*/true);
}

TEST(LdsBanks, ContiguousReadsRunAtFullBandwidth) {
  for (unsigned size : {4, 8, 16}) {
    EXPECT_EQ(readWithStride(kGfx942, size, size).total, size / 2);
    EXPECT_EQ(readWithStride(kGfx942, size, size).conflicts, 0U);
  }
  EXPECT_EQ(readWithStride(kGfx950, 16, 16).total, 4U);
}

TEST(LdsBanks, LanesMayShareAWord) {
  EXPECT_EQ(readWithStride(kGfx942, 4, 0).conflicts, 0U);
  EXPECT_EQ(readWithStride(kGfx942, 2, 2).conflicts, 0U);
}

TEST(LdsBanks, AColumnConflictsUnlessRowsArePadded) {
  EXPECT_EQ(readWithStride(kGfx942, 4, 128).conflicts, 62U);
  EXPECT_EQ(readWithStride(kGfx942, 4, 132).conflicts, 0U);
}

TEST(LdsBanks, OnlyActiveLanesOfOneGroupConflict) {
  EXPECT_EQ(readWithStride(kGfx942, 4, 128, 0b101).conflicts, 1U);
  EXPECT_EQ(readWithStride(kGfx942, 16, 128, 1 | 1 << 4).conflicts, 0U);
  EXPECT_EQ(readWithStride(kGfx942, 16, 128, 1 | 1 << 20).conflicts, 1U);
}

} // namespace
} // namespace tilewright::amdgpu::emulator
