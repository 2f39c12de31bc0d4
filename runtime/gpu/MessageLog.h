// How a GPU kernel prints and reports failed assertions, with no help from a
// device runtime. It appends records to a buffer that the host passes and
// afterwards reads. Its binary describes the *sites* that records refer to.
//
//   MessageLogHeader | MessageRecord | MessageRecord | ...

#pragma once

#include "runtime/Launch.h"

namespace tilewright {

/// An assertion, a print without operands, or one operand of a print.
struct MessageSite {
  bool isAssertion = false;
  /// The assertion's message, or the format from tt::getPrintFormat.
  std::string text;
  std::string file;
  int64_t line = 0;
  int64_t column = 0;
  /// The shape of the printed operand.
  std::vector<int64_t> shape;
};

struct alignas(16) MessageLogHeader {
  /// The records that lanes have asked for, which may be more than fit.
  uint32_t count;
  uint32_t capacity;
};

struct MessageRecord {
  /// Counted from 1.
  uint32_t siteNumber;
  /// How many sites the program had executed before.
  uint32_t sequence;
  /// The row-major index of the element.
  uint32_t element;
  std::array<uint32_t, 3> program;
  /// The element, as tt::getPrintedAs says.
  uint64_t bits;
};

/// The size of a log with room for what a kernel with these sites may say.
size_t getMessageLogBytes(std::span<const MessageSite> sites);

/// Makes `log` an empty log.
void clearMessageLog(std::span<uint8_t> log);

/// Prints the log as if one program had run after another, up to its first
/// failed assertion, which it returns.
MaybeFailure replayMessageLog(std::span<const uint8_t> log,
                              std::span<const MessageSite> sites,
                              const Printer &print);

} // namespace tilewright
