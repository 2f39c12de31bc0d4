// The files that the flags name, and the compilation that they ask for.
#pragma once

#include "core/execute/launchfile/LaunchFile.h"
#include "tools/tilewright/Flags.h"

namespace tilewright {

bool isLaunchFile(llvm::StringRef path);
bool isBundle(llvm::StringRef path);

struct CommandInput {
  /// Only `compile` can do without one.
  std::optional<LaunchFile> launch;
  std::unique_ptr<llvm::MemoryBuffer> source;
  /// What the flags ask for, and the launch where they are silent.
  CompileRequest request;
};

/// Reads the input file and its source, and checks their options and constants.
CommandInput readInput(const Flags &flags);

std::string readBinaryFile(llvm::StringRef path);

} // namespace tilewright
