#pragma once

#include "backends/common/cpu/Execution/MemoryFile.h"

#include <optional>
#include <sys/types.h>

namespace tilewright::riscv {

/// The standard input and output of `sh` on another machine, through the user's
/// own `ssh`. A cancelled launch ends any wait.
class SshConnection {
public:
  static llvm::Expected<std::unique_ptr<SshConnection>>
  open(const std::string &destination);

  SshConnection(std::string destination, MemoryFile errors, int socket)
      : destination(std::move(destination)), errors(std::move(errors)),
        socket(socket) {}
  ~SshConnection();

  /// False once `ssh` has ended, and in a forked copy of this process.
  bool isOpen() const;

  /// A closed connection is no error here, as the other side's last words may
  /// tell why it closed. The next call that receives will fail.
  llvm::Error send(llvm::StringRef bytes);

  llvm::Error receive(llvm::MutableArrayRef<uint8_t> bytes);

  /// Returns the last few kilobytes that came before `delimiter`.
  llvm::Expected<std::string> receiveUntil(llvm::StringRef delimiter);

  /// From now on, the end of `ssh` is a lost connection, not a failed login.
  void markLoggedIn() { isLoggedIn = true; }

private:
  llvm::Error await(short event) const;
  /// Appends to `received`.
  llvm::Error receiveMore();
  llvm::Error explainEnd();

  std::string destination;
  /// The standard error of `ssh`.
  MemoryFile errors;
  int socket;
  std::optional<pid_t> process;
  pid_t owner = 0;
  bool isLoggedIn = false;
  /// What has arrived, and has not been asked for yet.
  std::string received;
};

/// The last few lines of a program's output, to follow a message. Control
/// characters are dropped, since they come from another machine.
std::string quoteOutput(llvm::StringRef output);

} // namespace tilewright::riscv
