// Tries configs of one launch on one target. docs/guides/tune.md is the manual.
#pragma once

#include "core/compile/driver/Compiler.h"
#include "core/evaluate/tune/Outcome.h"
#include "core/execute/Device.h"
#include "core/execute/launchfile/LaunchFile.h"

namespace tilewright {

struct TuningRequest {
  const Target &target;
  const LaunchFile &launch;
  /// The launch as it stands. Its cache, if any, also keeps the outcomes.
  CompileRequest compilation;
  RunOptions runOptions;
  /// Whether to try even the configs that the target expects nothing of.
  bool isExhaustive = false;
  /// Whether the best config of a large launch goes unchecked, to save time.
  bool checksSampleOnly = false;
  /// Called before a config of a large launch runs whole.
  std::function<void(const Constants &)> onWholeCheck;
  /// Called with the number of finished configs, by one thread at a time.
  std::function<void(size_t)> onProgress;
};

/// Tries the configs in parallel, and gives one outcome for each. It fails only
/// if the launch as it stands does, since that says which results are right.
llvm::Expected<std::vector<Outcome>> tune(const TuningRequest &request,
                                          llvm::ArrayRef<Constants> configs);

} // namespace tilewright
