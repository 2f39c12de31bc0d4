#include "runtime/AddressIndex.h"

#include <gtest/gtest.h>

namespace tilewright {
namespace {

struct AddressIndexTest : testing::Test {
  std::array<uint8_t, 16> bytes = {};
  std::array<BufferRef, 4> buffers = {{{.bytes = bytes, .address = 1000},
                                       {.bytes = bytes, .address = 1016},
                                       {.address = 1032},
                                       {.bytes = bytes, .address = 2000}}};
  AddressIndex index{buffers};
};

TEST_F(AddressIndexTest, FindsTheBufferOfEachByte) {
  EXPECT_EQ(index.find(999), std::nullopt);
  EXPECT_EQ(index.find(1015), 0U);
  EXPECT_EQ(index.find(1016), 1U);
  EXPECT_EQ(index.find(1032), std::nullopt);
  EXPECT_EQ(index.find(2000), 3U);
}

TEST_F(AddressIndexTest, BlamesOnlyABufferThatIsNear) {
  EXPECT_EQ(index.findNearest(1040), 1U);
  EXPECT_EQ(index.findNearest(1990), 3U);
  EXPECT_EQ(index.findNearest(1 << 20), std::nullopt);
}

} // namespace
} // namespace tilewright
