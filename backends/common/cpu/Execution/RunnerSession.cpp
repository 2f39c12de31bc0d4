#include "backends/common/cpu/Execution/RunnerSession.h"

#include "backends/common/cpu/Execution/LaunchImage.h"
#include "core/support/Cancellation.h"
#include "core/support/LaunchError.h"
#include "runtime/Messages.h"
#include "runtime/cpu/Kernel.h"
#include "runtime/cpu/runner/Runner.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <cstring>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace llvm;

namespace tilewright {
namespace {

struct AddressTakenError : ErrorInfo<AddressTakenError, StringError> {
  AddressTakenError()
      : ErrorInfo("the runner cannot keep the buffers' addresses, as it uses "
                  "some itself; turn on Linux's randomization of addresses",
                  inconvertibleErrorCode()) {}

  // NOLINTNEXTLINE(readability-identifier-naming): LLVM's name.
  static inline char ID;
};

} // namespace

Error retryWhileAddressIsTaken(function_ref<Error()> run) {
  constexpr int kMostTries = 5;
  for (int tries = 1;; ++tries) {
    Error error = run();
    if (!error.isA<AddressTakenError>() || tries == kMostTries)
      return error;
    consumeError(std::move(error));
  }
}

Error RunnerCommand::addFile(StringRef content) {
  Expected<MemoryFile> file = MemoryFile::create();
  if (!file)
    return file.takeError();
  words.push_back(file->getPath());
  files.push_back(std::move(*file));
  return files.back().write(0, arrayRefFromStringRef(content));
}

Expected<std::unique_ptr<RunnerSession>>
RunnerSession::start(RunnerCommand command) {
  Expected<MemoryFile> image = MemoryFile::create();
  if (!image)
    return image.takeError();
  Expected<MemoryFile> log = MemoryFile::create();
  if (!log)
    return log.takeError();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return makeError("cannot connect to the runner: {0}", sys::StrError());
  scope_exit closeRunnersEnd([&] { close(ends[1]); });

  for (const MemoryFile &file : command.files)
    command.inherited.push_back(file.getDescriptor());
  append_values(command.inherited, image->getDescriptor(), log->getDescriptor(),
                ends[1]);
  append_values(command.words, std::to_string(image->getDescriptor()),
                std::to_string(ends[1]));
  auto session = std::make_unique<RunnerSession>(std::move(*image),
                                                 std::move(*log), ends[0]);
  session->owner = getpid();
  if (Error error = ChildProcess::start("the runner", std::move(command.words),
                                        command.inherited, STDERR_FILENO)
                        .moveInto(session->process))
    return error;
  return session;
}

RunnerSession::~RunnerSession() {
  if (process && owner == getpid()) {
    shutdown(socket, SHUT_RDWR);
    consumeError(process->wait());
  }
  close(socket);
}

bool RunnerSession::isUsable() const {
  // An idle runner says nothing, so any event means that it has ended.
  pollfd events = {.fd = socket, .events = POLLIN};
  return process && owner == getpid() && poll(&events, 1, 0) == 0;
}

Error RunnerSession::runImage() {
  char token = 0;
  // If the runner has ended, the wait below says so.
  send(socket, &token, 1, MSG_NOSIGNAL);
  pollfd answer = {.fd = socket, .events = POLLIN};
  while (poll(&answer, 1, kCancellationInterval.count()) <= 0) {
    if (isLaunchCancelled()) {
      std::exchange(process, std::nullopt)->kill();
      return makeCancellationError();
    }
  }
  if (sys::RetryAfterSignal(-1, recv, socket, &token, 1, 0) == 1)
    return Error::success();
  return std::exchange(process, std::nullopt)->wait();
}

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
    return image.explainFault(static_cast<int64_t>(record.values[1]),
                              record.values[2]);
  if (signal == SIGILL)
    return makeError(
        "the kernel uses an instruction that this machine or emulator lacks; "
        "check --cpu and --features");
  return makeError("the kernel was stopped by a signal: {0}",
                   strsignal(signal));
}

Error replayRunnerLog(ArrayRef<uint8_t> log, const LaunchImage &image,
                      const Printer &print) {
  for (StringRef rest = toStringRef(log); rest.size() >= sizeof(TwRecord);) {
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
    case TwRecordAddressTaken:
      return make_error<AddressTakenError>();
    case TwRecordSuccess:
      return Error::success();
    default:
      return makeError("cannot launch the kernel: {0}", text);
    }
  }
  return makeError("the runner ended before the launch did");
}

Error RunnerSession::run(const Launch &launch, unsigned threads) {
  if (Error error = toError(checkCpuGrid(launch)))
    return error;
  LaunchImage image(launch, imageFile);
  if (Error error = logFile.reset(0))
    return error;
  if (Error error = image.write(threads, logFile.getDescriptor()))
    return error;
  if (Error error = runImage())
    return error;
  std::vector<uint8_t> log(logFile.getSize());
  if (Error error = logFile.read(0, log))
    return error;
  if (Error error = replayRunnerLog(log, image, launch.print))
    return error;
  if (Error error = image.readBack())
    return error;
  // An idle runner should not hold on to the buffers' memory.
  return imageFile.reset(0);
}

} // namespace tilewright
