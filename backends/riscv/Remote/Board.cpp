#include "backends/riscv/Remote/Board.h"

#include "backends/riscv/Runner/Relay.h"
#include "core/support/MachineError.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilewright::riscv {

/// Runners go into one file that is deleted while it is still empty, and lives
/// on as descriptor 3. So nothing stays behind, however the connection ends.
/// Running the empty file finds a noexec mount, which BusyBox's `test -x`
/// misses. Korn shells pass the descriptor on only with `3<&3`.
///
/// The shell and the runner read from the same input. After a failed runner
/// the shell exits, since it would take the rest of a launch for commands.
constexpr StringLiteral kShellScript = "mark='" TW_MESSAGE_MARK R"sh('
runner=/proc/self/fd/3
say() { printf '%s\n' "$mark$*"; }
stop() { say "$@"; exit; }
open_in() {
  folder=$1/tilewright-$$
  mkdir -m 700 "$folder" || return
  true >"$folder/file" && chmod 700 "$folder/file" && exec 3<"$folder/file"
  rm -r "$folder"
  [ -e $runner ] || return
  $runner 3<&3 2>/dev/null && return
  echo "$1: programs cannot run from here (is it mounted noexec?)"
  exec 3<&-
  return 1
}
begin() { true >$runner || stop unwritable; }
add() { printf "$1" >>$runner || stop unwritable; }
run() {
  errors=$("$@" $runner 3<&3 2>&1 >&4) && say ended 0 && return
  status=$?
  printf %s "$errors"
  stop ended $status
}
exec 2>&1 3<&- 4>&1
ulimit -c 0
say hello "$(uname -m)"
[ -d /proc/self/fd ] || stop no-proc
open_in "${TMPDIR:-/tmp}" || open_in "$HOME" || stop no-folder
say ready
)sh";

/// Commands that write `program` with printf. Sent as raw bytes, some of it
/// could end up in the shell's own buffer.
static std::string buildUpload(StringRef program) {
  constexpr size_t kBytesPerCommand = 2048;
  std::string commands = "begin\n";
  for (size_t at = 0; at < program.size(); at += kBytesPerCommand) {
    commands += "add '";
    for (uint8_t byte : program.substr(at, kBytesPerCommand))
      commands += {'\\', hexdigit(byte >> 6), hexdigit((byte >> 3) & 7),
                   hexdigit(byte & 7)};
    commands += "'\n";
  }
  return commands;
}

static std::string quoteForShell(StringRef word) {
  return "'" + join(split(word, '\''), R"('\'')") + "'";
}

/// A shell gives 128 or 256 more than the number of the signal.
static bool isIllegalInstruction(StringRef status) {
  return status == "132" || status == "260";
}

Expected<Board::Message> Board::receiveMessage() {
  Expected<std::string> preceding = connection->receiveUntil(TW_MESSAGE_MARK);
  if (!preceding)
    return preceding.takeError();
  Expected<std::string> line = connection->receiveUntil("\n");
  if (!line)
    return line.takeError();
  erase_if(*line, std::not_fn(isPrint));
  auto [kind, detail] = StringRef(*line).split(' ');
  return Message{std::move(*preceding), kind.str(), detail.str()};
}

Error Board::explain(const Message &unexpected) const {
  std::string output = quoteOutput(unexpected.preceding);
  if (unexpected.kind == "no-proc")
    return makeMachineError("{0} must run Linux, with /proc mounted", name);
  if (unexpected.kind == "no-folder")
    return makeMachineError("{0} has no folder from which the runner can run; "
                            "set TMPDIR there to one{1}",
                            name, output);
  if (unexpected.kind == "unwritable")
    return makeMachineError("cannot write the runner on {0}; is its temporary "
                            "folder full?{1}",
                            name, output);
  if (unexpected.kind == "ended")
    return makeMachineError("the runner failed on {0}, with status {1}{2}",
                            name, unexpected.detail, output);
  return makeMachineError("{0} gave the unexpected answer '{1}'{2}", name,
                          unexpected.kind, output);
}

Expected<std::unique_ptr<Board>>
Board::connect(const std::string &destination) {
  auto connection = SshConnection::open(destination);
  if (!connection)
    return connection.takeError();
  auto board = std::make_unique<Board>(destination, std::move(*connection));
  if (Error error = board->connection->send(kShellScript))
    return error;
  // What login scripts print comes before this.
  Expected<Message> greeting = board->receiveMessage();
  if (!greeting)
    return greeting.takeError();
  board->connection->markLoggedIn();
  board->architecture = greeting->detail;

  Expected<Message> answer = board->receiveMessage();
  if (!answer)
    return answer.takeError();
  if (answer->kind != "ready")
    return board->explain(*answer);
  return board;
}

Error Board::startRunner(StringRef program, ArrayRef<const char *> prefix) {
  std::string commands = buildUpload(program) + "run";
  for (StringRef word : prefix)
    commands += " " + quoteForShell(word);
  if (Error error = connection->send(commands + "\n"))
    return error;

  Expected<Message> answer = receiveMessage();
  if (!answer)
    return answer.takeError();
  if (answer->kind == "started")
    return Error::success();
  if (isIllegalInstruction(answer->detail))
    return makeMachineError(
        "{0} has no vector unit that programs can use; it needs version 1.0 of "
        "the V extension, and a Linux kernel that turns it on",
        name);
  // Only asked now, because another processor may be set up to emulate RISC-V.
  if (answer->kind == "ended" && prefix.empty() && architecture != "riscv64")
    return makeMachineError("{0} is not a 64-bit RISC-V machine, but {1}", name,
                            architecture);
  return explain(*answer);
}

Error Board::awaitReply() {
  Expected<Message> answer = receiveMessage();
  if (!answer)
    return answer.takeError();
  return answer->kind == "finished" ? Error::success() : explain(*answer);
}

Error Board::awaitExit() {
  Expected<Message> answer = receiveMessage();
  if (!answer)
    return answer.takeError();
  if (answer->kind != "ended" || answer->detail != "0")
    return explain(*answer);
  // Bytes that came amid the results would have pushed as many out of them.
  if (!answer->preceding.empty())
    return makeMachineError(
        "another program on {0} printed into the results; check for one that "
        "a login script leaves running",
        name);
  return Error::success();
}

} // namespace tilewright::riscv
