#include "runtime/bundle/Bundle.h"

#include "core/support/Elements.h"
#include "runtime/bundle/Elements.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace tilewright {
namespace {

Bundle makeBundle() {
  return {.target = "sm_90",
          .kernel = "k",
          .grid = {3, 2, 1},
          .sites = {{.text = "x", .line = 4, .shape = {2, 8}}},
          .buffers = {{.name = "y",
                       .type = "fp16",
                       .bytes = {1, 2, 3, 4},
                       .expectation = {{{4, 3, 2, 1}, 0.5, 0.25}}}},
          .arguments = {{2, 0}, {7}}};
}

std::string findProblem(const std::string &file) {
  auto parsed = parseBundle(file);
  const auto *problem = std::get_if<std::string>(&parsed);
  return problem ? *problem : "";
}

TEST(BundleTest, SurvivesARoundTrip) {
  std::string file = serializeBundle(makeBundle());
  Bundle read = std::get<Bundle>(parseBundle(file));
  EXPECT_EQ(serializeBundle(read), file);
  EXPECT_EQ(read.sites[0].shape[1], 8);
  EXPECT_EQ(read.buffers[0].expectation->absoluteTolerance, 0.25);
  EXPECT_EQ(read.arguments[1].buffer, std::nullopt);
}

TEST(BundleTest, RefusesWhatIsCutShortDamagedOrNewer) {
  std::string file = serializeBundle(makeBundle());
  for (size_t length = 8; length < file.size(); ++length)
    EXPECT_EQ(findProblem(file.substr(0, length)), "it is cut short");
  Bundle stray = makeBundle();
  stray.arguments[0].buffer = 1;
  EXPECT_EQ(findProblem(serializeBundle(stray)), "it is damaged");
  file[8] = 2;
  EXPECT_EQ(findProblem(file),
            "its format is version 2, but this runner reads version 1");
}

} // namespace
} // namespace tilewright
