#include "core/compile/driver/RecordedKernel.h"
#include "core/evaluate/compare/Report.h"
#include "core/evaluate/tune/Tuner.h"
#include "core/execute/launchfile/LaunchWriter.h"
#include "core/support/InputFiles.h"
#include "tools/tilewright/Commands.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

#include <malloc.h>

using namespace llvm;

namespace tilewright {

/// The flags' axes, where one without values takes the target's. With no axes
/// and no autotune configs either, all of the target's.
static std::vector<TuningAxis>
chooseAxes(const Flags &flags, const Target &target, bool hasConfigs) {
  OptionTable options = target.getOptions().selectKernelOptions();
  std::vector<TuningAxis> axes = flags.axes;
  if (axes.empty() && !hasConfigs)
    for (const OptionInfo &option : options)
      if (!option.worthTuning.empty())
        axes.push_back({option.name.str()});
  if (axes.empty() && !hasConfigs)
    fail(makeError(
        "there is nothing to tune: the kernel has no @triton.autotune "
        "configs that can be read without running its host code, so give "
        "--vary=NAME=VALUE,VALUE"));

  for (TuningAxis &axis : axes) {
    if (!axis.values.empty())
      continue;
    if (const OptionInfo *option = options.find(axis.name))
      for (int64_t value : option->worthTuning)
        axis.values.push_back({value});
    if (axis.values.empty())
      fail(makeError("{0} has no usual values for '{1}'; give them as "
                     "--vary={1}=VALUE,VALUE",
                     target.getName(), axis.name));
  }
  return axes;
}

static std::vector<Constants> findConfigs(const Flags &flags,
                                          const TuningRequest &request) {
  std::vector<TuningConfig> configs =
      orExit(RecordedKernel::read(request.target, request.compilation))
          .source.configs;
  for (TuningConfig &config : configs) {
    // What a flag states stays as it is.
    for (const auto &constant : flags.request.specialization.constants)
      config.constants.erase(constant.first);
    for (const auto &option : flags.request.optionOverrides)
      config.options.erase(option.first);
  }
  std::vector<TuningAxis> axes =
      chooseAxes(flags, request.target, !configs.empty());
  return orExit(listConfigs(configs, axes, flags.request.kernelOptions));
}

static void showProgress(size_t finished, size_t total) {
  constexpr size_t kBarWidth = 40;
  std::string bar(kBarWidth * finished / total, '#');
  errs() << "\r[" << left_justify(bar, kBarWidth) << "] " << finished << " of "
         << total << (finished == total ? "\n" : "");
}

static void printRanking(ArrayRef<Constants> configs,
                         ArrayRef<Outcome> outcomes, ArrayRef<size_t> order,
                         raw_ostream &os) {
  constexpr std::array kKindNames = {"measured", "pruned", "wrong", "failed",
                                     "undecided"};
  constexpr unsigned kCostWidth = 14;
  const Outcome &best = outcomes[order.front()];
  if (best.kind == Outcome::Kind::Measured)
    os << "Ranked by " << getName(best.provenance) << ' ' << best.unit
       << " for the whole launch:\n";

  std::array<size_t, kKindNames.size()> counts = {};
  for (size_t index : order) {
    const Outcome &outcome = outcomes[index];
    auto kind = static_cast<size_t>(outcome.kind);
    ++counts[kind];
    bool isMeasured = outcome.kind == Outcome::Kind::Measured;
    os << right_justify(isMeasured ? formatFigure(outcome.cost)
                                   : kKindNames[kind],
                        kCostWidth)
       << "  " << describeSettings(configs[index]) << (isMeasured ? "" : ": ")
       << outcome.reason << '\n';
  }
  os << configs.size() << " configs";
  for (auto [name, count] : zip(kKindNames, counts))
    if (count > 0 || name != kKindNames.back())
      os << ", " << count << ' ' << name;
  os << '\n';
  if (best.isSampled)
    os << "No config was checked on the whole launch: one program of each "
          "ran.\n";
  else if (any_of(outcomes, std::mem_fn(&Outcome::isSampled)))
    os << "The launch is large, so one program of each config ran. Only the "
          "best was checked on the whole launch.\n";
}

static void writeWinner(LaunchFile launch, CompileRequest compilation,
                        const Constants &winner, StringRef path) {
  compilation.apply(winner);
  launch.constants = compilation.specialization.constants;
  launch.options = compilation.optionOverrides;
  orExit(writeLaunchFile(launch, path));
  if (path != "-")
    outs() << "The best is in " << path << '\n';
}

/// Each config copies the launch's buffers. Getting their pages from the system
/// anew each time would take nearly half of a search.
static void keepFreedMemory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_ARENA_MAX, 1);
#endif
}

void tuneCommand(const Flags &flags, const Target &target) {
  keepFreedMemory();
  if (std::string reason = target.getDevice().findReasonNotToRun();
      !reason.empty())
    fail(makeError("tuning for {0} times each config, but {1}",
                   target.getName(), reason));
  CommandInput input = readInput(flags);
  TuningRequest request{
      target,           *input.launch,      input.request,
      flags.runOptions, flags.isExhaustive, flags.checksSampleOnly};
  std::vector<Constants> configs = findConfigs(flags, request);
  std::string output = flags.output;
  if (output.empty())
    output = (sys::path::stem(flags.input) + ".tuned.json").str();
  orExit(checkNotAnInput(output));
  if (errs().is_displayed()) {
    request.onProgress = [&](size_t done) {
      showProgress(done, configs.size());
    };
    request.onWholeCheck = [](const Constants &config) {
      announceWholeCheck(describeSettings(config));
    };
  }

  std::vector<Outcome> outcomes = orExit(tune(request, configs));
  std::vector<size_t> order = rankOutcomes(outcomes);
  // The ranking would spoil a launch file on standard output.
  printRanking(configs, outcomes, order, output == "-" ? errs() : outs());
  Outcome::Kind best = outcomes[order.front()].kind;
  if (best == Outcome::Kind::Pruned)
    fail(makeError("no config works; --exhaustive tries the pruned ones"));
  if (best != Outcome::Kind::Measured)
    fail(makeError("no config works"));
  writeWinner(*input.launch, input.request, configs[order.front()], output);
}

} // namespace tilewright
