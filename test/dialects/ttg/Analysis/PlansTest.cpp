#include "dialects/ttg/Analysis/Plans.h"

#include <gmock/gmock.h>

namespace tilewright::ttg {
namespace {

using testing::ElementsAre;
using testing::Field;

/// A layout of a vector, for warps of four lanes.
LinearLayout layOut(int64_t size, const Bases &registers, const Bases &lanes,
                    const Bases &warps) {
  return LinearLayout::inRegisters({size}, registers, lanes, warps);
}

auto isStep(LaneStep::Kind kind, unsigned threadBit) {
  return testing::AllOf(Field(&LaneStep::kind, kind),
                        Field(&LaneStep::threadBit, threadBit));
}

/// A plan without steps stands for no plan too.
LanePlan planOrNothing(const LinearLayout &from, const LinearLayout &to,
                       unsigned bitWidth) {
  return planInWarps(from, to, bitWidth).value_or(LanePlan());
}

TEST(LanePlanTest, SwapsARegisterBitWithALaneBit) {
  LanePlan plan = planOrNothing(layOut(32, {1, 8}, {2, 4}, {16}),
                                layOut(32, {1, 4}, {2, 8}, {16}), 16);
  EXPECT_THAT(plan.steps, ElementsAre(isStep(LaneStep::Swap, 1)));
  EXPECT_THAT(plan.packed, ElementsAre(1));
}

TEST(LanePlanTest, CopiesSelectTheirPartEvenAcrossWarps) {
  LanePlan plan = planOrNothing(layOut(8, {2, 4}, {1, 0}, {0}),
                                layOut(8, {}, {1, 2}, {4}), 32);
  EXPECT_THAT(plan.steps, ElementsAre(isStep(LaneStep::Select, 1),
                                      isStep(LaneStep::Select, 2)));
}

TEST(LanePlanTest, SpreadsToLanesThatWantCopies) {
  LanePlan plan = planOrNothing(layOut(8, {4}, {1, 2}, {}),
                                layOut(8, {2, 4}, {1, 0}, {}), 32);
  EXPECT_THAT(plan.steps, ElementsAre(isStep(LaneStep::Spread, 1)));
}

TEST(LanePlanTest, CannotCrossWarps) {
  EXPECT_FALSE(planInWarps(layOut(16, {1}, {2, 4}, {8}),
                           layOut(16, {8}, {2, 4}, {1}), 32));
}

TEST(LanePlanTest, LeavesManySwapsOfManyWordsToSharedMemory) {
  EXPECT_FALSE(planInWarps(layOut(256, {1, 2, 4, 8, 16, 32}, {64, 128}, {}),
                           layOut(256, {64, 128, 4, 8, 16, 32}, {1, 2}, {}),
                           32));
}

TEST(RoundsTest, PrefersBitsThatBothSidesHoldInRegisters) {
  LinearLayout writer = layOut(128, {1, 2, 16}, {4, 8}, {32, 64});
  LinearLayout reader = layOut(128, {16, 32, 64}, {1, 2}, {4, 8});
  EXPECT_EQ(chooseRoundBits(writer, reader, 128), 0U);
  EXPECT_EQ(chooseRoundBits(writer, reader, 64), 16U);
  EXPECT_EQ(chooseRoundBits(writer, reader, 32), 16U | 64U);
}

TEST(AxisLevelsTest, FollowTheAxisFromItsLowestBit) {
  EXPECT_THAT(getAxisLevels(layOut(64, {1, 2, 32}, {8, 4}, {16}), 0),
              ElementsAre(Field(&AxisLevel::bases, ElementsAre(1, 2)),
                          Field(&AxisLevel::bases, ElementsAre(4, 8)),
                          Field(&AxisLevel::input, Input::Warp),
                          Field(&AxisLevel::input, Input::Register)));
}

TEST(WarpExchangeTest, HasASlotForEachResultOfEachPartner) {
  // Rows lie in a register and a lane bit; columns in a lane and two warp bits.
  LinearLayout layout = LinearLayout::inRegisters({4, 8}, {16}, {1, 8}, {2, 4});
  WarpExchange alongRows = planExchange(layout, 1, 2 | 4);
  EXPECT_EQ(alongRows.partners, 0b1100U);
  EXPECT_EQ(alongRows.getNumSlots(), 4U * 4U);
  EXPECT_EQ(planExchange(layout, 8 | 16, 0).getBytes(32), 0U);
}

TEST(AxisLevelsTest, AreMergedForAReductionThatCommutes) {
  LinearLayout layout = layOut(64, {1, 2, 32}, {8, 4}, {16});
  EXPECT_THAT(getReductionLevels(layout, 0, /*commutes=*/true),
              ElementsAre(Field(&AxisLevel::bases, ElementsAre(1, 2, 32)),
                          Field(&AxisLevel::input, Input::Lane),
                          Field(&AxisLevel::input, Input::Warp)));
  EXPECT_EQ(getReductionLevels(layout, 0, /*commutes=*/false).size(), 4U);
}

} // namespace
} // namespace tilewright::ttg
