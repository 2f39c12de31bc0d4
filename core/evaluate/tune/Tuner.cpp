// A config must pass two checks. Its code must agree with the interpreter,
// which catches the compiler's mistakes. And its results must be the launch's
// own, which catches constants that the kernel was not written for. Where only
// a sample runs for the ranking, the best config then takes both checks on the
// whole launch.

#include "core/evaluate/tune/Tuner.h"

#include "core/compile/Cache.h"
#include "core/compile/driver/IRInput.h"
#include "core/compile/driver/RecordedKernel.h"
#include "core/evaluate/compare/Trial.h"
#include "core/evaluate/tune/MachineWatch.h"
#include "core/evaluate/tune/Space.h"
#include "core/execute/launchfile/LaunchData.h"
#include "core/support/Files.h"

#include "llvm/Support/ThreadPool.h"

#include <future>
#include <mutex>
#include <shared_mutex>

using namespace llvm;

namespace tilewright {
namespace {

/// A config whose source has been read.
struct Candidate : RecordedKernel {
  CompileRequest request;
  /// These two are made only when the cache lacks the outcome.
  MLIRModule ttir;
  KernelCall call;

  Error buildIR(const Target &target) {
    FailureOr<MLIRModule> built = buildTritonIR(target, source);
    if (failed(built))
      return diagnostics->takeError();
    ttir = std::move(*built);
    return Error::success();
  }
};

class Tuner {
public:
  explicit Tuner(const TuningRequest &request) : request(request) {}

  /// Reads the launch as it stands.
  Error prepare();
  /// Configs that share their constants should share `references`.
  Outcome tryConfig(const Constants &settings, ReferenceStore &references);
  /// The two checks of the whole launch, for a config that was sampled.
  Outcome confirmConstants(const Constants &settings);
  Outcome confirmCode(const Constants &settings);

  /// Why the launch as it stands cannot be run, if that turned out so.
  Error getLaunchError() const;

private:
  using Work = function_ref<Expected<Outcome>(Candidate &)>;
  /// Does `work` on the config, unless the cache has its outcome.
  Outcome recall(StringRef kind, const Constants &settings, Work work);
  /// Readies the config and does `work` on it, unless the target prunes it.
  Expected<Outcome> attempt(Candidate &candidate, Work work);
  Error hashLaunch();
  Expected<Candidate> read(const Constants &settings) const;
  Expected<const KernelCall &> getData();
  Expected<Artifact> compileCandidate(Candidate &candidate) const;
  Expected<Outcome> measure(Candidate &candidate, ReferenceStore &references);
  Expected<Trial> compileAndRun(Candidate &candidate,
                                const Reference &reference);
  Expected<Outcome> checkConstants(const Candidate &candidate,
                                   ReferenceStore &references);

  const TuningRequest &request;
  /// The launch as it stands, which says which results are right.
  Candidate original;
  std::string launchHash;
  std::string originalComputation;

  /// Each of these takes long, so it waits until a config needs it.
  Memo<KernelCall> data;
  Memo<Reference> originalResult;

  /// The best configs often differ only in their options.
  ReferenceStore wholeReferences;

