#include "dialects/ttg/IR/Swizzle.h"

#include "test/dialects/ttg/IR/RandomLayouts.h"

#include <gtest/gtest.h>

#include <set>

namespace tilewright::ttg {
namespace {

/// How many cycles a phase of an access takes: 1 if it has no conflict.
unsigned countBankConflicts(const LinearLayout &registers,
                            const LinearLayout &shared, unsigned bitWidth,
                            unsigned lineBytes = kDefaultLineBytes) {
  constexpr unsigned kBankBits = 32;
  unsigned accessBits =
      getSharedVectorLength(registers.locateIn(shared), bitWidth) * bitWidth;
  unsigned phaseLanes = lineBytes * 8 / std::max(accessBits, kBankBits);
  LinearLayout offsets = registers.locateIn(shared);

  // By linearity every bank that is used at all is used as often as bank 0.
  unsigned numBanks = lineBytes * 8 / kBankBits;
  std::set<uint32_t> wordsInBank;
  for (uint32_t lane = 0;
       lane < std::min(phaseLanes, offsets.getSize(Input::Lane)); ++lane) {
    uint32_t word = offsets.apply(Input::Lane, lane) * bitWidth / kBankBits;
    if (word % numBanks == 0)
      wordsInBank.insert(word);
  }
  return wordsInBank.size();
}

/// Eight lanes write a row of 64, and 32 lanes read a column of vectors.
LinearLayout makeRowWriter() {
  return LayoutBuilder({64, 64})
      .distribute(Input::Register, 1, 8)
      .distribute(Input::Lane, 1, 8)
      .distribute(Input::Lane, 0, 8)
      .distributeRest(Input::Register, 0)
      .build();
}

LinearLayout makeColumnReader() {
  return LayoutBuilder({64, 64})
      .distribute(Input::Register, 1, 8)
      .distribute(Input::Lane, 0, 32)
      .distribute(Input::Lane, 1, 2)
      .distributeRest(Input::Register, 1)
      .distributeRest(Input::Register, 0)
      .build();
}

TEST(Swizzle, RemovesTheConflictsOfRowMajorOrder) {
  LinearLayout rowMajor = LayoutBuilder({64, 64})
                              .distributeRest(Input::Offset, 1)
                              .distributeRest(Input::Offset, 0)
                              .build();
  EXPECT_EQ(countBankConflicts(makeColumnReader(), rowMajor, 16), 8U);

  LinearLayout shared =
      chooseSharedLayout(makeRowWriter(), makeColumnReader(), 16);
  for (const LinearLayout &side : {makeRowWriter(), makeColumnReader()}) {
    EXPECT_EQ(getSharedVectorLength(side.locateIn(shared), 16), 8U);
    EXPECT_EQ(countBankConflicts(side, shared, 16), 1U);
  }
}

TEST(Swizzle, IsOneToOneAndServesTheReaderForAnyPair) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 500; ++trial) {
    unsigned bitWidth = 8U << (random() % 4);
    unsigned lineBytes = 128U << (random() % 2);
    LinearLayout writer = makeRandomLayout({64, 64}, random);
    LinearLayout reader = makeRandomLayout({64, 64}, random);
    LinearLayout shared =
        chooseSharedLayout(writer, reader, bitWidth, lineBytes, lineBytes);
    ASSERT_EQ(shared.getSize(Input::Offset), shared.getNumElements());
    ASSERT_TRUE(shared.isSurjective());

    unsigned length = getSharedVectorLength(reader.locateIn(shared), bitWidth);
    ASSERT_EQ(length, std::min(128 / bitWidth, reader.getNumRegisters()));
    ASSERT_EQ(countBankConflicts(reader, shared, bitWidth, lineBytes), 1U);
    if (getSharedVectorLength(writer.locateIn(shared), bitWidth) == length)
      ASSERT_EQ(countBankConflicts(writer, shared, bitWidth, lineBytes), 1U);
  }
}

} // namespace
} // namespace tilewright::ttg
