#include "backends/common/cpu/Execution/MemoryFile.h"
#include "core/execute/launchfile/LaunchFile.h"
#include "fuzz/parsers/Harness.h"

using namespace llvm;

/// Reading a launch file opens none of the files that it names.
void tilewright::fuzzParser(StringRef input) {
  MemoryFile file = cantFail(MemoryFile::create());
  cantFail(file.write(0, arrayRefFromStringRef(input)));
  consumeError(readLaunchFile(file.getPath()).takeError());
}
