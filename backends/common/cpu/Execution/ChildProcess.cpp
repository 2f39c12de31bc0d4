#include "backends/common/cpu/Execution/ChildProcess.h"

#include "core/support/Error.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace tilewright {

/// The shell's status for a program that could not be started.
constexpr int kCannotStart = 127;

static void detachFromParent(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(kCannotStart);
  rlimit noCore = {0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  // A terminal sends Ctrl-C here too, but what it means is up to the parent.
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  sigprocmask(SIG_SETMASK, &interrupt, nullptr);
}

std::vector<char *> makeArgv(std::vector<std::string> &command) {
  std::vector<char *> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string &word : command)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  return arguments;
}

void ChildProcess::kill() const {
  ::kill(id, SIGKILL);
  consumeError(wait());
}

Error ChildProcess::wait() const {
  int status = 0;
  if (sys::RetryAfterSignal(-1, waitpid, id, &status, 0) < 0)
    return makeError("cannot wait for {0}: {1}", what, sys::StrError());
  if (WIFSIGNALED(status))
    return makeError("{0} was ended by a signal: {1}", what,
                     strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == kCannotStart)
    return makeError("cannot start {0}", what);
  if (WEXITSTATUS(status) != 0)
    return makeError("{0} failed with status {1}", what, WEXITSTATUS(status));
  return Error::success();
}

Expected<ChildProcess> ChildProcess::start(std::string what,
                                           std::vector<std::string> command,
                                           ArrayRef<int> inherited,
                                           int output) {
  std::vector<char *> arguments = makeArgv(command);
  pid_t parent = getpid();
  pid_t child = fork();
  if (child < 0)
    return makeError("cannot start {0}: {1}", what, sys::StrError());
  if (child > 0)
    return ChildProcess(std::move(what), child);

  detachFromParent(parent);
  for (int descriptor : inherited)
    fcntl(descriptor, F_SETFD, 0);
  dup2(output, STDOUT_FILENO);
  execv(arguments.front(), arguments.data());
  _exit(kCannotStart);
}

} // namespace tilewright
