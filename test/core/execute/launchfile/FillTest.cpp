#include "core/execute/launchfile/Fill.h"
#include "core/support/Elements.h"

#include <gtest/gtest.h>

using namespace tilewright;

static Buffer makeRandom(ScalarType type, uint64_t seed) {
  Buffer buffer{.element = type};
  buffer.bytes.resize(size_t{100'000} * getByteWidth(type));
  fillBuffer(buffer, std::nullopt, seed);
  return buffer;
}

TEST(Fill, NormalHasZeroMeanAndUnitVariance) {
  for (ScalarType type : {ScalarType::Fp32, ScalarType::Bf16}) {
    Buffer buffer = makeRandom(type, 0);
    double sum = 0;
    double squares = 0;
    uint64_t count = getElementCount(buffer);
    for (uint64_t index = 0; index < count; ++index) {
      double value = decodeElement(readElement(buffer, index), type);
      sum += value;
      squares += value * value;
    }
    EXPECT_NEAR(sum / count, 0, 0.02);
    EXPECT_NEAR(squares / count, 1, 0.03);
  }
}

TEST(Fill, DependsOnlyOnTheSeed) {
  auto draw = [](uint64_t seed) {
    return makeRandom(ScalarType::I16, seed).bytes;
  };
  EXPECT_EQ(draw(1), draw(1));
  EXPECT_NE(draw(1), draw(2));
}

TEST(Fill, RandomBooleansAreZeroOrOne) {
  Buffer buffer = makeRandom(ScalarType::I1, 0);
  EXPECT_EQ(*llvm::max_element(buffer.bytes), 1);
}
