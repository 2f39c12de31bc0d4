// The files that the flags name, and the compilation that they ask for.
#pragma once

#include "core/compile/driver/Compiler.h"
#include "core/execute/launchfile/LaunchFile.h"
#include "tools/tilewright/Flags.h"

namespace tilewright {

bool isLaunchFile(llvm::StringRef path);
bool isBundle(llvm::StringRef path);

/// IR has its constants built in, so a flag that sets one can only change the
/// grid. Fails for one that would change nothing. `launch` may be null.
llvm::Error checkConstantsApply(const Flags &flags, const LaunchFile *launch);

/// Reads the flags' launch file, and checks its options and their constants.
llvm::Expected<LaunchFile> readCheckedLaunch(const Flags &flags);

struct LaunchInput {
  LaunchFile launch;
  std::unique_ptr<llvm::MemoryBuffer> source;
};

llvm::Expected<LaunchInput> readLaunchInput(const Flags &flags);

llvm::Expected<std::string> readBinaryFile(llvm::StringRef path);

/// The flags win over the launch, which may be null.
CompileRequest makeRequest(const Flags &flags, const LaunchFile *launch,
                           llvm::MemoryBufferRef source);

} // namespace tilewright
