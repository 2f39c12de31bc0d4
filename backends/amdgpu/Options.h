#pragma once

#include "backends/amdgpu/Chip.h"
#include "backends/common/gpu/Options.h"

namespace tilewright::amdgpu {

/// A value that is too large for the chip fails only when compiling, as a
/// shortage, so that an autotuner skips that config.
inline const Option<unsigned>
    kWavesPerEu("waves_per_eu", 0,
                "Waves to keep resident on each SIMD; 0 sets no goal",
                {.allowed = between(0, 32), .worthTuning = {0, 1, 2, 4}});

inline const Option<unsigned> kMatrixInstrNonKDim(
    "matrix_instr_nonkdim", 0,
    "M and N of the matrix instruction; 0 lets the compiler choose",
    {.allowed = oneOf({0, 4, 16, 32}), .worthTuning = {16, 32}});

inline const Option<unsigned>
    kKPack("kpack", 1, "Matrix instructions that one read along K feeds",
           {.allowed = oneOf({1, 2}), .worthTuning = {1, 2}});

inline OptionTable getChipOptions(const Chip &chip) {
  // WMMA instructions have one shape, so there is nothing to tune.
  auto tunedForMfma = [&](OptionInfo option) {
    if (!chip.hasMfma())
      option.worthTuning.clear();
    return option;
  };
  return {kWavesPerEu, tunedForMfma(kMatrixInstrNonKDim), tunedForMfma(kKPack),
          kDynamicLds};
}

} // namespace tilewright::amdgpu
