#pragma once

#include "backends/common/cpu/Options.h"

namespace tilewright {

inline const Option<unsigned> kVlen("vlen", 256,
                                    "The emulated vector length, in bits",
                                    {.allowed = powersOfTwo(128, 1024),
                                     .phase = OptionPhase::Run,
                                     .subject = OptionSubject::Machine});

} // namespace tilewright
