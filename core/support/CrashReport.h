// What a command-line tool leaves behind when the compiler itself is at fault.
// A program that embeds the compiler keeps its own signal handling.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tilewright {

/// From now on a crash writes a reproducer and says where: a temporary folder
/// with a copy of each input (see InputFiles.h), and a script that runs
/// `command` on the copies. That must outlive `main`, as its arguments do.
/// Exhausted memory and file-size limits become ordinary errors.
void installCrashReporter(llvm::ArrayRef<const char *> command);

} // namespace tilewright
