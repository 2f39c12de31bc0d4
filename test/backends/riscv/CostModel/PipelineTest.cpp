#include "backends/riscv/CostModel/Estimate.h"

#include <gtest/gtest.h>

using namespace tilewright::riscv;

namespace {

constexpr uint32_t kIncrementA0 = 0x00150513;
constexpr uint32_t kIncrementA1 = 0x00158593;
constexpr uint32_t kIncrementA2 = 0x00160613;

/// fmadd.s with the sum in the register f`sum`.
constexpr uint32_t encodeFmadd(uint32_t sum) {
  return 0x00b57043 | sum << 27 | sum << 7;
}

/// vfmacc.vf v`sum`, f`scalar`, v28
constexpr uint32_t encodeVfmacc(uint32_t sum, uint32_t scalar) {
  return 0xb3c05057 | scalar << 15 | sum << 7;
}

/// flw f`result`, 0(a1)
constexpr uint32_t encodeFlw(uint32_t result) {
  return 0x0005a007 | result << 7;
}

/// The cycles for each trip of a loop, at e32 and LMUL=4.
double timeLoop(llvm::StringRef core, std::vector<uint32_t> body) {
  constexpr unsigned kTrips = 2000;
  Execution execution{
      .blocks = {{.words = std::move(body), .state = {.vtype = 0b010010}}},
      .order = std::vector<uint32_t>(kTrips)};
  return estimate(execution, {getCore(core)}).cycles / kTrips;
}

} // namespace

TEST(Pipeline, IssuesAsManyInstructionsAsTheCoreCan) {
  std::vector<uint32_t> body = {kIncrementA0, kIncrementA1, kIncrementA2};
  EXPECT_NEAR(timeLoop("spacemit-x60", body), 1.5, 0.05);
  EXPECT_NEAR(timeLoop("spacemit-x100", body), 1, 0.05);
}

TEST(Pipeline, WaitsForOperands) {
  EXPECT_NEAR(timeLoop("spacemit-x60", {kIncrementA0, kIncrementA0}), 2, 0.05);
  EXPECT_NEAR(timeLoop("spacemit-x60", {encodeFmadd(0)}), 5, 0.05);
  EXPECT_NEAR(timeLoop("spacemit-x60", {encodeFmadd(0), encodeFmadd(1)}), 5,
              0.05);
}

TEST(Pipeline, OverlapsTwoChainsOnlyOutOfOrder) {
  std::vector<uint32_t> body = {encodeFmadd(0), encodeFmadd(0), encodeFmadd(0),
                                encodeFmadd(1), encodeFmadd(1), encodeFmadd(1)};
  EXPECT_GT(timeLoop("spacemit-x60", body), 20);
  EXPECT_NEAR(timeLoop("spacemit-x100", body), 15, 0.05);
}

TEST(Pipeline, AgreesWithLlvmMcaOnAStepOfAMatrixProduct) {
  std::vector<uint32_t> body = {0x02056e07}; // vle32.v v28, (a0)
  for (uint32_t row = 0; row < 7; ++row)
    body.insert(body.end(), {encodeFlw(row), encodeVfmacc(4 * row, row)});
  body.push_back(kIncrementA0);
  // What llvm-mca 22 gives for this loop on spacemit-x60.
  EXPECT_NEAR(timeLoop("spacemit-x60", body), 43, 1);
}
