#include "runtime/gpu/MessageLog.h"

#include "runtime/Messages.h"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace tilewright {

constexpr uint32_t kRecordsForPrints = 1 << 20;
/// One for each lane of the largest program.
constexpr uint32_t kRecordsForAssertions = 1024;

size_t getMessageLogBytes(std::span<const MessageSite> sites) {
  uint32_t capacity = std::ranges::all_of(sites, &MessageSite::isAssertion)
                          ? kRecordsForAssertions
                          : kRecordsForPrints;
  return sizeof(MessageLogHeader) + (capacity * sizeof(MessageRecord));
}

void clearMessageLog(std::span<uint8_t> log) {
  std::ranges::fill(log, 0);
  uint32_t capacity =
      (log.size() - sizeof(MessageLogHeader)) / sizeof(MessageRecord);
  std::memcpy(log.data() + offsetof(MessageLogHeader, capacity), &capacity,
              sizeof capacity);
}

static std::vector<MessageRecord> sortRecords(std::span<const uint8_t> bytes,
                                              size_t count) {
  std::vector<MessageRecord> records(
      std::min(count, bytes.size() / sizeof(MessageRecord)));
  std::ranges::copy(bytes.first(records.size() * sizeof(MessageRecord)),
                    reinterpret_cast<uint8_t *>(records.data()));
  std::ranges::sort(records, {}, [](const MessageRecord &record) {
    auto [x, y, z] = record.program;
    return std::tuple(z, y, x, record.sequence, record.element);
  });
  return records;
}

/// The element's coordinates, and then its value.
static std::vector<uint64_t> getPrintedValues(const MessageSite &site,
                                              const MessageRecord &record) {
  std::vector<uint64_t> values(site.shape.size() + 1, record.bits);
  uint64_t rest = record.element;
  for (size_t dim = site.shape.size(); dim-- > 0;) {
    uint64_t extent = std::max<int64_t>(site.shape[dim], 1);
    values[dim] = rest % extent;
    rest /= extent;
  }
  return values;
}

MaybeFailure replayMessageLog(std::span<const uint8_t> log,
                              std::span<const MessageSite> sites,
                              const Printer &print) {
  MessageLogHeader header{};
  std::memcpy(&header, log.data(), sizeof header);
  std::vector<MessageRecord> records =
      sortRecords(log.subspan(sizeof header), header.count);
  for (const MessageRecord &record : records) {
    // A trap can stop a lane between taking its place and filling it.
    if (record.siteNumber == 0)
      continue;
    if (record.siteNumber > sites.size())
      return LaunchFailure{"the kernel damaged its message log"};
    const MessageSite &site = sites[record.siteNumber - 1];
    TwProgram program{};
    std::ranges::copy(record.program, std::begin(program.id));
    if (site.isAssertion)
      return LaunchFailure{formatAssertion(program, site.text), site.file,
                           site.line, site.column};
    print(formatPrint(program, site.text, getPrintedValues(site, record)));
  }
  if (header.count > records.size())
    print(std::to_string(header.count - records.size()) +
          " more lines did not fit in the message log\n");
  return std::nullopt;
}

} // namespace tilewright
