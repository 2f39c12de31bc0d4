#include "dialects/ttg/Analysis/Occupancy.h"

#include <gtest/gtest.h>

namespace tilewright::ttg {
namespace {

constexpr ComputeUnit kSmallFile = {.registerFile = 512,
                                    .registerGranule = 8,
                                    .maxRegisters = 512,
                                    .maxWarpsPerSimd = 8};
constexpr ComputeUnit kLargeFile = {
    .registerFile = 1536, .registerGranule = 24, .maxRegisters = 256};

TEST(Occupancy, BudgetsWholeGranulesUpToWhatAWarpMayHave) {
  EXPECT_EQ(kSmallFile.getRegisterBudget(3), 168U);
  EXPECT_EQ(kLargeFile.getRegisterBudget(7), 216U);
  EXPECT_EQ(kLargeFile.getRegisterBudget(1), 256U);
}

TEST(Occupancy, IsLimitedByRegistersOrBySharedMemory) {
  EXPECT_EQ(kSmallFile.getOccupancy(32, 0, 4), 8);
  EXPECT_EQ(kSmallFile.getOccupancy(169, 0, 4), 2);
  EXPECT_EQ(kSmallFile.getOccupancy(32, 24 * 1024, 4), 2);
  EXPECT_EQ(kSmallFile.getOccupancy(168, 0, 8), 2)
      << "only whole workgroups fit";
}

} // namespace
} // namespace tilewright::ttg
