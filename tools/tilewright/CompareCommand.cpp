#include "core/evaluate/compare/Report.h"
#include "core/evaluate/tune/Space.h"
#include "core/support/Files.h"
#include "core/support/InputFiles.h"
#include "tools/tilewright/Commands.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace tilewright {

/// For a column that is compiled here. What the flags say about a kernel's run
/// is meant for the one in --binary.
static RunOptions getOwnRunOptions(const Flags &flags, const Target &target) {
  RunOptions options = flags.runOptions;
  options.warnOfBrokenRule = nullptr;
  for (const OptionInfo &option : target.getOptions())
    if (option.subject == OptionSubject::Kernel)
      options.values.reset(option);
  return options;
}

static Expected<std::vector<ColumnRequest>>
planColumns(const Flags &flags, ArrayRef<const Target *> targets,
            const CompileRequest &compilation) {
  std::vector<Constants> variants = flags.variants;
  variants.resize(std::max<size_t>(variants.size(), 1));
  std::vector<ColumnRequest> columns;
  for (const Target *target : targets) {
    for (const Constants &settings : variants) {
      std::string title = target->getName().str();
      if (!settings.empty())
        title += " " + describeSettings(settings);
      columns.push_back(
          {title, target, compilation, getOwnRunOptions(flags, *target)});
      columns.back().compilation.apply(settings);
      columns.back().wantsListings = flags.format == ReportFormat::Html;
    }
  }
  if (flags.binaryFile.empty())
    return columns;

  Expected<std::string> binary = readBinaryFile(flags.binaryFile);
  if (!binary)
    return binary.takeError();
  columns.push_back({sys::path::filename(flags.binaryFile).str(),
                     targets.front(), compilation, flags.runOptions,
                     std::move(*binary)});
  return columns;
}

static Error writeReport(const Comparison &comparison, const Flags &flags) {
  return writeFile(flags.output.empty() ? "-" : flags.output,
                   [&](raw_ostream &os) {
                     switch (flags.format) {
                     case ReportFormat::Text:
                       return writeTextReport(comparison, os);
                     case ReportFormat::Json:
                       return writeJsonReport(comparison, os);
                     case ReportFormat::Html:
                       return writeHtmlReport(comparison, os);
                     }
                   });
}

/// One error for each column that is wrong, failed or undecided, and for each
/// regression.
static Error findProblems(const Comparison &comparison, const Flags &flags) {
  Error problems = Error::success();
  for (const Column &column : comparison.columns)
    if (is_contained({Verdict::Wrong, Verdict::Failed, Verdict::Undecided},
                     column.verdict))
      problems =
          joinErrors(std::move(problems),
                     makeError("{0}: {1}", column.title, column.problem));
  if (problems || flags.baselineFile.empty())
    return problems;

  Expected<std::vector<std::string>> regressions =
      findRegressions(comparison, flags.baselineFile, flags.thresholdPercent);
  if (!regressions)
    return regressions.takeError();
  for (const std::string &regression : *regressions)
    problems = joinErrors(std::move(problems), createStringError(regression));
  return problems;
}

ExitStatus compareCommand(const Flags &flags,
                          ArrayRef<const Target *> targets) {
  Expected<LaunchInput> input = readLaunchInput(flags);
  if (!input)
    return fail(input.takeError());
  if (!flags.output.empty())
    if (Error error = checkNotAnInput(flags.output))
      return fail(std::move(error));
  const LaunchFile &launch = input->launch;
  Expected<std::vector<ColumnRequest>> columns =
      planColumns(flags, targets, makeRequest(flags, &launch, *input->source));
  if (!columns)
    return fail(columns.takeError());

  Comparison comparison{launch.kernel, launch.source,
                        input->source->getBuffer().str()};
  ReferenceStore references;
  // One at a time, so that no column disturbs another's times.
  for (ColumnRequest &column : *columns) {
    column.checksSampleOnly = flags.checksSampleOnly;
    if (errs().is_displayed())
      column.onWholeCheck = [&] { announceWholeCheck(column.title); };
    comparison.columns.push_back(measureColumn(launch, column, references));
  }

  Error problems = findProblems(comparison, flags);
  problems = joinErrors(writeReport(comparison, flags), std::move(problems));
  return problems ? fail(std::move(problems)) : Success;
}

} // namespace tilewright
