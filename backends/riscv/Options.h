#pragma once

#include "backends/common/cpu/Options.h"

namespace tilewright {

inline const Option<unsigned>
    kVlen("vlen", 0, "The emulated vector length, in bits; 0 follows --cpu",
          {.allowed = oneOf({0, 128, 256, 512, 1024}),
           .phase = OptionPhase::Run,
           .subject = OptionSubject::Machine});

inline const Option<std::string>
    kRemote("remote", "", "Run on the board at this ssh destination",
            {.phase = OptionPhase::Run, .subject = OptionSubject::Machine});

inline const Option<std::string> kRemotePrefix(
    "remote_prefix", "",
    "The command that starts the runner on the board, as in 'taskset -c 0-3'",
    {.phase = OptionPhase::Run, .subject = OptionSubject::Machine});

} // namespace tilewright
