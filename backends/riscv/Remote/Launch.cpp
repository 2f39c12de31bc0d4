#include "backends/riscv/Remote/Launch.h"

#include "backends/common/cpu/Execution/LaunchImage.h"
#include "backends/common/cpu/Execution/RunnerSession.h"
#include "backends/riscv/Options.h"
#include "backends/riscv/Remote/Board.h"
#include "backends/riscv/Runner/Relay.h"
#include "core/support/LaunchError.h"
#include "runtime/cpu/Kernel.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

#include <mutex>

using namespace llvm;

namespace tilewright::riscv {
namespace {

/// One launch's exchange with the relay.
struct Exchange {
  Error run(Board &board);
  Error sendImage(SshConnection &connection) const;
  Error receiveResults(SshConnection &connection);
  std::string describeMachine(const OptionValues &options) const;

  StringRef program;
  ArrayRef<const char *> prefix;
  const MemoryFile &imageFile;
  std::vector<AddressRange> content;
  Timing timing;

  std::string architecture;
  TwRelayGreeting greeting = {};
  TwRelayReply reply = {};
  std::vector<uint8_t> log;
};

/// The connection to a destination, if there is one.
struct BoardSlot {
  std::mutex turn;
  std::unique_ptr<Board> board;
};

} // namespace

template <typename Record>
static Error sendRecord(SshConnection &connection, const Record &record) {
  auto bytes = std::bit_cast<std::array<char, sizeof record>>(record);
  return connection.send({bytes.data(), bytes.size()});
}

template <typename Record>
static Error receiveRecord(SshConnection &connection, Record &record) {
  std::array<uint8_t, sizeof record> bytes{};
  Error error = connection.receive(bytes);
  record = std::bit_cast<Record>(bytes);
  return error;
}

Error Exchange::sendImage(SshConnection &connection) const {
  TwRelayRequest request = {.imageBytes = imageFile.getSize(),
                            .rangeCount = content.size(),
                            .isRepeated =
                                timing == Timing::BestOfSeveral ? 1U : 0U};
  for (AddressRange range : content)
    request.contentBytes += range.size();
  if (Error error = sendRecord(connection, request))
    return error;
  for (AddressRange range : content)
    if (Error error =
            sendRecord(connection, TwRelayRange{range.start(), range.size()}))
      return error;
  for (AddressRange range : content) {
    std::vector<uint8_t> bytes(range.size());
    if (Error error = imageFile.read(range.start(), bytes))
      return error;
    if (Error error = connection.send(toStringRef(bytes)))
      return error;
  }
  return Error::success();
}

Error Exchange::receiveResults(SshConnection &connection) {
  if (Error error = receiveRecord(connection, reply))
    return error;
  log.resize(reply.logBytes);
  if (Error error = connection.receive(log))
    return error;
  for (AddressRange range : content) {
    std::vector<uint8_t> bytes(range.size());
    if (Error error = connection.receive(bytes))
      return error;
    if (Error error = imageFile.write(range.start(), bytes))
      return error;
  }
  return Error::success();
}

Error Exchange::run(Board &board) {
  architecture = board.getArchitecture();
  if (Error error = board.startRunner(program, prefix))
    return error;
  if (Error error = receiveRecord(board.getConnection(), greeting))
    return error;
  if (Error error = sendImage(board.getConnection()))
    return error;
  if (Error error = board.awaitReply())
    return error;
  if (Error error = receiveResults(board.getConnection()))
    return error;
  return board.awaitExit();
}

/// The architecture and the prefix show if an emulator stood in for a board.
std::string Exchange::describeMachine(const OptionValues &options) const {
  unsigned threads = options.get(kThreads);
  if (threads == 0)
    threads = greeting.coreCount;
  std::string text = formatv("{0} ({1}, VLEN {2}, {3} pinned {4})",
                             options.get(kRemote), architecture, greeting.vlen,
                             threads, threads == 1 ? "thread" : "threads");
  if (!prefix.empty())
    text += " under " + options.get(kRemotePrefix);
  return text;
}

/// Slots are never destroyed. `ssh` ends when this process closes its input.
static BoardSlot &getBoardSlot(const std::string &destination) {
  static std::mutex mutex;
  static auto *const slots = new std::map<std::string, BoardSlot>;
  std::scoped_lock lock(mutex);
  return (*slots)[destination];
}

static Error runOnBoard(const std::string &destination, Exchange &exchange) {
  BoardSlot &slot = getBoardSlot(destination);
  std::scoped_lock lock(slot.turn);
  std::unique_ptr<Board> board = std::move(slot.board);
  if (!board || !board->getConnection().isOpen())
    if (Error error = Board::connect(destination).moveInto(board))
      return error;
  // Dropping the connection ends whatever still runs on the board.
  if (Error error = exchange.run(*board))
    return error;
  slot.board = std::move(board);
  return Error::success();
}

static Error checkRemoteLaunch(const Launch &launch) {
  // A board's address space is usually far smaller than this machine's.
  if (!launch.buffers.empty() && launch.buffers.front().address)
    return makeError("buffers cannot keep their addresses on a board, so a "
                     "kernel there cannot follow pointers that are in memory");
  return toError(checkCpuGrid(launch));
}

Expected<RemoteRun> launchRemotely(StringRef program, const Launch &launch,
                                   const OptionValues &options, Timing timing) {
  if (Error error = checkRemoteLaunch(launch))
    return error;
  Expected<MemoryFile> imageFile = MemoryFile::create();
  if (!imageFile)
    return imageFile.takeError();
  LaunchImage image(launch, *imageFile);
  // The relay makes the log, and fills in its descriptor.
  if (Error error = image.write(options.get(kThreads), /*logFile=*/-1))
    return error;

  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> prefix;
  cl::TokenizeGNUCommandLine(options.get(kRemotePrefix), saver, prefix);
  Exchange exchange{program, prefix, *imageFile, image.listContent(), timing};
  if (Error error = runOnBoard(options.get(kRemote), exchange))
    return error;

  if (exchange.reply.signal != 0)
    return makeError("the runner on {0} was ended by a signal: {1}",
                     options.get(kRemote),
                     strsignal(static_cast<int>(exchange.reply.signal)));
  if (Error error = replayRunnerLog(exchange.log, image, launch.print))
    return error;
  if (Error error = image.readBack())
    return error;
  return RemoteRun{exchange.describeMachine(options),
                   static_cast<double>(exchange.reply.nanoseconds) / 1000};
}

} // namespace tilewright::riscv
