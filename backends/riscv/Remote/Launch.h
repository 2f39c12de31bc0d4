// A guarded launch on a board. The image and the log are those of a launch on
// this machine, and travel as backends/riscv/Runner/Relay.h describes.
#pragma once

#include "core/support/Options.h"
#include "runtime/Launch.h"

namespace tilewright::riscv {

enum class Timing : uint8_t { OneLaunch, BestOfSeveral };

struct RemoteRun {
  /// To follow "ran on".
  std::string machine;
  /// By the board's clock, without the transfers.
  double microseconds = 0;
};

/// Runs `launch` on the board that the option `remote` names. `program` is the
/// kernel, linked with the runner. All launches of this process on one board
/// take turns on one connection.
llvm::Expected<RemoteRun> launchRemotely(llvm::StringRef program,
                                         const Launch &launch,
                                         const OptionValues &options,
                                         Timing timing);

} // namespace tilewright::riscv
