// The options that every CPU target has.
#pragma once

#include "core/support/Options.h"

namespace tilewright {

inline const Option<std::string>
    kCpu("cpu", "", "The processor to compile for, by its name in LLVM",
         {.subject = OptionSubject::Machine});

inline const Option<std::string>
    kFeatures("features", "",
              "LLVM features to add or remove, as in '+one,-other'",
              {.subject = OptionSubject::Machine});

inline const Option<unsigned>
    kThreads("threads", 0,
             "Threads that share the grid; 0 takes one for each core",
             {.phase = OptionPhase::Run, .subject = OptionSubject::Machine});

inline OptionTable getCpuOptions() { return {kCpu, kFeatures, kThreads}; }

} // namespace tilewright
