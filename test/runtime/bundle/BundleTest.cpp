#include "runtime/bundle/Bundle.h"

#include <gtest/gtest.h>

namespace tilewright {
namespace {

Bundle makeBundle() {
  return {.target = "sm_90",
          .image = {.sites = {{.text = "x", .line = 4, .shape = {2, 8}}}},
          .call = {.kernel = "k",
                   .grid = {3, 2, 1},
                   .buffers = {{.name = "y",
                                .element = ScalarType::Fp16,
                                .bytes = {0, 0x3c, 0, 0x40}}},
                   .arguments = {{.isPointer = true, .bits = 2}, {.bits = 7}}},
          .results = {{"y", 0, {0, 0x3c, 0, 0x42}, 0.125, 0.25}}};
}

std::string findProblem(const std::string &file) {
  auto parsed = parseBundle(file);
  const auto *failure = std::get_if<LaunchFailure>(&parsed);
  return failure ? failure->text.substr(failure->text.find(": ") + 2) : "";
}

TEST(BundleTest, SurvivesARoundTrip) {
  std::string file = serializeBundle(makeBundle());
  Bundle read = std::get<Bundle>(parseBundle(file));
  EXPECT_EQ(serializeBundle(read), file);
  EXPECT_EQ(read.image.sites[0].shape[1], 8);
  EXPECT_EQ(read.call.buffers[0].element, ScalarType::Fp16);
  EXPECT_EQ(read.results[0].absoluteTolerance, 0.25);
  EXPECT_FALSE(read.call.arguments[1].isPointer);
}

TEST(BundleTest, RefusesWhatIsCutShortDamagedOrNewer) {
  std::string file = serializeBundle(makeBundle());
  for (size_t length = 8; length < file.size(); ++length)
    EXPECT_EQ(findProblem(file.substr(0, length)), "it is cut short");
  Bundle stray = makeBundle();
  stray.call.arguments[0].buffer = 1;
  EXPECT_EQ(findProblem(serializeBundle(stray)), "it is damaged");
  Bundle uneven = makeBundle();
  uneven.results[0].bytes.pop_back();
  EXPECT_EQ(findProblem(serializeBundle(uneven)), "it is damaged");
  file[8] = 3;
  EXPECT_EQ(findProblem(file),
            "its format is version 3, but this release reads up to version 2");
}

TEST(BundleTest, ChecksResultsWithinBothTolerances) {
  Bundle bundle = makeBundle();
  MaybeFailure failure = checkResults(bundle.call, bundle.results);
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->text, "argument 'y': 1 of 2 elements are wrong; element 1 "
                           "is 2, but 3 was expected");
  bundle.results[0].relativeTolerance = 0.25;
  EXPECT_FALSE(checkResults(bundle.call, bundle.results));
}

} // namespace
} // namespace tilewright
