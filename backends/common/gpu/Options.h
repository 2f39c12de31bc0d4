// The options that every GPU target has.
#pragma once

#include "core/support/Options.h"

namespace tilewright {

inline const Option<unsigned>
    kDynamicLds("dynamic_lds", 0,
                "Bytes of shared memory to add to what the binary states",
                {.phase = OptionPhase::Run});

} // namespace tilewright
