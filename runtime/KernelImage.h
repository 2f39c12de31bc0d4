#pragma once

#include "runtime/gpu/MessageLog.h"

namespace tilewright {

/// A kernel as this runtime loads it: its code, and what a backend has read
/// from that code, so that the runtime needs no parser for it.
struct KernelImage {
  /// The folder of the runtime that loads it: "cpu", "cuda" or "hip". It is
  /// empty if only the compiler can run the kernel.
  std::string loader;
  /// What it was compiled for: "x86_64", "sm_90" or "gfx942".
  std::string architecture;
  /// A shared library, PTX or a code object.
  std::string code;
  /// The kernel's symbol in the code.
  std::string entry;

  // The rest is for GPUs.
  /// The lanes of one program along each axis.
  Grid workgroup = {1, 1, 1};
  /// The shared memory that each launch must ask for.
  uint32_t sharedBytes = 0;
  /// Parameters beyond a launch's arguments are pointers. The first receives
  /// the message log if there are sites, and the others are null.
  uint32_t parameterCount = 0;
  std::vector<MessageSite> sites;
  /// Whether it may run where a failed assertion ends the process. A caller
  /// whose data is on the GPU has nowhere else to run it.
  bool mayEndProcess = false;
};

} // namespace tilewright
