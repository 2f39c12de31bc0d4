// A launch file describes one kernel launch: the source, the specialization,
// the grid and the data. docs/reference/launch-files.md gives the format.
#pragma once

#include "core/execute/launchfile/Fill.h"
#include "core/support/Specialization.h"

namespace tilewright {

struct ScalarValue {
  uint64_t bits = 0;
};

struct StoredData {
  std::string path;
  /// How many elements into the data the argument points.
  int64_t offset = 0;
};

struct GeneratedData {
  std::vector<int64_t> shape;
  Fill fill;
};

/// A pointer into an earlier argument's buffer.
struct Alias {
  unsigned argument = 0;
  /// In elements of the pointer's own type.
  int64_t offset = 0;
};

/// What a buffer must hold after the launch.
struct Expectation {
  std::string path;
  double relativeTolerance = 0;
  double absoluteTolerance = 0;
};

struct LaunchArgument {
  Parameter parameter;
  std::variant<ScalarValue, StoredData, GeneratedData, Alias> content;
  std::optional<Expectation> expectation;
  /// Whether the buffer is working memory, whose final content is no result.
  bool isScratch = false;
};

/// Its paths are resolved, but nothing has been read from them.
struct LaunchFile {
  std::string path;
  std::string source;
  std::string kernel;
  /// One to three counts. A string is an expression (see GridExpression.h).
  Constant::Tuple grid;
  Constants options;
  Constants constants;
  std::vector<LaunchArgument> arguments;

  std::vector<Parameter> getParameters() const;

  /// The launch file itself, its source, and its data and expected results.
  std::vector<std::string> getInputFiles() const;

  /// The scalar arguments, by name.
  Constants getScalarValues() const;

  /// `compiled` are the constants that the kernel was compiled with, which may
  /// differ from the file's.
  llvm::Expected<Grid> evaluateGrid(const Constants &compiled) const;
};

llvm::Expected<LaunchFile> readLaunchFile(llvm::StringRef path);

} // namespace tilewright
