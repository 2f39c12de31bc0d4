#include "backends/common/cpu/Execution/NativeRun.h"

#include "backends/common/cpu/Execution/LaunchImage.h"
#include "backends/common/cpu/Options.h"
#include "runtime/Runtime.h"
#include "runtime/runner/Runner.h"

#include <csignal>
#include <cstring>

using namespace llvm;

namespace tilewright {

std::string formatDevicePrint(const TwProgram &program, const char *format,
                              ArrayRef<uint64_t> values) {
  auto formatInto = [&](char *buffer, size_t size) {
    return twFormatPrint(buffer, size, &program, format, values.data(),
                         static_cast<int32_t>(values.size()));
  };
  std::string line(formatInto(nullptr, 0), '\0');
  formatInto(line.data(), line.size() + 1);
  return line;
}

Error makeAssertionError(const TwProgram &program, StringRef message,
                         SourcePosition position) {
  return makeErrorAt(std::move(position),
                     "assertion failed in program ({0}, {1}, {2}): {3}",
                     program.id[0], program.id[1], program.id[2], message);
}

static Error explainAssertion(const TwRecord &record, StringRef text) {
  auto [message, file] = text.split('\0');
  return makeAssertionError(record.program, message,
                            {file.str(),
                             static_cast<unsigned>(record.values[0]),
                             static_cast<unsigned>(record.values[1])});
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

/// Prints what the kernel printed, and returns how the launch ended.
static Error replayLog(const MemoryFile &log, const LaunchImage &image,
                       raw_ostream &output) {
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
      output << formatDevicePrint(
                    record.program, text.str().c_str(),
                    ArrayRef(record.values).take_front(record.valueCount))
             << '\n';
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

std::string getKernelSymbol(StringRef kernel) {
  return (TW_KERNEL_SYMBOL_PREFIX + kernel).str();
}

Expected<RunnerFiles> RunnerFiles::create() {
  Expected<MemoryFile> image = MemoryFile::create();
  if (!image)
    return image.takeError();
  Expected<MemoryFile> log = MemoryFile::create();
  if (!log)
    return log.takeError();
  return RunnerFiles{std::move(*image), std::move(*log)};
}

Error runNatively(KernelCall &call, const RunOptions &options,
                  const RunnerFiles &files, function_ref<Error()> runImage) {
  LaunchImage image(call);
  if (Error error =
          joinErrors(files.image.reset(image.getSize()), files.log.reset(0)))
    return error;
  if (Error error = image.write(files.image, options.values.get(kThreads),
                                files.log.getDescriptor()))
    return error;
  if (Error error = runImage())
    return error;
  if (Error error = replayLog(files.log, image, *options.output))
    return error;
  if (Error error = image.readBack(files.image))
    return error;
  // An idle runner should not hold on to the buffers' memory.
  return files.image.reset(0);
}

} // namespace tilewright
