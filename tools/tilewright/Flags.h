// The command line, parsed into plain data. LLVM's own option objects cannot
// keep it, because linking with lld resets them.
#pragma once

#include "core/compile/driver/Compiler.h"
#include "core/evaluate/tune/Space.h"
#include "core/execute/Device.h"

namespace tilewright {

enum class Command : uint8_t {
  Compile,
  Run,
  RunBundle,
  Compare,
  Tune,
  Targets
};

enum class ReportFormat : uint8_t { Text, Json, Html };

struct Flags {
  Command command = Command::Targets;
  std::string input;
  /// Only `compare` may have several.
  std::vector<const Target *> targets;

  /// What to compile, but for the source. Its `kernelOptions` are those that a
  /// launch file, --variant and --vary may name.
  CompileRequest request;
  /// The kernel's name in what is written, if not its own.
  std::string symbol;
  std::optional<Cache> cache;

  // What to show of a compilation.
  std::string output;
  std::string headerFile;
  std::string bundleFile;
  std::string dumpDir;
  std::vector<std::string> printedPasses;
  bool printsEveryPass = false;
  bool showPipelines = false;
  bool showLocations = false;
  bool showTiming = false;
  bool verifyDiagnostics = false;

  // How to run.
  RunOptions runOptions;
  std::string outDir;
  std::string countsFile;
  std::string binaryFile;
  bool showStatistics = false;

  // What to compare.
  bool checksSampleOnly = false;
  bool wantsUpstream = false;
  std::vector<Constants> variants;
  ReportFormat format = ReportFormat::Text;
  std::string baselineFile;
  double thresholdPercent = 5;

  // What to tune.
  std::vector<TuningAxis> axes;
  bool isExhaustive = false;
};

/// Adds the backends of --load-backend to `registry`. Ends the tool for bad
/// usage, and after --help and --version.
Flags parseFlags(int argc, char **argv, TargetRegistry &registry);

} // namespace tilewright
