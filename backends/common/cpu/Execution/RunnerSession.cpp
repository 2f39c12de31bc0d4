#include "backends/common/cpu/Execution/RunnerSession.h"

#include "backends/common/cpu/Execution/RunnerLog.h"
#include "core/support/Cancellation.h"
#include "core/support/LaunchError.h"
#include "runtime/cpu/Kernel.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace llvm;

namespace tilewright {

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

Error RunnerSession::run(const Launch &launch, unsigned threads) {
  if (Error error = toError(checkCpuGrid(launch)))
    return error;
  LaunchImage image(launch);
  if (Error error =
          joinErrors(imageFile.reset(image.getSize()), logFile.reset(0)))
    return error;
  if (Error error = image.write(imageFile, threads, logFile.getDescriptor()))
    return error;
  if (Error error = runImage())
    return error;
  if (Error error = replayRunnerLog(logFile, image, launch.print))
    return error;
  if (Error error = image.readBack(imageFile))
    return error;
  // An idle runner should not hold on to the buffers' memory.
  return imageFile.reset(0);
}

} // namespace tilewright
