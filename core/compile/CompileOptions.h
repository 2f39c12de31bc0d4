// The options of the Triton language itself, which every target has.
#pragma once

#include "core/support/Options.h"

namespace tilewright {

inline const Option<unsigned> kNumWarps("num_warps", 4,
                                        "Warps in a GPU program",
                                        {.allowed = powersOfTwo(1, 32)});

inline const Option<unsigned>
    kNumStages("num_stages", 2,
               "Tiles in flight in a pipelined loop; 0 and 1 turn that off",
               {.allowed = between(0, 32)});

inline const Option<bool>
    kEnableFpFusion("enable_fp_fusion", true,
                    "Let a multiply and an add round once");

inline const Option<bool> kAllowFlushDenorm("allow_flush_denorm", false,
                                            "Let fp32 denormals become zero");

inline const Option<bool> kDebug("debug", false,
                                 "Compile the kernel's assertions");

inline OptionTable getCommonOptions() {
  return {kNumWarps, kNumStages, kEnableFpFusion, kAllowFlushDenorm, kDebug};
}

/// The values of the target's options, and switches for debugging the compiler.
struct CompileOptions : OptionValues {
  /// Whether to verify the IR after every pass, not only after every stage.
  bool verifyEach = false;
  /// Off, the `ttir` stage only does what the targets rely on. Comparing the
  /// two results checks that stage's optimizations.
  bool optimizeTritonIR = true;
};

} // namespace tilewright
