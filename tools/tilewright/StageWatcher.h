// Shows a compilation as it goes: --dump-dir, --print-pipelines and
// --print-ir-after.
#pragma once

#include "core/compile/driver/Compiler.h"
#include "tools/tilewright/Flags.h"

#include <set>

namespace tilewright {

/// KERNEL.SUFFIX. A kernel's name comes from its file, so it must not choose
/// the folder.
std::string getFileName(llvm::StringRef kernel, llvm::StringRef suffix);

inline auto getPrinter(const Artifact &artifact, const Flags &flags) {
  return [&](llvm::raw_ostream &os) {
    printArtifact(artifact, os, flags.showLocations);
  };
}

class StageWatcher {
public:
  /// Hooks into `request`, whose compilation it must outlive.
  StageWatcher(const Flags &flags, CompileRequest &request);

  /// Without this, a misspelt pass would silently print nothing.
  void warnOfUnseenPasses() const;

private:
  std::string getDumpPath(const Compilation &compilation, unsigned index,
                          llvm::StringRef stage,
                          llvm::StringRef extension) const;
  llvm::Error dump(llvm::StringRef path,
                   llvm::function_ref<void(llvm::raw_ostream &)> print) const;
  llvm::Error showPipeline(const Stage &stage, const Compilation &compilation,
                           llvm::StringRef pipeline);
  llvm::Error dumpOutput(const Stage &stage, const Compilation &compilation);
  bool shouldPrintAfter(llvm::StringRef pass);

  const Flags &flags;
  /// That of the stage that is running. The source has number 0.
  unsigned number = 1;
  std::set<std::string> seenPasses;
};

} // namespace tilewright
