#pragma once

#include "core/compile/Target.h"
#include "core/execute/Profile.h"

namespace tilewright {

/// Runs `call`, and then times it: the quickest of several more launches.
llvm::Expected<Profile> profileHostObject(llvm::StringRef object,
                                          KernelCall &call,
                                          const RunOptions &options);

} // namespace tilewright
