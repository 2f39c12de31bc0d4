#include "core/evaluate/compare/Report.h"
#include "core/execute/launchfile/JsonReader.h"

using namespace llvm;

namespace tilewright {

/// The object in `list` whose `key` is `name`.
static const json::Object *findNamed(const json::Array *list, StringRef key,
                                     StringRef name) {
  if (!list)
    return nullptr;
  for (const json::Value &item : *list)
    if (const json::Object *object = item.getAsObject())
      if (object->getString(key) == name)
        return object;
  return nullptr;
}

static bool hasRegressed(const Figure &figure, double before, double percent) {
  double slack = std::abs(before) * percent / 100;
  if (figure.provenance == Provenance::Timed || figure.goal == Goal::Neither)
    return false;
  return figure.goal == Goal::Lower ? figure.value > before + slack
                                    : figure.value < before - slack;
}

Error checkBaseline(const Comparison &comparison, StringRef path,
                    double percent) {
  Expected<json::Value> root = readJsonFile(path);
  if (!root)
    return root.takeError();
  const json::Object *baseline = root->getAsObject();
  if (!baseline ||
      baseline->getInteger("format_version") != kReportFormatVersion)
    return makeError("{0} is not a JSON report of format version {1}", path,
                     kReportFormatVersion);

  if (baseline->getString("kernel") != StringRef(comparison.kernel))
    return makeError("{0} is a report on another kernel than '{1}'", path,
                     comparison.kernel);

  std::vector<std::string> regressions;
  for (const Column &column : comparison.columns) {
    const json::Object *old =
        findNamed(baseline->getArray("columns"), "title", column.title);
    // A check that compared nothing must not pass.
    if (!old || old->getString("verdict") == "failed")
      return makeError("{0} has no figures for '{1}'", path, column.title);
    if (old->getNumber("programs_run") != column.programsRun)
      return makeError(
          "the counts for '{0}' in {1} cover another number of programs",
          column.title, path);
    bool isCompared = false;
    for (const Figure &figure : column.profile.figures) {
      const json::Object *earlier =
          findNamed(old->getArray("figures"), "name", figure.name);
      std::optional<double> before =
          earlier ? earlier->getNumber("value") : std::nullopt;
      isCompared |= before.has_value();
      if (before && hasRegressed(figure, *before, percent))
        regressions.push_back(formatv(
            "{0}: '{1}' went from {2} to {3}", column.title, figure.name,
            formatFigure(*before), formatFigure(figure.value)));
    }
    if (!isCompared)
      return makeError("{0} has none of the figures of '{1}'", path,
                       column.title);
  }
  Error problems = Error::success();
  for (const std::string &regression : regressions)
    problems = joinErrors(std::move(problems), createStringError(regression));
  return problems;
}

} // namespace tilewright
