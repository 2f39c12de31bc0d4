// The JSON report, and the page, which draws itself from the same JSON.

#include "core/evaluate/compare/Report.h"
#include "core/support/JsonText.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilewright {

constexpr StringLiteral kPage =
#include "core/evaluate/compare/report.html.inc"
    ;
constexpr StringLiteral kPageStyle =
#include "core/evaluate/compare/report.css.inc"
    ;
constexpr StringLiteral kPageScript =
#include "core/evaluate/compare/report.js.inc"
    ;

static json::Value toJSON(const Figure &figure) {
  constexpr const char *kGoals[] = {"lower", "higher", "neither"};
  return json::Object{{"name", figure.name},
                      {"value", figure.value},
                      {"provenance", getName(figure.provenance)},
                      {"better", kGoals[static_cast<int>(figure.goal)]}};
}

static json::Value toJSON(const Finding &finding) {
  return json::Object{{"file", toJsonText(finding.position.file)},
                      {"line", finding.position.line},
                      {"text", toJsonText(finding.text)}};
}

static json::Value toJSON(const Column &column) {
  json::Object mix;
  for (const auto &[kind, count] : column.profile.instructionMix)
    mix[kind] = count;
  json::Object object{{"title", toJsonText(column.title)},
                      {"verdict", getName(column.judgement.verdict)},
                      {"problem", toJsonText(column.judgement.problem)},
                      {"device", column.profile.device},
                      {"programs", column.programs},
                      {"programs_run", column.programsRun},
                      {"figures", column.profile.figures},
                      {"instruction_mix", std::move(mix)},
                      {"findings", column.findings}};
  if (!column.listings.empty())
    object["listings"] = column.listings;
  return object;
}

static json::Object describeComparison(const Comparison &comparison) {
  return json::Object{{"format_version", kReportFormatVersion},
                      {"kernel", toJsonText(comparison.kernel)},
                      {"source", toJsonText(comparison.sourcePath)},
                      {"columns", comparison.columns}};
}

void writeJsonReport(const Comparison &comparison, raw_ostream &os) {
  os << formatv("{0:2}\n", json::Value(describeComparison(comparison)));
}

void writeHtmlReport(const Comparison &comparison, raw_ostream &os) {
  json::Object report = describeComparison(comparison);
  report["source_text"] = toJsonText(comparison.sourceText);
  // Without a "<", nothing in the data can end the element that holds it.
  std::string data = formatv("{0}", json::Value(std::move(report)));
  data = join(split(data, '<'), "\\u003c");

  StringRef rest = kPage;
  for (StringRef part :
       {StringRef(kPageStyle), StringRef(data), StringRef(kPageScript)}) {
    auto [before, after] = rest.split("@PART@");
    os << before << part;
    rest = after;
  }
  os << rest;
}

} // namespace tilewright