  /// A timed run has the machine to itself; everything else shares it.
  std::shared_mutex machine;
  std::atomic<bool> mayBeTimed = true;
  /// Ends the search, as a winner among the earlier configs would mislead.
  MachineWatch machineWatch;
};

} // namespace

/// One program is enough to rank by, and the sample is most of a config's time.
constexpr uint32_t kProgramsInTuningSample = 1;

static Outcome makeOutcome(const Judgement &judgement) {
  switch (judgement.verdict) {
  case Verdict::Wrong:
    return {Outcome::Kind::Wrong, judgement.problem};
  case Verdict::Undecided:
    return {Outcome::Kind::Undecided, judgement.problem};
  default:
    return {.kind = Outcome::Kind::Measured,
            .isSampled = judgement.verdict != Verdict::Right};
  }
}

Error Tuner::hashLaunch() {
  CacheKey key = getCacheKey("launch", request.target, original.source);
  // The launch file covers the scalars, the generated data and the grid.
  for (const std::string &path : request.launch.getInputFiles()) {
    // Its IR stands for the source, so an edit elsewhere in the file is free.
    if (path == request.launch.source)
      continue;
    Expected<std::unique_ptr<MemoryBuffer>> file = readFile(path, UINT64_MAX);
    if (!file)
      return file.takeError();
    key.add((*file)->getBuffer());
  }
  key.add(describeSettings(original.source.constants));
  key.add(request.target.getOptions()
              .select(OptionPhase::Run)
              .print(request.runOptions.values));
  launchHash = key.str();
  return Error::success();
}

Error Tuner::prepare() {
  if (Error error = read({}).moveInto(original))
    return error;
  if (Error error = original.buildIR(request.target))
    return error;
  Expected<Grid> grid = request.launch.evaluateGrid(original.source.constants);
  if (!grid)
    return grid.takeError();
  originalComputation = describeComputation(*original.ttir, *grid);
  return request.compilation.cache ? hashLaunch() : Error::success();
}

Expected<Candidate> Tuner::read(const Constants &settings) const {
  CompileRequest compilation = request.compilation;
  compilation.apply(settings);
  Expected<RecordedKernel> kernel =
      RecordedKernel::read(request.target, compilation);
  if (!kernel)
    return kernel.takeError();
  return Candidate{std::move(*kernel), std::move(compilation)};
}

Expected<const KernelCall &> Tuner::getData() {
  return data.get([&] {
    return loadCall(request.launch, getKernel(*original.ttir).getName(),
                    original.source.parameters, original.source.constants);
  });
}

Expected<Artifact> Tuner::compileCandidate(Candidate &candidate) const {
  FailureOr<CompiledKernel> kernel =
      compile(request.target, candidate.request, candidate.source.clone());
  if (failed(kernel))
    return candidate.diagnostics->takeError();
  return std::move(kernel->artifact);
}

Expected<Trial> Tuner::compileAndRun(Candidate &candidate,
                                     const Reference &reference) {
  std::shared_lock sharing(machine);
  if (reference.isSampled())
    pinGridSize(*candidate.source.module, candidate.call.grid);
  Expected<Artifact> code = compileCandidate(candidate);
  if (!code)
    return code.takeError();

  std::unique_lock alone(machine, std::defer_lock);
  if (mayBeTimed) {
    sharing.unlock();
    alone.lock();
  }
  Expected<Trial> trial = machineWatch.run([&] {
    return runTrial({request.target.getDevice(), request.launch, candidate.call,
                     request.runOptions},
                    *code, reference);
  });
  if (!trial)
    return trial;
  if (!trial->profile.cost)
    return makeError("{0} neither times nor models kernels",
                     request.target.getName());
  mayBeTimed = trial->profile.cost->provenance == Provenance::Timed;
  return trial;
}

/// Both sides come from the interpreter, so the tolerance holds only its
/// rounding, and none of the freedom that a target has.
Expected<Outcome> Tuner::checkConstants(const Candidate &candidate,
                                        ReferenceStore &references) {
  const KernelCall &call = candidate.call;
  if (describeComputation(*candidate.ttir, call.grid) == originalComputation)
    return makeOutcome(Judgement());
  auto beside = std::async(std::launch::async, [&] {
    return originalResult.get([&] {
      return makeReference(*original.ttir, cantFail(getData()), Allowance(),
                           std::nullopt);
    });
  });
  Expected<const Reference &> got =
      references.get(*candidate.ttir, call, Allowance(), std::nullopt);
  Expected<const Reference &> want = beside.get();
  if (Error error = joinErrors(want.takeError(), got.takeError()))
    return error;
  return makeOutcome(checkSameResults(request.launch, call, *got, *want));
}

Expected<Outcome> Tuner::measure(Candidate &candidate,
                                 ReferenceStore &references) {
  std::shared_lock sharing(machine);
  Expected<const Reference &> reference = references.get(
      *candidate.ttir, candidate.call,
      getTargetAllowance(candidate.source.options), kProgramsInTuningSample);
  if (!reference)
    return reference.takeError();
  sharing.unlock();

  Expected<Trial> trial = compileAndRun(candidate, *reference);
  if (!trial)
    return trial.takeError();
  sharing.lock();
  Outcome outcome = makeOutcome(trial->judgement);
  if (trial->judgement.verdict == Verdict::Right)
    if (Error error = checkConstants(candidate, references).moveInto(outcome))
      return error;
  if (outcome.kind != Outcome::Kind::Measured)
    return outcome;
  const LaunchCost &cost = *trial->profile.cost;
  outcome.cost = cost.estimate(countPrograms(candidate.call.grid));
  outcome.unit = cost.unit;
  outcome.provenance = cost.provenance;
  return outcome;
}

Expected<Outcome> Tuner::attempt(Candidate &candidate, Work work) {
  if (Error error = machineWatch.check())
    return error;
  std::shared_lock sharing(machine);
  if (Error error = candidate.buildIR(request.target))
    return error;
  if (!request.isExhaustive)
    if (std::string reason = request.target.findReasonToPrune(
            *candidate.ttir, candidate.source.options);
        !reason.empty())
      return Outcome{Outcome::Kind::Pruned, reason};

  if (Error error = getData().moveInto(candidate.call))
    return error;
  if (Error error = request.launch.evaluateGrid(candidate.source.constants)
                        .moveInto(candidate.call.grid))
    return error;
  sharing.unlock();
  return work(candidate);
}

Outcome Tuner::recall(StringRef kind, const Constants &settings, Work work) {
  auto describeFailure = [](Error error) {
    return Outcome{Outcome::Kind::Failed, toString(std::move(error))};
  };
  std::shared_lock sharing(machine);
  Expected<Candidate> candidate = read(settings);
  if (!candidate)
    return describeFailure(candidate.takeError());

  const Cache *cache = request.compilation.cache;
  // A constant that leaves the IR alone may still change the grid.
  CacheKey key = getCacheKey(kind, request.target, candidate->source);
  key.add(launchHash)
      .add(describeConstants(settings, request.compilation.kernelOptions));
  key.add(request.isExhaustive);
  if (std::optional<std::string> entry =
          cache ? cache->load(key) : std::nullopt)
    if (std::optional<Outcome> outcome = Outcome::deserialize(*entry))
      return *outcome;

  sharing.unlock();
  Expected<Outcome> outcome = attempt(*candidate, work);
  sharing.lock();
  // A failure is not kept: it may come from the machine, not from the config.
  if (!outcome)
    return describeFailure(outcome.takeError());
  if (cache)
    cache->store(key, outcome->serialize());
  return *outcome;
}

Outcome Tuner::tryConfig(const Constants &settings,
                         ReferenceStore &references) {
  return recall("tuning outcome", settings, [&](Candidate &candidate) {
    return measure(candidate, references);
  });
}

Outcome Tuner::confirmConstants(const Constants &settings) {
  return recall("whole launch's constants", settings,
                [&](Candidate &candidate) {
                  ReferenceStore references;
                  return checkConstants(candidate, references);
                });
}

Outcome Tuner::confirmCode(const Constants &settings) {
  auto check = [&](Candidate &candidate) -> Expected<Outcome> {
    const KernelCall &call = candidate.call;
    Expected<const Reference &> reference = wholeReferences.get(
        *candidate.ttir, call, getTargetAllowance(candidate.source.options),
        std::nullopt);
    if (!reference)
      return reference.takeError();
    Expected<Artifact> code = compileCandidate(candidate);
    if (!code)
      return code.takeError();
    Expected<Judgement> judgement = machineWatch.run([&] {
      return checkExecutable({request.target.getDevice(), request.launch, call,
                              request.runOptions},
                             *code, *reference);
    });
    if (!judgement)
      return judgement.takeError();
    return makeOutcome(*judgement);
  };
  return recall("whole launch's code", settings, check);
}

/// Goes down the ranking until a config is right on the whole launch.
static void confirmWinner(Tuner &tuner, const TuningRequest &request,
                          ArrayRef<Constants> configs,
                          MutableArrayRef<Outcome> outcomes) {
  const OptionTable &options = request.compilation.kernelOptions;
  while (true) {
    size_t best = rankOutcomes(outcomes).front();
    if (outcomes[best].kind != Outcome::Kind::Measured ||
        !outcomes[best].isSampled)
      return;
    if (request.onWholeCheck)
      request.onWholeCheck(configs[best]);
    Outcome verdict = tuner.confirmConstants(configs[best]);
    if (verdict.kind != Outcome::Kind::Measured) {
      std::string constants = describeConstants(configs[best], options);
      for (auto [config, outcome] : zip(configs, outcomes))
        if (outcome.kind == Outcome::Kind::Measured &&
            describeConstants(config, options) == constants)
          outcome = verdict;
      continue;
    }
    verdict = tuner.confirmCode(configs[best]);
    if (verdict.kind == Outcome::Kind::Measured)
      outcomes[best].isSampled = false;
    else
      outcomes[best] = verdict;
  }
}

Error Tuner::getLaunchError() const {
  for (const std::optional<std::string> &failure :
       {data.failure, originalResult.failure})
    if (failure)
      return makeError("the launch must work as it stands: {0}", *failure);
  return machineWatch.check();
}

Expected<std::vector<Outcome>> tune(const TuningRequest &request,
                                    ArrayRef<Constants> configs) {
  Tuner tuner(request);
  if (Error error = tuner.prepare())
    return error;

  const OptionTable &options = request.compilation.kernelOptions;
  std::vector<Outcome> outcomes(configs.size());
  std::mutex progressMutex;
  size_t finished = 0;
  DefaultThreadPool pool;
  // Made by the first config to need them, and freed with the last.
  std::shared_ptr<ReferenceStore> shared;
  for (size_t index = 0; index < configs.size(); ++index) {
    if (index == 0 || describeConstants(configs[index], options) !=
                          describeConstants(configs[index - 1], options))
      shared = std::make_shared<ReferenceStore>();
    pool.async([&, index, own = shared]() mutable {
      outcomes[index] = tuner.tryConfig(configs[index], *own);
      own.reset();
      std::scoped_lock lock(progressMutex);
      if (request.onProgress)
        request.onProgress(++finished);
    });
  }
  pool.wait();
  if (!request.checksSampleOnly)
    confirmWinner(tuner, request, configs, outcomes);
  if (Error error = tuner.getLaunchError())
    return error;
  return outcomes;
}

} // namespace tilewright
