#include "core/evaluate/compare/Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <cmath>

using namespace llvm;

namespace tilewright {
namespace {

struct Row {
  std::string name;
  std::string provenance;
  /// One for each column; "-" where it has no such figure.
  std::vector<std::string> cells;
};

class Table {
public:
  explicit Table(size_t columnCount) : columnCount(columnCount) {}

  void set(StringRef name, StringRef provenance, size_t column,
           std::string text) {
    auto row = find_if(rows, [&](const Row &other) {
      return other.name == name && other.provenance == provenance;
    });
    if (row == rows.end())
      row = rows.insert(row, {name.str(), provenance.str(),
                              std::vector<std::string>(columnCount, "-")});
    row->cells[column] = std::move(text);
  }

  void print(raw_ostream &os) const {
    size_t nameWidth = 0;
    std::vector<size_t> widths(columnCount);
    for (const Row &row : rows) {
      nameWidth = std::max(nameWidth, row.name.size());
      for (auto [width, cell] : zip(widths, row.cells))
        width = std::max(width, cell.size());
    }
    for (const Row &row : rows) {
      os << left_justify(row.name, nameWidth + 2)
         << left_justify(row.provenance, StringRef("modelled").size());
      for (auto [width, cell] : zip(widths, row.cells))
        os << right_justify(cell, width + 2);
      os << '\n';
    }
  }

private:
  size_t columnCount;
  std::vector<Row> rows;
};

} // namespace

std::string formatFigure(double value) {
  if (std::abs(value) >= 100 || value == std::round(value))
    return formatv("{0:N}", std::llround(value));
  return std::abs(value) >= 10 ? formatv("{0:F1}", value).str()
                               : formatv("{0:F2}", value).str();
}

static void printTable(ArrayRef<Column> columns, raw_ostream &os) {
  Table table(columns.size());
  for (auto [index, column] : enumerate(columns)) {
    table.set("", "", index, column.title);
    table.set("against the interpreter", "", index, getName(column.verdict));
  }
  for (Provenance provenance : {Provenance::Modelled, Provenance::Static,
                                Provenance::Counted, Provenance::Timed}) {
    for (auto [index, column] : enumerate(columns))
      for (const Figure &figure : column.profile.figures)
        if (figure.provenance == provenance)
          table.set(figure.name, getName(provenance), index,
                    formatFigure(figure.value));
    if (provenance != Provenance::Counted)
      continue;
    for (auto [index, column] : enumerate(columns))
      for (const auto &[kind, count] : column.profile.instructionMix)
        table.set("executed: " + kind, getName(provenance), index,
                  formatFigure(static_cast<double>(count)));
  }
  table.print(os);
}

static void printOutcome(const Column &column, raw_ostream &os) {
  os << column.title;
  if (column.verdict == Verdict::Failed) {
    os << " failed: " << column.problem << '\n';
    return;
  }
  if (column.verdict == Verdict::NotRun) {
    os << " did not run: " << column.problem << '\n';
    return;
  }
  os << " ran on " << column.profile.device;
  if (column.programsRun < column.programs)
    os << ", sampled: the counts cover the first "
       << formatFigure(column.programsRun) << " of "
       << formatFigure(column.programs) << " programs";
  if (!column.problem.empty())
    os << "; " << column.problem;
  os << '\n';
}

static void printFindings(ArrayRef<Column> columns, raw_ostream &os) {
  using Key = std::tuple<std::string, unsigned, std::string>;
  std::map<Key, SetVector<StringRef>> titles;
  for (const Column &column : columns)
    for (const auto &[position, text] : column.findings)
      titles[{position.file, position.line, text}].insert(column.title);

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
    printOutcome(column, os);
  printFindings(comparison.columns, os);
}

} // namespace tilewright
