#include "core/frontend/native/Library.h"

#include "core/frontend/native/Native.h"

#include <array>

namespace tilewright::frontend {
namespace {

struct LibraryFile {
  llvm::StringLiteral path;
  llvm::StringLiteral text;
};

constexpr auto kLibraryFiles = std::to_array<LibraryFile>({
#include "core/frontend/Sources.inc"
});

} // namespace

static std::optional<StringRef> findLibrarySource(StringRef path) {
  for (const LibraryFile &file : kLibraryFiles)
    if (file.path == path)
      return file.text;
  return std::nullopt;
}

Environment makeLibraryEnvironment() {
  Environment environment;
  environment.findLibrarySource = findLibrarySource;
  addBlockNatives(environment.natives);
  addCombinerNatives(environment.natives);
  addDotNatives(environment.natives);
  addElementwiseNatives(environment.natives);
  addMemoryNatives(environment.natives);
  addProgramNatives(environment.natives);
  addPythonNatives(environment.natives);
  addShapeNatives(environment.natives);
  addTextNatives(environment.natives);
  return environment;
}

} // namespace tilewright::frontend
