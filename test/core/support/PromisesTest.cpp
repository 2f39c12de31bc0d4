#include "core/support/Promises.h"

#include <gtest/gtest.h>

namespace tilewright {
namespace {

bool keepsPromises(const Parameter &parameter, uint64_t slot,
                   uint64_t bufferBytes = 0) {
  return !llvm::errorToBool(checkPromises(parameter, slot, bufferBytes));
}

TEST(PromisesTest, DivisibilityFollowsTheSignOfTheType) {
  constexpr uint32_t kMinusSix = -6;
  EXPECT_TRUE(keepsPromises({"", {ScalarType::I32}, 3}, kMinusSix));
  EXPECT_FALSE(keepsPromises({"", {ScalarType::U32}, 3}, kMinusSix));
  EXPECT_TRUE(keepsPromises({"", {ScalarType::Fp32}, 16}, 1));
  EXPECT_FALSE(keepsPromises({"", {ScalarType::Fp32, true}, 16}, 8));
}

TEST(PromisesTest, APointerRangeBoundsTheBuffer) {
  Parameter parameter{.type = {ScalarType::I8, true}, .pointerRange = 32};
  EXPECT_TRUE(keepsPromises(parameter, 0, INT32_MAX));
  EXPECT_FALSE(keepsPromises(parameter, 0, uint64_t{1} << 31));
}

} // namespace
} // namespace tilewright
