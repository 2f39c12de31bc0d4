#pragma once

#include "backends/common/cpu/Execution/ChildProcess.h"
#include "backends/common/cpu/Execution/NativeRun.h"

#include <optional>

namespace tilewright {

/// How to start a runner. Its last two arguments are added to `words`.
struct RunnerCommand {
  /// Adds the path of a file with that content.
  llvm::Error addFile(llvm::StringRef content);

  std::vector<std::string> words;
  std::vector<MemoryFile> files;
  /// File descriptors that it needs besides those of `files`.
  std::vector<int> inherited;
};

/// A runner for one kernel, which stays up between launches. It is a new
/// program and not a fork, so an address of the caller's leads nowhere in it.
class RunnerSession {
public:
  static llvm::Expected<std::unique_ptr<RunnerSession>>
  start(RunnerCommand command);

  RunnerSession(RunnerFiles files, int socket)
      : files(std::move(files)), socket(socket) {}
  RunnerSession(const RunnerSession &) = delete;
  RunnerSession &operator=(const RunnerSession &) = delete;
  ~RunnerSession();

  /// False after a fault, and in a forked copy of the process that started it.
  bool isUsable() const;

  llvm::Error run(KernelCall &call, const RunOptions &options);

private:
  llvm::Error runImage();

  RunnerFiles files;
  int socket;
  std::optional<ChildProcess> process;
  pid_t owner = 0;
};

/// Runs `call` in the session that last ran `object` on `machine`, since
/// starting one takes far longer than a small launch. If there is none,
/// `getCommand` starts one.
llvm::Error
runInSession(llvm::StringRef object, llvm::StringRef machine, KernelCall &call,
             const RunOptions &options,
             llvm::function_ref<llvm::Expected<RunnerCommand>()> getCommand);

} // namespace tilewright
