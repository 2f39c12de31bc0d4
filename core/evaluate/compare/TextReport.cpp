#include "core/evaluate/compare/Report.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <cmath>

using namespace llvm;

namespace tilewright {

/// A row is found by its name and its provenance.
using RowKey = std::pair<std::string, std::string>;
using Table =
    MapVector<RowKey, std::vector<std::string>, std::map<RowKey, unsigned>>;

std::string formatFigure(double value) {
  if (std::abs(value) >= 100 || value == std::round(value))
    return formatv("{0:N}", std::llround(value));
  return std::abs(value) >= 10 ? formatv("{0:F1}", value).str()
                               : formatv("{0:F2}", value).str();
}

static Table fillTable(ArrayRef<Column> columns) {
  Table table;
  auto set = [&](const RowKey &key, size_t column, std::string text) {
    std::vector<std::string> &cells = table[key];
    cells.resize(columns.size(), "-");
    cells[column] = std::move(text);
  };
  for (auto [index, column] : enumerate(columns)) {
    set({"", ""}, index, column.title);
    set({"against the interpreter", ""}, index,
        getName(column.judgement.verdict));
  }
  for (Provenance provenance : {Provenance::Modelled, Provenance::Static,
                                Provenance::Counted, Provenance::Timed}) {
    for (auto [index, column] : enumerate(columns))
      for (const Figure &figure : column.profile.figures)
        if (figure.provenance == provenance)
          set({figure.name, getName(provenance)}, index,
              formatFigure(figure.value));
    if (provenance != Provenance::Counted)
      continue;
    for (auto [index, column] : enumerate(columns))
      for (const auto &[kind, count] : column.profile.instructionMix)
        set({"executed: " + kind, getName(provenance)}, index,
            formatFigure(static_cast<double>(count)));
  }
  return table;
}

static void printTable(ArrayRef<Column> columns, raw_ostream &os) {
  Table table = fillTable(columns);
  size_t nameWidth = 0;
  std::vector<size_t> widths(columns.size());
  for (const auto &[key, cells] : table) {
    nameWidth = std::max(nameWidth, key.first.size());
    for (auto [width, cell] : zip(widths, cells))
      width = std::max(width, cell.size());
  }
  for (const auto &[key, cells] : table) {
    const auto &[name, provenance] = key;
    os << left_justify(name, nameWidth + 2)
       << left_justify(provenance, StringRef("modelled").size());
    for (auto [width, cell] : zip(widths, cells))
      os << right_justify(cell, width + 2);
    os << '\n';
  }
}

static std::string describeOutcome(const Column &column) {
  const auto &[verdict, problem] = column.judgement;
  if (verdict == Verdict::Failed)
    return "failed: " + problem;
  if (verdict == Verdict::NotRun)
    return "did not run: " + problem;
  std::string text = "ran on " + column.profile.device;
  if (column.programsRun < column.programs)
    text += formatv(", sampled: the counts cover the first {0} of {1} programs",
                    formatFigure(column.programsRun),
                    formatFigure(column.programs));
  return problem.empty() ? text : text + "; " + problem;
}

static void printFindings(const Comparison &comparison, raw_ostream &os) {
  using Key = std::tuple<std::string, unsigned, std::string>;
  std::map<Key, SetVector<StringRef>> titles;
  for (const Column &column : comparison.columns)
    for (const auto &[position, text] : column.findings)
      titles[{position.file, position.line, text}].insert(column.title);
  // A compilation that failed has not looked for any.
  if (titles.empty() && comparison.hasOnlyFailures())
    return;

  os << (titles.empty() ? "\nNo findings.\n" : "\nFindings\n");
  for (const auto &[key, where] : titles) {
    const auto &[file, line, text] = key;
    os << file << ':' << line << ": " << text << " (" << join(where, "; ")
       << ")\n";
  }
}

void writeTextReport(const Comparison &comparison, raw_ostream &os) {
  os << comparison.kernel << " in " << comparison.sourcePath << "\n\n";
  printTable(comparison.columns, os);
  os << '\n';
  for (const Column &column : comparison.columns)
    os << column.title << ' ' << describeOutcome(column) << '\n';
  printFindings(comparison, os);
}

} // namespace tilewright
