#include "dialects/ttg/IR/Layouts.h"
#include "test/dialects/ttg/IR/RandomLayouts.h"

#include <gmock/gmock.h>

namespace tilewright::ttg {
namespace {

using testing::ElementsAre;

TEST(LinearLayout, MatchesTheTableInItsHeader) {
  LinearLayout layout = LayoutBuilder({4, 4})
                            .distribute(Input::Register, 1, 2)
                            .distribute(Input::Lane, 1, 2)
                            .distribute(Input::Lane, 0, 2)
                            .distribute(Input::Warp, 0, 2)
                            .build();
  EXPECT_EQ(layout, LinearLayout::inRegisters({4, 4}, {1}, {2, 4}, {8}));
  EXPECT_THAT(
      layout.getCoordinates(getElementAt(layout, {.reg = 1, .lane = 3})),
      ElementsAre(1, 3));
  EXPECT_EQ(getElementAt(layout, {.lane = 3, .warp = 1}), 14U);
  EXPECT_EQ(layout.getRunLength(1), 2U);
  EXPECT_EQ(layout.getRunLength(0), 1U);
}

TEST(LinearLayout, SmallTensorsAreCopiedAcrossLanesButNotRegisters) {
  LinearLayout layout =
      LinearLayout::inRegisters({4, 4}, {1}, {2, 4}, {8}).resize({4, 1});
  EXPECT_EQ(layout.getNumRegisters(), 1U);
  EXPECT_EQ(layout.getCopyMask(Input::Lane), 1U);
  EXPECT_TRUE(layout.isSurjective());
  EXPECT_FALSE(layout.resize({4, 2}).isSurjective());
}

TEST(LinearLayout, SolvesExactlyWhatTheBasesSpan) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Bases bases(random() % 7);
    llvm::for_each(bases, [&](uint32_t &basis) { basis = random() % 64; });
    std::set<uint32_t> span;
    for (uint32_t index = 0; index < 1U << bases.size(); ++index)
      span.insert(combineBases(bases, index));
    for (uint32_t target = 0; target < 64; ++target) {
      std::optional<uint32_t> index = solveBases(bases, target);
      ASSERT_EQ(index.has_value(), span.contains(target));
      ASSERT_EQ(combineBases(bases, index.value_or(0)), index ? target : 0);
    }
  }
}

TEST(LinearLayout, LocatingFindsAPlaceWithTheSameElement) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    LinearLayout from = makeRandomLayout({8, 4, 32}, random);
    LinearLayout to = makeRandomLayout({8, 4, 32}, random);
    Place place = makeRandomPlace(from, random);
    LinearLayout places = from.locateIn(to);
    uint32_t found = getElementAt(places, place);
    ASSERT_EQ(getElementAt(to, {.reg = places.getCoordinate(found, 3),
                                .lane = places.getCoordinate(found, 2),
                                .warp = places.getCoordinate(found, 1)}),
              getElementAt(from, place));
  }
}

TEST(LinearLayout, ViewsKeepEachPlacesElement) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    LinearLayout layout = makeRandomLayout({8, 4, 32}, random);
    Place place = makeRandomPlace(layout, random);
    auto at = layout.getCoordinates(getElementAt(layout, place));
    LinearLayout turned = layout.transpose({2, 0, 1});
    ASSERT_THAT(turned.getCoordinates(getElementAt(turned, place)),
                ElementsAre(at[2], at[0], at[1]));
    LinearLayout flat = layout.reshape({32, 32});
    ASSERT_THAT(flat.getCoordinates(getElementAt(flat, place)),
                ElementsAre((at[0] * 4) + at[1], at[2]));
  }
}

TEST(LinearLayout, SameOwnersIgnoresTheOrderOfRegisters) {
  LinearLayout layout = LinearLayout::inRegisters({16}, {1, 8}, {2}, {4});
  EXPECT_TRUE(
      layout.hasSameOwners(LinearLayout::inRegisters({16}, {8, 1}, {2}, {4})));
  EXPECT_FALSE(
      layout.hasSameOwners(LinearLayout::inRegisters({16}, {2, 8}, {1}, {4})));
}

TEST(LayoutAttributes, DescribeEveryLayoutInRegisters) {
  mlir::MLIRContext context;
  context.loadDialect<TritonGPUDialect>();
  std::mt19937 random(4);
  for (int trial = 0; trial < 200; ++trial) {
    LinearLayout layout = makeRandomLayout({16, 64}, random);
    auto attr = mlir::cast<LayoutAttr>(getEncoding(&context, layout));
    ASSERT_EQ(attr.getLinearLayout({16, 64}), layout);
    ASSERT_EQ(attr.getLinearLayout({16, 1}), layout.resize({16, 1}));
  }
  auto blocked = BlockedAttr::get(&context, {4, 1}, {8, 8}, {1, 4}, {0, 1});
  EXPECT_EQ(getEncoding(&context, blocked.getLinearLayout({32, 64})), blocked);
}

TEST(LayoutAttributes, SwizzledSharedXorsVectorsByRow) {
  mlir::MLIRContext context;
  context.loadDialect<TritonGPUDialect>();
  LinearLayout layout =
      SwizzledSharedAttr::get(&context, /*vec=*/2, /*perPhase=*/2,
                              /*maxPhase=*/4,
                              /*order=*/{1, 0})
          .getLinearLayout({16, 8});
  for (uint32_t row = 0; row < 16; ++row)
    for (uint32_t column = 0; column < 8; ++column)
      ASSERT_EQ(
          layout.apply(Input::Offset, (row * 8) + (column ^ (row / 2 % 4 * 2))),
          (row * 8) + column);
}

} // namespace
} // namespace tilewright::ttg
