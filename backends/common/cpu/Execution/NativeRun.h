// What the CPU targets share to run a launch in a runner process.

#pragma once

#include "backends/common/cpu/Execution/MemoryFile.h"
#include "core/compile/Target.h"
#include "core/support/Error.h"
#include "runtime/KernelAbi.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tilewright {

/// The two files that a runner shares with its parent.
struct RunnerFiles {
  static llvm::Expected<RunnerFiles> create();

  MemoryFile image;
  MemoryFile log;
};

/// The one symbol that the object of a CPU kernel exports.
std::string getKernelSymbol(llvm::StringRef kernel);

/// The line that a call of twPrint stands for.
std::string formatDevicePrint(const TwProgram &program, const char *format,
                              llvm::ArrayRef<uint64_t> values);

llvm::Error makeAssertionError(const TwProgram &program,
                               llvm::StringRef message,
                               SourcePosition position);

/// Lays out `call`, has `runImage` take a runner through it, and reads back the
/// buffers and prints. Faults and failed assertions become errors.
llvm::Error runNatively(KernelCall &call, const RunOptions &options,
                        const RunnerFiles &files,
                        llvm::function_ref<llvm::Error()> runImage);

} // namespace tilewright
