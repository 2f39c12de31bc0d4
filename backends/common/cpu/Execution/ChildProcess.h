#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <sys/types.h>
#include <utility>

namespace tilewright {

/// A process that dumps no core, and dies with the thread that started it.
/// `what` names it in messages.
class ChildProcess {
public:
  /// Runs the program at the path `command[0]`, with this process's environment
  /// and the file descriptors in `inherited`. Its standard output is `output`.
  static llvm::Expected<ChildProcess> start(std::string what,
                                            std::vector<std::string> command,
                                            llvm::ArrayRef<int> inherited,
                                            int output);

  /// Fails unless it exits with status 0. Call this or `kill`, once.
  llvm::Error wait() const;
  void kill() const;

private:
  ChildProcess(std::string what, pid_t id) : what(std::move(what)), id(id) {}

  std::string what;
  pid_t id;
};

/// Pointers into `command`, and then null, as `execv` takes them.
std::vector<char *> makeArgv(std::vector<std::string> &command);

} // namespace tilewright
