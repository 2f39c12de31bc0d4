// One launch on several targets, or under several settings, side by side.
#pragma once

#include "core/evaluate/compare/Trial.h"
#include "core/support/Error.h"

#include "llvm/Support/JSON.h"

namespace tilewright {

struct ColumnRequest {
  std::string title;
  const Target *target;
  CompileRequest compilation;
  RunOptions runOptions;
  /// Someone else's binary, to measure instead of compiling one.
  std::optional<std::string> binary;
  bool wantsListings = false;
  /// Whether a large launch goes without a verdict, to save time.
  bool checksSampleOnly = false;
  /// Called before a large launch runs whole.
  std::function<void()> onWholeCheck;
};

/// What the compiler could not do well, in plain words.
struct Finding {
  SourcePosition position;
  std::string text;
};

/// The profile has the compile times and the whole launch's cost among its
/// figures.
struct Column : Trial {
  std::string title;
  /// In the whole launch.
  double programs = 0;
  std::vector<Finding> findings;
  /// One for each stage (see Listing.h).
  std::vector<llvm::json::Value> listings;
};

struct Comparison {
  std::string kernel;
  std::string sourcePath;
  std::string sourceText;
  std::vector<Column> columns;

  bool hasOnlyFailures() const {
    return llvm::all_of(columns, [](const Column &column) {
      return column.judgement.verdict == Verdict::Failed;
    });
  }
};

/// Compiles and runs one column, and checks it against the interpreter. What
/// goes wrong on the way becomes the column's verdict. The columns of one
/// launch share `references`.
Column measureColumn(const LaunchFile &launch, const ColumnRequest &request,
                     ReferenceStore &references);

} // namespace tilewright
