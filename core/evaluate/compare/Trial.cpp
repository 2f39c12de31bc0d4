#include "core/evaluate/compare/Trial.h"

#include "core/evaluate/compare/Difference.h"
#include "core/execute/launchfile/LaunchData.h"

using namespace llvm;

namespace tilewright {
namespace {

/// What says whether a buffer's content is right.
enum class Authority : uint8_t { Interpreter, ExpectFile, None };

} // namespace

static std::vector<Authority> getAuthorities(const LaunchFile &launch,
                                             const KernelCall &call) {
  std::vector<Authority> authorities(call.buffers.size(),
                                     Authority::Interpreter);
  for (auto [source, argument] : zip_equal(launch.arguments, call.arguments)) {
    if (source.isScratch)
      authorities[argument.buffer] = Authority::None;
    if (source.expectation)
      authorities[argument.buffer] = Authority::ExpectFile;
  }
  return authorities;
}

/// Keeps the first problem, unless a later one proves the results wrong.
static void keepWorse(Judgement &worst, Judgement next) {
  if (worst.verdict == Verdict::Right ||
      (worst.verdict != Verdict::Wrong && next.verdict == Verdict::Wrong))
    worst = std::move(next);
}

/// Undecided if wrong code would give the reference's results too.
static Judgement checkEvidence(ArrayRef<Authority> authorities,
                               const Reference &reference) {
  bool hasResults = is_contained(authorities, Authority::ExpectFile);
  for (auto [buffer, authority] : enumerate(authorities)) {
    if (authority != Authority::Interpreter)
      continue;
    hasResults |= reference.bounds.buffers[buffer].isWritten();
    if (hasNoFiniteResult(reference, buffer))
      return {Verdict::Undecided,
              formatv("on this data every result in '{0}' is NaN or infinite, "
                      "which proves nothing; give the launch other data",
                      reference.result.buffers[buffer].name)};
  }
  if (hasResults)
    return {};
  return {Verdict::Undecided, "on this data the kernel writes no result"};
}

static Judgement askForExpectFile(const Buffer &buffer) {
  return {Verdict::Undecided,
          formatv("the interpreter cannot run inline assembly, so it takes an "
                  "'expect' file to judge '{0}'",
                  buffer.name)};
}

static Judgement judgeBuffer(const TrialSetup &setup, const KernelCall &result,
                             const Reference &reference, unsigned buffer) {
  if (reference.hasResults)
    return compareWithRun(setup.call, result, reference, buffer);
  if (result.buffers[buffer].bytes != setup.call.buffers[buffer].bytes)
    return askForExpectFile(result.buffers[buffer]);
  return {};
}

static Judgement judgeRun(const TrialSetup &setup, const KernelCall &result,
                          const Reference &reference) {
  std::vector<Authority> authorities = getAuthorities(setup.launch, setup.call);
  Judgement worst;
  for (auto [buffer, authority] : enumerate(authorities)) {
    if (authority == Authority::None)
      continue;
    Judgement found = judgeBuffer(setup, result, reference, buffer);
    if (found.verdict == Verdict::Wrong || authority == Authority::Interpreter)
      keepWorse(worst, std::move(found));
  }
  if (worst.verdict == Verdict::Wrong)
    return worst;
  if (reference.isSampled())
    return {Verdict::NotChecked, "only a sample of the programs was checked"};

  auto expected = loadExpectedResults(setup.launch, result);
  if (!expected)
    return {Verdict::Wrong, toString(expected.takeError())};
  if (MaybeFailure failure = checkResults(result, *expected))
    return {Verdict::Wrong, setup.launch.path + ": " + failure->text};
  keepWorse(worst, checkEvidence(authorities, reference));
  return worst;
}

/// The data on which to run the reference's programs.
static KernelCall prepareRun(const TrialSetup &setup,
                             const Reference &reference) {
  KernelCall call = poisonOutputs(setup.call, reference);
  call.grid = reference.result.grid;
  return call;
}

Expected<Trial> runTrial(const TrialSetup &setup, const Artifact &executable,
                         const Reference &reference) {
  Trial trial;
  auto profile = [&](KernelCall &call) {
    trial.programsRun = countPrograms(call.grid);
    return setup.device
        .profile(makeExecutable(executable, call), makeLaunch(call),
                 setup.options)
        .moveInto(trial.profile);
  };
  KernelCall call = prepareRun(setup, reference);
  if (Error error = profile(call))
    return error;
  if (std::string reason = setup.device.findReasonNotToRun(); !reason.empty())
    return Trial{.profile = trial.profile,
                 .judgement = {Verdict::NotRun, reason}};
  trial.judgement = judgeRun(setup, call, reference);

  const std::optional<LaunchCost> &cost = trial.profile.cost;
  if (reference.isSampled() && cost && cost->provenance == Provenance::Timed) {
    call = setup.call;
    if (Error error = profile(call))
      return error;
  }
  return trial;
}

Expected<Judgement> checkExecutable(const TrialSetup &setup,
                                    const Artifact &executable,
                                    const Reference &reference) {
  KernelCall call = prepareRun(setup, reference);
  Expected<RunReport> report = setup.device.run(
      makeExecutable(executable, call), makeLaunch(call), setup.options);
  if (!report)
    return report.takeError();
  return judgeRun(setup, call, reference);
}

Judgement checkSameResults(const LaunchFile &launch, const KernelCall &input,
                           const Reference &other, const Reference &original) {
  std::vector<Authority> authorities = getAuthorities(launch, input);
  Judgement worst;
  for (auto [buffer, authority] : enumerate(authorities)) {
    if (authority != Authority::Interpreter)
      continue;
    Judgement found;
    if (other.hasResults && original.hasResults)
      found = compareWithReference(input, other, original, buffer);
    else if (other.bounds.buffers[buffer].isWritten() ||
             original.bounds.buffers[buffer].isWritten())
      found = askForExpectFile(input.buffers[buffer]);
    // Beside buffers that have an `expect` file, this one may be no result.
    if (found.verdict != Verdict::Right &&
        is_contained(authorities, Authority::ExpectFile))
      found.problem +=
          formatv(R"(; if '{0}' is working memory, mark it "scratch": true)",
                  input.buffers[buffer].name);
    keepWorse(worst, std::move(found));
  }
  if (worst.verdict == Verdict::Wrong)
    worst.problem = "it changes the results: " + worst.problem;
  return worst;
}

} // namespace tilewright
