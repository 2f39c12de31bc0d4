#include "core/execute/launchfile/GridExpression.h"

#include <gtest/gtest.h>

using namespace tilewright;

static std::string evaluateToText(llvm::StringRef text) {
  Constants names = {
      {"M", {int64_t{100}}}, {"BLOCK", {int64_t{32}}}, {"half", {0.5}}};
  llvm::Expected<int64_t> value = evaluateGridExpression(text, names);
  return value ? std::to_string(*value) : llvm::toString(value.takeError());
}

TEST(GridExpression, FollowsPython) {
  EXPECT_EQ(evaluateToText("cdiv(M, BLOCK) * 2 + 1"), "9");
  EXPECT_EQ(evaluateToText("(M + BLOCK - 1) // BLOCK"), "4");
  EXPECT_EQ(evaluateToText("(0 - 7) // 2"), "-4");
  EXPECT_EQ(evaluateToText("(0 - 7) % 4"), "1");
  EXPECT_EQ(evaluateToText("min(M, max(1, BLOCK))"), "32");
}

TEST(GridExpression, NamesTheMistake) {
  EXPECT_EQ(evaluateToText("BLOK"),
            "'BLOK' is no constant or integer argument; did you mean 'BLOCK'?");
  EXPECT_EQ(evaluateToText("half"), "'half' is 0.5, not an integer");
  EXPECT_EQ(evaluateToText("cdiv(M, 0)"), "a divisor must be positive");
  EXPECT_EQ(evaluateToText("M / 2"), "unexpected '/ 2'");
  EXPECT_EQ(evaluateToText("(M"), "')' is missing");
  EXPECT_EQ(evaluateToText("4294967296 * 4294967296"), "it overflows");
}
