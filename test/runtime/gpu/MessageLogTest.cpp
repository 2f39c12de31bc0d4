#include "runtime/gpu/MessageLog.h"

#include <gmock/gmock.h>

#include <cstring>

namespace tilewright {
namespace {

using testing::ElementsAre;
using testing::EndsWith;

const std::vector<MessageSite> kSites = {
    {.text = "value %d"},
    {.isAssertion = true, .text = "too large", .file = "k.py", .line = 7}};

struct Replay {
  std::vector<std::string> lines;
  std::optional<LaunchFailure> failure;
};

/// Replays a log with room for `records`, to which lanes tried to write
/// `count`.
Replay replay(const std::vector<MessageRecord> &records, uint32_t count) {
  size_t bytes = records.size() * sizeof(MessageRecord);
  std::vector<uint8_t> log(sizeof(MessageLogHeader) + bytes);
  std::memcpy(log.data(), &count, sizeof count);
  std::memcpy(log.data() + sizeof(MessageLogHeader), records.data(), bytes);
  Replay result;
  result.failure = replayMessageLog(log, kSites, [&](std::string_view line) {
    result.lines.emplace_back(line.substr(0, line.find('\n')));
  });
  return result;
}

TEST(MessageLogTest, OrdersByProgramThenSequenceThenElement) {
  Replay result = replay({{1, 0, 0, {0, 1, 0}, 4},
                          {1, 1, 0, {1, 0, 0}, 3},
                          {1, 0, 5, {1, 0, 0}, 2},
                          {1, 0, 4, {1, 0, 0}, 1}},
                         4);
  EXPECT_THAT(result.lines,
              ElementsAre(EndsWith("value 1"), EndsWith("value 2"),
                          EndsWith("value 3"), EndsWith("value 4")));
  EXPECT_FALSE(result.failure);
}

TEST(MessageLogTest, CountsWhatDidNotFit) {
  EXPECT_THAT(replay({{1}, {1}}, 7).lines,
              ElementsAre(EndsWith("value 0"), EndsWith("value 0"),
                          "5 more lines did not fit in the message log"));
}

TEST(MessageLogTest, StopsAtAnAssertionAndIgnoresUnfinishedRecords) {
  Replay result =
      replay({{}, {2, UINT32_MAX, 0, {3, 0, 0}}, {1, 0, 0, {4, 0, 0}}}, 3);
  EXPECT_THAT(result.lines, ElementsAre());
  ASSERT_TRUE(result.failure);
  EXPECT_EQ(result.failure->text,
            "assertion failed in program (3, 0, 0): too large");
  EXPECT_EQ(result.failure->line, 7);
}

} // namespace
} // namespace tilewright
