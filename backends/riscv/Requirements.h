// What a kernel's object asks of the machine that runs it.

#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/Error.h"

namespace tilewright::riscv {

struct Requirements {
  unsigned leastVlen;
  /// One of its instructions that QEMU 7.2 cannot run, or empty. An extension
  /// that is turned on but not used does not count.
  std::string newerInstruction;
};

llvm::Expected<Requirements> findRequirements(llvm::StringRef object);

/// The vector length that the features of `subtarget` promise.
unsigned getLeastVlen(const llvm::MCSubtargetInfo &subtarget);

} // namespace tilewright::riscv
