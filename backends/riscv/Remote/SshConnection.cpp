#include "backends/riscv/Remote/SshConnection.h"

#include "backends/common/cpu/Execution/ChildProcess.h"
#include "core/support/Cancellation.h"
#include "core/support/MachineError.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace tilewright::riscv {

/// `ssh` takes a name that starts with a dash for an option, and hands names to
/// a shell in a ProxyCommand. It would decode a `%` in a URI first.
static bool isPlainDestination(StringRef destination) {
  auto isPlain = [](char letter) {
    return isAlnum(letter) || StringRef("._-+@:/[]").contains(letter);
  };
  auto startsWithDash = [](StringRef name) {
    return name.ltrim('[').starts_with("-");
  };
  destination.consume_front("ssh://");
  return all_of(destination, isPlain) &&
         none_of(split(destination, '@'), startsWithDash);
}

/// Not a ChildProcess, which dies with its thread and ignores Ctrl-C. Threads
/// share a connection, and `ssh` must restore the terminal after a prompt.
static Expected<pid_t> startSsh(const std::string &destination, int socket,
                                int errors) {
  ErrorOr<std::string> ssh = sys::findProgramByName("ssh");
  if (!ssh)
    return makeMachineError(
        "running on a board needs ssh, which is not on PATH (on Debian and "
        "Ubuntu: apt install openssh-client)");
  // A terminal would mangle the data. The probes notice a board that is gone.
  std::vector<std::string> words = {
      *ssh, "-T", "-o", "ServerAliveInterval=15", "--", destination, "sh"};
  std::vector<char *> arguments = makeArgv(words);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  pid_t process = 0;
  int failure = posix_spawn(&process, ssh->c_str(), &actions, nullptr,
                            arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    return makeMachineError("cannot start {0}: {1}", *ssh,
                            sys::StrError(failure));
  return process;
}

Expected<std::unique_ptr<SshConnection>>
SshConnection::open(const std::string &destination) {
  if (!isPlainDestination(destination))
    return makeMachineError(
        "'{0}' is not a destination for ssh; write [USER@]HOST, "
        "ssh://[USER@]HOST[:PORT], or a name from ~/.ssh/config",
        destination);
  Expected<MemoryFile> errors = MemoryFile::create();
  if (!errors)
    return errors.takeError();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return makeMachineError("cannot connect to ssh: {0}", sys::StrError());
  scope_exit closeOtherEnd([&] { close(ends[1]); });

  auto connection =
      std::make_unique<SshConnection>(destination, std::move(*errors), ends[0]);
  connection->owner = getpid();
  if (Error error =
          startSsh(destination, ends[1], connection->errors.getDescriptor())
              .moveInto(connection->process))
    return error;
  return connection;
}

SshConnection::~SshConnection() {
  close(socket);
  if (process && owner == getpid()) {
    kill(*process, SIGTERM);
    sys::RetryAfterSignal(-1, waitpid, *process, nullptr, 0);
  }
}

bool SshConnection::isOpen() const {
  pollfd hangUp = {.fd = socket, .events = POLLRDHUP};
  return process && owner == getpid() && poll(&hangUp, 1, 0) == 0;
}

Error SshConnection::await(short event) const {
  pollfd events = {.fd = socket, .events = event};
  while (!isLaunchCancelled())
    if (poll(&events, 1, kCancellationInterval.count()) > 0)
      return Error::success();
  return makeCancellationError();
}

Error SshConnection::send(StringRef bytes) {
  while (!bytes.empty()) {
    if (Error error = await(POLLOUT))
      return error;
    ssize_t count =
        ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count > 0)
      bytes = bytes.drop_front(count);
    else if (errno != EAGAIN)
      break;
  }
  return Error::success();
}

std::string quoteOutput(StringRef output) {
  constexpr size_t kMostLines = 5;
  std::vector<std::string> lines;
  for (StringRef line : split(output, '\n')) {
    std::string text;
    copy_if(line.trim(), std::back_inserter(text), isPrint);
    if (!text.empty())
      lines.push_back("\n  " + text);
  }
  return join(ArrayRef(lines).take_back(kMostLines), "");
}

Error SshConnection::explainEnd() {
  // Any other status is that of the remote command.
  constexpr int kSshFailed = 255;
  int status = 0;
  if (std::optional<pid_t> ended = std::exchange(process, std::nullopt))
    sys::RetryAfterSignal(-1, waitpid, *ended, &status, 0);
  std::vector<uint8_t> complaints(errors.getSize());
  if (Error error = errors.read(0, complaints))
    return error;
  if (isLoggedIn)
    return makeMachineError("lost the connection to {0}{1}", destination,
                            quoteOutput(toStringRef(complaints)));
  std::string output =
      quoteOutput(received + "\n" + toStringRef(complaints).str());
  if (!WIFEXITED(status) || WEXITSTATUS(status) == kSshFailed)
    return makeMachineError("ssh cannot connect to {0}{1}", destination,
                            output);
  return makeMachineError("the login on {0} ended before it started sh; check "
                          "the account's shell and its login scripts{1}",
                          destination, output);
}

Error SshConnection::receiveMore() {
  if (Error error = await(POLLIN))
    return error;
  std::array<char, size_t{64} << 10> chunk{};
  ssize_t count =
      sys::RetryAfterSignal(-1, recv, socket, chunk.data(), chunk.size(), 0);
  if (count <= 0)
    return explainEnd();
  received.append(chunk.data(), count);
  return Error::success();
}

Error SshConnection::receive(MutableArrayRef<uint8_t> bytes) {
  while (!bytes.empty()) {
    if (received.empty())
      if (Error error = receiveMore())
        return error;
    size_t count = std::min(bytes.size(), received.size());
    std::copy_n(received.begin(), count, bytes.begin());
    received.erase(0, count);
    bytes = bytes.drop_front(count);
  }
  return Error::success();
}

Expected<std::string> SshConnection::receiveUntil(StringRef delimiter) {
  constexpr size_t kMostKept = 4096;
  while (!StringRef(received).contains(delimiter)) {
    received = StringRef(received).take_back(kMostKept).str();
    if (Error error = receiveMore())
      return error;
  }
  auto [before, after] = StringRef(received).split(delimiter);
  std::string text = before.take_back(kMostKept).str();
  received = after.str();
  return text;
}

} // namespace tilewright::riscv
