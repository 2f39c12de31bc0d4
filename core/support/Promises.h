#pragma once

#include "core/support/Specialization.h"

namespace tilewright {

/// Checks an argument against what its kernel was compiled to assume. `slot` is
/// its value, and `bufferBytes` the size of what a pointer points into. The
/// error is worded to follow the argument's name.
llvm::Error checkPromises(const Parameter &parameter, uint64_t slot,
                          uint64_t bufferBytes);

} // namespace tilewright
