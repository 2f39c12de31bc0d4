#include "backends/common/cpu/Execution/RunnerLog.h"

#include "core/support/LaunchError.h"
#include "runtime/Messages.h"
#include "runtime/cpu/runner/Runner.h"

#include "llvm/ADT/StringExtras.h"

#include <csignal>
#include <cstring>

using namespace llvm;

namespace tilewright {

static Error explainAssertion(const TwRecord &record, StringRef text) {
  auto [message, file] = text.split('\0');
  return toError(LaunchFailure{formatAssertion(record.program, message),
                               file.str(),
                               static_cast<int64_t>(record.values[0]),
                               static_cast<int64_t>(record.values[1])});
}

static Error explainFault(const TwRecord &record, const LaunchImage &image) {
  auto signal = static_cast<int>(record.values[0]);
  if (signal == SIGSEGV)
    return image.explainAccess(static_cast<int64_t>(record.values[1]),
                               "touched");
  if (signal == SIGILL)
    return makeError(
        "the kernel uses an instruction that this machine or emulator lacks; "
        "check --cpu and --features");
  return makeError("the kernel was stopped by a signal: {0}",
                   strsignal(signal));
}

Error replayRunnerLog(const MemoryFile &log, const LaunchImage &image,
                      const Printer &print) {
  std::vector<uint8_t> bytes(log.getSize());
  if (Error error = log.read(0, bytes))
    return error;
  for (StringRef rest = toStringRef(bytes); rest.size() >= sizeof(TwRecord);) {
    TwRecord record;
    std::memcpy(&record, rest.data(), sizeof record);
    StringRef text = rest.substr(sizeof record, record.textBytes);
    rest = rest.drop_front(sizeof record + text.size());
    switch (record.kind) {
    case TwRecordPrint:
      print(formatPrint(record.program, text.str(),
                        ArrayRef(record.values).take_front(record.valueCount)));
      break;
    case TwRecordAssertion:
      return explainAssertion(record, text);
    case TwRecordFault:
      return explainFault(record, image);
    case TwRecordSuccess:
      return Error::success();
    default:
      return makeError("cannot launch the kernel: {0}", text);
    }
  }
  return makeError("the runner ended before the launch did");
}

} // namespace tilewright
