#include "backends/amdgpu/Chip.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

namespace tilewright::amdgpu {

static constexpr unsigned kKiB = 1024;

static constexpr std::array kChips = {
    Chip{.name = "gfx90a",
         .family = Family::CDNA2,
         .isaVersion = 9010,
         .waveSize = 64,
         .computeUnits = 110,
         .ldsBytes = 64 * kKiB,
         .ldsPoolBytes = 64 * kKiB,
         .ldsBanks = 32,
         .vgprFile = 512,
         .vgprGranule = 8,
         .maxVgprsPerWave = 512,
         .maxWavesPerSimd = 8,
         .hasPackedF32 = true,
         .flushesDenormalFactors = true},
    Chip{.name = "gfx942",
         .family = Family::CDNA3,
         .isaVersion = 9402,
         .waveSize = 64,
         .computeUnits = 304,
         .ldsBytes = 64 * kKiB,
         .ldsPoolBytes = 64 * kKiB,
         .ldsBanks = 32,
         .vgprFile = 512,
         .vgprGranule = 8,
         .maxVgprsPerWave = 512,
         .maxWavesPerSimd = 8,
         .fp8 = Fp8Flavor::FNUZ,
         .hasKernargPreload = true,
         .hasPackedF32 = true},
    Chip{.name = "gfx950",
         .family = Family::CDNA4,
         .isaVersion = 9500,
         .waveSize = 64,
         .computeUnits = 256,
         .ldsBytes = 160 * kKiB,
         .ldsPoolBytes = 160 * kKiB,
         .ldsBanks = 64,
         .vgprFile = 512,
         .vgprGranule = 8,
         .maxVgprsPerWave = 512,
         .maxWavesPerSimd = 8,
         .fp8 = Fp8Flavor::OCP,
         .hasKernargPreload = true,
         .hasPackedF32 = true,
         .hasBf16Rounding = true,
         .hasPermlaneSwap = true,
         .hasTransposingLdsRead = true,
         .hasScaledMfma = true},
    Chip{.name = "gfx1100",
         .family = Family::RDNA3,
         .isaVersion = 11000,
         .waveSize = 32,
         .computeUnits = 48,
         .ldsBytes = 64 * kKiB,
         .ldsPoolBytes = 128 * kKiB,
         .ldsBanks = 32,
         .vgprFile = 1536,
         .vgprGranule = 24,
         .maxVgprsPerWave = 256,
         .maxWavesPerSimd = 16},
    Chip{.name = "gfx1201",
         .family = Family::RDNA4,
         .isaVersion = 12001,
         .waveSize = 32,
         .computeUnits = 32,
         .ldsBytes = 64 * kKiB,
         .ldsPoolBytes = 128 * kKiB,
         .ldsBanks = 32,
         .vgprFile = 1536,
         .vgprGranule = 24,
         .maxVgprsPerWave = 256,
         .maxWavesPerSimd = 16,
         .fp8 = Fp8Flavor::OCP},
};

llvm::ArrayRef<Chip> allChips() { return kChips; }

const Chip *findChip(llvm::StringRef name) {
  const auto *chip = llvm::find_if(
      kChips, [&](const Chip &candidate) { return candidate.name == name; });
  return chip == kChips.end() ? nullptr : chip;
}

} // namespace tilewright::amdgpu
