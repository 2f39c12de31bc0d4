// The command line, parsed into plain data. LLVM's own option objects cannot
// keep it, because linking with lld resets them.
#pragma once

#include "core/compile/Cache.h"
#include "core/compile/Target.h"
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

  // What to compile. These win over a launch file.
  std::string kernel;
  std::optional<std::vector<Parameter>> signature;
  Constants constants;
  std::vector<std::string> includeDirs;
  CompileOptions baseOptions;
  Constants optionOverrides;
  /// The options that a launch file, --variant and --vary may name.
  OptionTable kernelOptions;
  std::optional<Cache> cache;

  // What to show of a compilation.
  std::string output;
  std::string headerFile;
  std::string bundleFile;
  std::string emit;
  std::string dumpDir;
  std::vector<std::string> printedPasses;
  bool printsEveryPass = false;
  bool showPipelines = false;
  bool showLocations = false;
  bool showRemarks = false;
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
  std::vector<Constants> variants;
  ReportFormat format = ReportFormat::Text;
  std::string baselineFile;
  double thresholdPercent = 0;

  // What to tune.
  std::vector<TuningAxis> axes;
  bool isExhaustive = false;
};

/// Adds the backends of --load-backend to `registry`. Prints a message and
/// returns nothing for bad usage. Exits after --help and --version.
std::optional<Flags> parseFlags(int argc, char **argv,
                                TargetRegistry &registry);

} // namespace tilewright
