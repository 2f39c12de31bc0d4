#include "core/evaluate/compare/Report.h"
#include "core/evaluate/tune/Space.h"
#include "core/support/Files.h"
#include "core/support/InputFiles.h"
#include "tools/tilewright/Commands.h"
#include "tools/tilewright/Upstream.h"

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

/// One beside each of `columns` whose target upstream has.
static void addUpstreamColumns(const LaunchFile &launch,
                               std::vector<ColumnRequest> &columns) {
  std::vector<ColumnRequest> all;
  for (const ColumnRequest &column : columns) {
    all.push_back(column);
    if (hasUpstreamBackend(*column.target))
      all.push_back(orExit(buildWithUpstream(launch, column)));
  }
  if (all.size() == columns.size())
    failUsage("--upstream needs a GPU target");
  columns = std::move(all);
}

static std::vector<ColumnRequest>
planColumns(const Flags &flags, const LaunchFile &launch,
            const CompileRequest &compilation) {
  std::vector<Constants> variants = flags.variants;
  variants.resize(std::max<size_t>(variants.size(), 1));
  std::vector<ColumnRequest> columns;
  for (const Target *target : flags.targets) {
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
  if (flags.wantsUpstream)
    addUpstreamColumns(launch, columns);
  if (!flags.binaryFile.empty())
    columns.push_back({sys::path::filename(flags.binaryFile).str(),
                       flags.targets.front(), compilation, flags.runOptions,
                       readBinaryFile(flags.binaryFile)});
  return columns;
}

static void writeReport(const Comparison &comparison, ReportFormat format,
                        raw_ostream &os) {
  switch (format) {
  case ReportFormat::Text:
    return writeTextReport(comparison, os);
  case ReportFormat::Json:
    return writeJsonReport(comparison, os);
  case ReportFormat::Html:
    return writeHtmlReport(comparison, os);
  }
}

/// One error for each column that is wrong, failed or undecided, or else for
/// each regression.
static Error findProblems(const Comparison &comparison, const Flags &flags) {
  Error problems = Error::success();
  for (const Column &column : comparison.columns)
    if (is_contained({Verdict::Wrong, Verdict::Failed, Verdict::Undecided},
                     column.judgement.verdict))
      problems =
          joinErrors(std::move(problems), makeError("{0}: {1}", column.title,
                                                    column.judgement.problem));
  if (problems || flags.baselineFile.empty())
    return problems;
  return checkBaseline(comparison, flags.baselineFile, flags.thresholdPercent);
}

void compareCommand(const Flags &flags) {
  CommandInput input = readInput(flags);
  std::string output = flags.output.empty() ? "-" : flags.output;
  orExit(checkNotAnInput(output));

  const LaunchFile &launch = *input.launch;
  Comparison comparison{launch.kernel, launch.source,
                        input.source->getBuffer().str()};
  ReferenceStore references;
  // One at a time, so that no column disturbs another's times.
  for (ColumnRequest &column : planColumns(flags, launch, input.request)) {
    column.checksSampleOnly = flags.checksSampleOnly;
    if (errs().is_displayed())
      column.onWholeCheck = [&] { announceWholeCheck(column.title); };
    comparison.columns.push_back(measureColumn(launch, column, references));
  }

  Error problems = findProblems(comparison, flags);
  // With no column to compare, the report would add little to the errors.
  if (comparison.hasOnlyFailures() && flags.format == ReportFormat::Text &&
      output == "-")
    fail(std::move(problems));
  Error written = writeFile(output, [&](raw_ostream &os) {
    writeReport(comparison, flags.format, os);
  });
  orExit(joinErrors(std::move(written), std::move(problems)));
}

} // namespace tilewright
