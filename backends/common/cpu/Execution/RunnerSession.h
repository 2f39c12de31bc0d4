#pragma once

#include "backends/common/cpu/Execution/ChildProcess.h"
#include "backends/common/cpu/Execution/MemoryFile.h"
#include "runtime/Launch.h"

#include <optional>

namespace tilewright {

class LaunchImage;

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
/// program and not a fork, so an address of the caller's leads nowhere in it
/// unless a buffer asks to keep it.
class RunnerSession {
public:
  static llvm::Expected<std::unique_ptr<RunnerSession>>
  start(RunnerCommand command);

  RunnerSession(MemoryFile imageFile, MemoryFile logFile, int socket)
      : imageFile(std::move(imageFile)), logFile(std::move(logFile)),
        socket(socket) {}
  ~RunnerSession();

  /// False after a fault, and in a forked copy of the process that started it.
  bool isUsable() const;

  /// Runs on copies of the buffers, which it updates if the launch succeeds.
  llvm::Error run(const Launch &launch, unsigned threads);

private:
  llvm::Error runImage();

  /// The two files that the runner shares with its parent.
  MemoryFile imageFile;
  MemoryFile logFile;
  int socket;
  std::optional<ChildProcess> process;
  pid_t owner = 0;
};

/// Prints what the kernel printed, and returns how the launch ended.
llvm::Error replayRunnerLog(llvm::ArrayRef<uint8_t> log,
                            const LaunchImage &image, const Printer &print);

/// Calls `run` again while it fails because its runner uses an address that a
/// buffer must keep. Each new runner lies elsewhere, so that is a rare chance.
llvm::Error retryWhileAddressIsTaken(llvm::function_ref<llvm::Error()> run);

} // namespace tilewright
