// The forms that a comparison is shown in. docs/guides/compare.md describes
// them.
#pragma once

#include "core/evaluate/compare/Comparison.h"

namespace tilewright {

constexpr int kReportFormatVersion = 1;

void writeTextReport(const Comparison &comparison, llvm::raw_ostream &os);
void writeJsonReport(const Comparison &comparison, llvm::raw_ostream &os);
/// One page that needs no other file.
void writeHtmlReport(const Comparison &comparison, llvm::raw_ostream &os);

/// With thousands separated, and about three digits of a small number.
std::string formatFigure(double value);

/// Gives an error for each figure that is more than `percent` worse than in the
/// JSON report at `path`. Timed figures vary between runs, so they are left
/// out.
llvm::Error checkBaseline(const Comparison &comparison, llvm::StringRef path,
                          double percent);

} // namespace tilewright
