#include "core/evaluate/compare/Difference.h"

#include "core/evaluate/compare/bounds/NumberFormat.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

using namespace tilewright;
using testing::HasSubstr;

static KernelCall holdFloats(const std::vector<float> &values) {
  Buffer buffer{.name = "out", .element = ScalarType::Fp32};
  buffer.bytes.resize(values.size() * sizeof(float));
  std::memcpy(buffer.bytes.data(), values.data(), buffer.bytes.size());
  return {.buffers = {buffer}};
}

/// The first elements are written, one for each of `radii`.
static Reference makeFloatReference(const std::vector<float> &values,
                                    const std::vector<double> &radii) {
  Reference reference{holdFloats(values), {.coarsestEpsilon = 0x1p-23}};
  BufferBounds &bounds = reference.bounds.buffers.emplace_back();
  for (auto [index, radius] : llvm::enumerate(radii))
    bounds.write(index, radius);
  return reference;
}

static Judgement judgeFloats(const std::vector<float> &got,
                             const Reference &want) {
  return compareWithRun(want.result, holdFloats(got), want, 0);
}

TEST(Difference, EachElementHasItsOwnTolerance) {
  Reference want = makeFloatReference({-1e9F, 1, NAN}, {1000, 1e-6, 0});
  EXPECT_EQ(judgeFloats({-1e9F + 512, 1, -NAN}, want).verdict, Verdict::Right);
  EXPECT_EQ(judgeFloats({-1e9F, 1.5, NAN}, want).problem,
            "element 1 of 'out' is 1.5, not 1");
}

TEST(Difference, NanAndInfinityMustMatch) {
  EXPECT_EQ(judgeFloats({1}, makeFloatReference({INFINITY}, {1e30})).problem,
            "element 0 of 'out' is 1, not inf");
  EXPECT_EQ(judgeFloats({NAN}, makeFloatReference({1}, {1e30})).verdict,
            Verdict::Wrong);
}

TEST(Difference, ABoundThatAllowsAnythingProvesNothing) {
  Reference want = makeFloatReference({1, 2}, {kUnbounded, kUnbounded});
  EXPECT_EQ(judgeFloats({1.0001F, 2}, want).verdict, Verdict::Right);
  EXPECT_EQ(judgeFloats({1.01F, 2}, want).verdict, Verdict::Undecided);
  EXPECT_EQ(judgeFloats({NAN, 2}, want).verdict, Verdict::Undecided);
}

TEST(Difference, WorstCasesEverywhereAreNotBelieved) {
  Reference want = makeFloatReference({1, 1, 1, 1}, {0.1, 0.1, 0.1, 0.1});
  EXPECT_EQ(judgeFloats({1.03F, 1, 1, 1}, want).verdict, Verdict::Right);
  EXPECT_EQ(judgeFloats({1.03F, 1.03F, 1.03F, 1.03F}, want).verdict,
            Verdict::Undecided);
}

TEST(Difference, DoubtTurnsWrongIntoUndecided) {
  Reference want = makeFloatReference({1}, {0});
  want.bounds.doubt = "the order decides";
  EXPECT_EQ(judgeFloats({2}, want).verdict, Verdict::Undecided);
  EXPECT_THAT(judgeFloats({2}, want).problem, HasSubstr("the order decides"));
}

TEST(Difference, AnUnwrittenOutputIsNotRightByLuck) {
  Reference want = makeFloatReference({0, 0}, {0, 0});
  EXPECT_EQ(
      compareWithRun(want.result, poisonOutputs(want.result, want), want, 0)
          .problem,
      "element 0 of 'out' is not written");
  EXPECT_EQ(compareWithReference(want.result, makeFloatReference({0, 0}, {0}),
                                 want, 0)
                .problem,
            "element 1 of 'out' is not written");
}
