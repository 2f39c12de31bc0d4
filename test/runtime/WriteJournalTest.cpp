#include "runtime/WriteJournal.h"

#include <gmock/gmock.h>

namespace tilewright {
namespace {

constexpr size_t kBlock = WriteJournal::kBlockBytes;

struct WriteJournalTest : testing::Test {
  void write(size_t offset, size_t size, uint8_t value) {
    journal.note(offset, size);
    std::ranges::fill(std::span(buffer).subspan(offset, size), value);
  }

  std::vector<uint8_t> buffer = std::vector<uint8_t>((2 * kBlock) + 3, 1);
  WriteJournal journal{buffer};
};

TEST_F(WriteJournalTest, UndoesRepeatedWritesAcrossBlocks) {
  write(kBlock - 2, 4, 5);
  write(kBlock - 1, 8, 6);
  write(buffer.size() - 1, 1, 7);
  journal.restore();
  EXPECT_THAT(buffer, testing::Each(1));
}

TEST_F(WriteJournalTest, KeepsWhatOthersWroteBesideAWrite) {
  write(4, 1, 5);
  buffer[5] = 9;
  journal.restore();
  EXPECT_EQ(buffer[4], 1);
  EXPECT_EQ(buffer[5], 9);
}

TEST_F(WriteJournalTest, AWriteOfTheSameValueIsNoChange) {
  write(0, 16, 5);
  write(0, 16, 1);
  EXPECT_TRUE(journal.getChanges().empty());
}

TEST_F(WriteJournalTest, GoesBackToAnEarlierState) {
  write(kBlock, 2, 5);
  std::vector<uint8_t> earlier = buffer;
  WriteJournal::Changes changes = journal.getChanges();
  write(kBlock - 1, 2, 6);
  journal.restore(changes);
  EXPECT_EQ(buffer, earlier);
}

} // namespace
} // namespace tilewright
