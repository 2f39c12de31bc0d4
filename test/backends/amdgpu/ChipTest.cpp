#include "backends/amdgpu/Chip.h"

#include <gtest/gtest.h>

namespace tilewright::amdgpu {
namespace {

TEST(ChipTest, IsFoundByName) {
  for (const Chip &chip : allChips())
    EXPECT_EQ(findChip(chip.name), &chip);
  EXPECT_EQ(findChip("gfx906"), nullptr);
}

} // namespace
} // namespace tilewright::amdgpu
