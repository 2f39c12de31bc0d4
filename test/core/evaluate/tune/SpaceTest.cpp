#include "core/evaluate/tune/Space.h"
#include "core/compile/CompileOptions.h"
#include "core/evaluate/tune/Outcome.h"

#include <gmock/gmock.h>

using namespace tilewright;

static Constant number(int64_t value) { return {value}; }

TEST(Space, MultipliesConfigsByAxesWithoutRepeats) {
  std::vector<TuningConfig> configs = {
      {{{"block", number(2)}}, {{"num_warps", number(8)}}},
      {{{"block", number(1)}}, {}},
      {{{"block", number(2)}}, {{"num_warps", number(4)}}}};
  TuningAxis warps{"num_warps", {number(1), number(2)}};

  std::vector<std::string> described;
  for (const Constants &config :
       llvm::cantFail(listConfigs(configs, warps, getCommonOptions())))
    described.push_back(describeSettings(config));
  EXPECT_THAT(described, testing::ElementsAre(
                             "block=1 num_warps=1", "block=1 num_warps=2",
                             "block=2 num_warps=1", "block=2 num_warps=2"));
}

TEST(Space, RefusesAHugeSpace) {
  TuningAxis wide{"a", Constant::Tuple(101)};
  EXPECT_THAT(llvm::toString(listConfigs({}, {wide, wide}, {}).takeError()),
              testing::HasSubstr("limit of 10000"));
}

TEST(Outcome, SurvivesTheCache) {
  Outcome outcome{Outcome::Kind::Measured, "",  12.5, "cycles",
                  Provenance::Timed,       true};
  Outcome read = Outcome::deserialize(outcome.serialize()).value_or(Outcome());
  EXPECT_EQ(read.serialize(), outcome.serialize());
}

TEST(Outcome, OutOfRangeIsAMiss) {
  EXPECT_FALSE(Outcome::deserialize(Outcome{.cost = -1}.serialize()));
  EXPECT_FALSE(Outcome::deserialize(
      Outcome{.kind = static_cast<Outcome::Kind>(9)}.serialize()));
  EXPECT_FALSE(Outcome::deserialize("{}"));
}
