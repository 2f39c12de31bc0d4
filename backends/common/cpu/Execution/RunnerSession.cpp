#include "backends/common/cpu/Execution/RunnerSession.h"

#include "core/support/Cancellation.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"

#include <list>
#include <mutex>
#include <poll.h>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace tilewright {
namespace {

class IdleSessions {
public:
  /// The object, the kernel, the machine, and the thread, which its runner dies
  /// with.
  using Key =
      std::tuple<std::string, std::string, std::string, std::thread::id>;

  std::unique_ptr<RunnerSession> take(const Key &key) {
    std::scoped_lock lock(mutex);
    sessions.remove_if(
        [](const Entry &entry) { return !entry.second->isUsable(); });
    auto found = std::ranges::find(sessions, key, &Entry::first);
    if (found == sessions.end())
      return nullptr;
    std::unique_ptr<RunnerSession> session = std::move(found->second);
    sessions.erase(found);
    return session;
  }

  void put(Key key, std::unique_ptr<RunnerSession> session) {
    constexpr size_t kMaxIdle = 16;
    std::scoped_lock lock(mutex);
    sessions.emplace_front(std::move(key), std::move(session));
    if (sessions.size() > kMaxIdle)
      sessions.pop_back();
  }

private:
  using Entry = std::pair<Key, std::unique_ptr<RunnerSession>>;

  std::mutex mutex;
  std::list<Entry> sessions;
};

} // namespace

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
  Expected<RunnerFiles> files = RunnerFiles::create();
  if (!files)
    return files.takeError();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return makeError("cannot connect to the runner: {0}", sys::StrError());
  scope_exit closeRunnersEnd([&] { close(ends[1]); });

  int image = files->image.getDescriptor();
  for (const MemoryFile &file : command.files)
    command.inherited.push_back(file.getDescriptor());
  append_values(command.inherited, image, files->log.getDescriptor(), ends[1]);
  append_values(command.words, std::to_string(image), std::to_string(ends[1]));
  auto session = std::make_unique<RunnerSession>(std::move(*files), ends[0]);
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

Error RunnerSession::run(KernelCall &call, const RunOptions &options) {
  return runNatively(call, options, files, [&] { return runImage(); });
}

Error runInSession(StringRef object, StringRef machine, KernelCall &call,
                   const RunOptions &options,
                   function_ref<Expected<RunnerCommand>()> getCommand) {
  static IdleSessions idle;
  IdleSessions::Key key = {object.str(), call.kernel, machine.str(),
                           std::this_thread::get_id()};
  std::unique_ptr<RunnerSession> session = idle.take(key);
  if (!session) {
    Expected<RunnerCommand> command = getCommand();
    if (!command)
      return command.takeError();
    if (Error error =
            RunnerSession::start(std::move(*command)).moveInto(session))
      return error;
  }
  if (Error error = session->run(call, options))
    return error;
  idle.put(std::move(key), std::move(session));
  return Error::success();
}

} // namespace tilewright
