#pragma once

#include "backends/riscv/Remote/SshConnection.h"

namespace tilewright::riscv {

/// A shell on a board, which runs one program after another on the connection's
/// input and output. After any error, it is of no further use.
class Board {
public:
  static llvm::Expected<std::unique_ptr<Board>>
  connect(const std::string &destination);

  Board(std::string name, std::unique_ptr<SshConnection> connection)
      : name(std::move(name)), connection(std::move(connection)) {}

  SshConnection &getConnection() { return *connection; }
  /// What `uname -m` says there.
  const std::string &getArchitecture() const { return architecture; }

  /// Sends a runner, runs it as the last argument of `prefix`, and waits for
  /// its message "started".
  llvm::Error startRunner(llvm::StringRef program,
                          llvm::ArrayRef<const char *> prefix);

  /// Waits for the runner's message "finished".
  llvm::Error awaitReply();

  /// Fails unless the runner exits with success, and nothing else comes first.
  llvm::Error awaitExit();

private:
  struct Message {
    /// What the board printed before it.
    std::string preceding;
    std::string kind;
    std::string detail;
  };

  llvm::Expected<Message> receiveMessage();
  llvm::Error explain(const Message &unexpected) const;

  std::string name;
  std::unique_ptr<SshConnection> connection;
  std::string architecture;
};

} // namespace tilewright::riscv
