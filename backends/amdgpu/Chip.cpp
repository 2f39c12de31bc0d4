#include "backends/amdgpu/Chip.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

namespace tilewright::amdgpu {

static constexpr unsigned kKiB = 1024;

/// This form has one bit for both scopes, which bypasses every cache that is
/// not coherent.
static constexpr CachePolicy kSlcAndGlc = {2, 1, 1};
static constexpr CachePolicy kNtAndSc = {2, 16, 17};
static constexpr CachePolicy kThAndScope = {1, 16, 24};

static constexpr uint32_t kGfx9Descriptor = 0x27000;
static constexpr uint32_t kGfx11Descriptor = 0x31027000;

static constexpr uint32_t kWaitForVectorResults = 0x0fff;
static constexpr uint32_t kWaitForScalarResults = 0xf1fc;

// From the manuals' tables of required wait states.
static constexpr WaitStates kCdna2WaitStates = {.afterWideStore = 1,
                                                .afterScalarResult = 0,
                                                .fp64ResultToAlu = 11,
                                                .fp64ResultToAddend = 9,
                                                .matrixResultToAlu = 3,
                                                .matrixResultToAddend = 0,
                                                .hasSeparateFp32Unit = false};
static constexpr WaitStates kCdna3WaitStates = {.afterWideStore = 2,
                                                .afterScalarResult = 2,
                                                .fp64ResultToAlu = 11,
                                                .fp64ResultToAddend = 9,
                                                .matrixResultToAlu = 3,
                                                .matrixResultToAddend = 1,
                                                .hasSeparateFp32Unit = true};
static constexpr WaitStates kCdna4WaitStates = {.afterWideStore = 2,
                                                .afterScalarResult = 2,
                                                .fp64ResultToAlu = 19,
                                                .fp64ResultToAddend = 17,
                                                .matrixResultToAlu = 4,
                                                .matrixResultToAddend = 2,
                                                .hasSeparateFp32Unit = true};

static constexpr std::array kChips = {
    Chip{.name = "gfx90a",
         .architecture = "CDNA 2",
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
         .matrixUnit = Mfma2,
         .cachePolicy = kSlcAndGlc,
         .descriptorFlags = kGfx9Descriptor,
         .waitStates = kCdna2WaitStates,
         .hasPackedF32 = true,
         .flushesDenormalFactors = true,
         .overlapsMatrixWork = true,
         .hasRowBroadcast = true,
         .hasIeeeMode = true,
         .fenceLeavesStoresInFlight = true},
    Chip{.name = "gfx942",
         .architecture = "CDNA 3",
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
         .matrixUnit = Mfma3,
         .cachePolicy = kNtAndSc,
         .descriptorFlags = kGfx9Descriptor,
         .waitStates = kCdna3WaitStates,
         .fp8 = Fp8Flavor::FNUZ,
         .hasKernargPreload = true,
         .hasPackedF32 = true,
         .overlapsMatrixWork = true,
         .hasRowBroadcast = true,
         .hasIeeeMode = true,
         .fenceLeavesStoresInFlight = true},
    Chip{.name = "gfx950",
         .architecture = "CDNA 4",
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
         .matrixUnit = Mfma4,
         .cachePolicy = kNtAndSc,
         .descriptorFlags = kGfx9Descriptor,
         .waitStates = kCdna4WaitStates,
         .fp8 = Fp8Flavor::OCP,
         .hasKernargPreload = true,
         .hasPackedF32 = true,
         .hasBf16Rounding = true,
         .hasPermlaneSwap = true,
         .hasTransposingLdsRead = true,
         .hasScaledMfma = true,
         .overlapsMatrixWork = true,
         .hasRowBroadcast = true,
         .hasIeeeMode = true,
         .fenceLeavesStoresInFlight = true},
    Chip{.name = "gfx1100",
         .architecture = "RDNA 3",
         .isaVersion = 11000,
         .waveSize = 32,
         .computeUnits = 48,
         .ldsBytes = 64 * kKiB,
         .ldsPoolBytes = 128 * kKiB,
         .ldsBanks = 32,
         .vgprFile = 1536,
         .vgprGranule = 24,
         .maxVgprsPerWave = 256,
         .maxWavesPerSimd = 16,
         .matrixUnit = Wmma1,
         .cachePolicy = kSlcAndGlc,
         .descriptorFlags = kGfx11Descriptor,
         .aluCounterWait = kWaitForVectorResults,
         .hasRowXor = true,
         .hasIeeeMode = true,
         .avoidsTrue16 = true,
         .avoidsDppCombining = true},
    Chip{.name = "gfx1201",
         .architecture = "RDNA 4",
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
         .matrixUnit = Wmma2,
         .cachePolicy = kThAndScope,
         .descriptorFlags = kGfx11Descriptor,
         .aluCounterWait = kWaitForScalarResults,
         .fp8 = Fp8Flavor::OCP,
         .hasRowXor = true,
         .hasScalarWriteHazard = true,
         .avoidsDppCombining = true},
};

llvm::ArrayRef<Chip> allChips() { return kChips; }

const Chip *findChip(llvm::StringRef name) {
  const auto *chip = llvm::find_if(
      kChips, [&](const Chip &candidate) { return candidate.name == name; });
  return chip == kChips.end() ? nullptr : chip;
}

} // namespace tilewright::amdgpu
