#include "core/evaluate/compare/Comparison.h"

#include "core/compile/driver/IRInput.h"
#include "core/compile/driver/RecordedKernel.h"
#include "core/evaluate/compare/Listing.h"
#include "core/execute/launchfile/LaunchData.h"

using namespace llvm;

namespace tilewright {

/// Enough to show edge tiles, and how programs share a cache.
constexpr uint32_t kProgramsInSample = 16;

static void addCompileTimes(ArrayRef<StageTime> times, Profile &profile) {
  std::vector<Figure> figures = {{"compile time, ms", 0, Provenance::Timed}};
  for (const StageTime &time : times) {
    figures.front().value += 1000 * time.seconds;
    figures.push_back({"compile time of " + time.name + ", ms",
                       1000 * time.seconds, Provenance::Timed});
  }
  append_range(profile.figures, figures);
}

static void addLaunchCost(Column &column) {
  if (const std::optional<LaunchCost> &cost = column.profile.cost)
    column.profile.figures.insert(column.profile.figures.begin(),
                                  {"whole launch, " + cost->unit,
                                   cost->estimate(column.programs),
                                   cost->provenance});
}

static FailureOr<CompiledKernel> compileColumn(const LaunchFile &launch,
                                               const ColumnRequest &request,
                                               SourceKernel source,
                                               Column &column) {
  if (request.binary)
    return CompiledKernel{.artifact = Binary{*request.binary}};
  CompileRequest compilation = request.compilation;
  compilation.wantsRemarks = true;
  if (request.wantsListings)
    compilation.afterStage = [&](const Stage &stage, const Compilation &state) {
      column.listings.push_back(
          makeListing(stage.name, state.artifact, launch.source));
      return Error::success();
    };
  return compile(*request.target, compilation, std::move(source));
}

static Error fillColumn(const LaunchFile &launch, const ColumnRequest &request,
                        ReferenceStore &references, Column &column) {
  Expected<RecordedKernel> read =
      RecordedKernel::read(*request.target, request.compilation);
  if (!read)
    return read.takeError();
  SourceKernel &source = read->source;
  const DiagnosticRecorder &diagnostics = *read->diagnostics;
  FailureOr<MLIRModule> ttir = buildTritonIR(*request.target, source);
  if (failed(ttir))
    return diagnostics.takeError();
  Expected<KernelCall> call = loadCall(launch, getKernel(**ttir).getName(),
                                       source.parameters, source.constants);
  if (!call)
    return call.takeError();
  column.programs = countPrograms(call->grid);

  // Someone else's binary cannot be told a grid other than the one it runs on.
  bool asksForGrid = pinGridSize(**ttir, call->grid);
  Allowance allowance = getTargetAllowance(source.options);
  // Its options are unknown, and upstream's `exp` always flushes.
  if (request.binary)
    allowance.flushesDenormals = true;
  Expected<const Reference &> reference = references.get(
      **ttir, *call, allowance,
      asksForGrid && request.binary ? std::nullopt
                                    : std::optional(kProgramsInSample));
  if (!reference)
    return reference.takeError();
  SourceKernel measured = source.clone();
  if (reference->isSampled())
    pinGridSize(*measured.module, call->grid);

  FailureOr<CompiledKernel> kernel =
      compileColumn(launch, request, std::move(measured), column);
  if (failed(kernel))
    return diagnostics.takeError();
  for (const auto &[location, text] : diagnostics.getRemarks())
    column.findings.push_back({getSourcePosition(location), text});

  // The interpreter goes first, since it explains a fault best.
  const Reference *whole = nullptr;
  if (reference->isSampled() && !request.checksSampleOnly &&
      request.target->getDevice().findReasonNotToRun().empty()) {
    if (request.onWholeCheck)
      request.onWholeCheck();
    Expected<const Reference &> found =
        references.get(**ttir, *call, allowance, std::nullopt);
    if (!found)
      return found.takeError();
    whole = &*found;
  }

  TrialSetup setup{request.target->getDevice(), launch, *call,
                   request.runOptions};
  if (Error error =
          runTrial(setup, kernel->artifact, *reference).moveInto<Trial>(column))
    return error;
  addLaunchCost(column);
  if (!request.binary)
    addCompileTimes(kernel->times, column.profile);
  if (!whole || column.judgement.verdict != Verdict::NotChecked)
    return Error::success();

  // The verdict is on the code that `compile` gives, with no grid built in.
  if (asksForGrid)
    kernel = compile(*request.target, request.compilation, std::move(source));
  if (failed(kernel))
    return diagnostics.takeError();
  return checkExecutable(setup, kernel->artifact, *whole)
      .moveInto(column.judgement);
}

Column measureColumn(const LaunchFile &launch, const ColumnRequest &request,
                     ReferenceStore &references) {
  Column column{Trial(), request.title};
  if (Error error = fillColumn(launch, request, references, column))
    column.judgement = {Verdict::Failed, toString(std::move(error))};
  return column;
}

} // namespace tilewright
