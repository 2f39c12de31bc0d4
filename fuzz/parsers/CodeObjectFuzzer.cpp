#include "backends/amdgpu/Emulator/CodeObject.h"
#include "fuzz/parsers/Harness.h"

/// The seeds are generated kernels, which all have this name.
void tilewright::fuzzParser(llvm::StringRef input) {
  llvm::consumeError(amdgpu::emulator::loadKernel(input, "kernel").takeError());
}
