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

/// These two complete a row with what all chips of the family share.
static constexpr Chip cdnaChip(Chip chip) {
  chip.waveSize = 64;
  chip.ldsPoolBytes = chip.ldsBytes;
  chip.vgprFile = 512;
  chip.vgprGranule = 8;
  chip.maxVgprsPerWave = 512;
  chip.maxWavesPerSimd = 8;
  chip.descriptorFlags = kGfx9Descriptor;
  chip.hasPackedF32 = true;
  chip.overlapsMatrixWork = true;
  chip.hasRowBroadcast = true;
  chip.hasIeeeMode = true;
  chip.fenceLeavesStoresInFlight = true;
  return chip;
}

static constexpr Chip rdnaChip(Chip chip) {
  chip.waveSize = 32;
  chip.ldsBytes = 64 * kKiB;
  chip.ldsPoolBytes = 128 * kKiB;
  chip.ldsBanks = 32;
  chip.vgprFile = 1536;
  chip.vgprGranule = 24;
  chip.maxVgprsPerWave = 256;
  chip.maxWavesPerSimd = 16;
  chip.descriptorFlags = kGfx11Descriptor;
  chip.hasRowXor = true;
  chip.avoidsDppCombining = true;
  return chip;
}

static constexpr std::array kChips = {
    cdnaChip({.name = "gfx90a",
              .architecture = "CDNA 2",
              .isaVersion = 9010,
              .computeUnits = 110,
              .clockMegahertz = 1700,
              .l2Mebibytes = 8,
              .memoryGibibytes = 64,
              .ldsBytes = 64 * kKiB,
              .ldsBanks = 32,
              .matrixUnit = Mfma2,
              .cachePolicy = kSlcAndGlc,
              .waitStates = kCdna2WaitStates,
              .flushesDenormalFactors = true}),
    cdnaChip({.name = "gfx942",
              .architecture = "CDNA 3",
              .isaVersion = 9402,
              .computeUnits = 304,
              .clockMegahertz = 2100,
              .l2Mebibytes = 4,
              .memoryGibibytes = 192,
              .ldsBytes = 64 * kKiB,
              .ldsBanks = 32,
              .matrixUnit = Mfma3,
              .cachePolicy = kNtAndSc,
              .waitStates = kCdna3WaitStates,
              .hasKernargPreload = true}),
    cdnaChip({.name = "gfx950",
              .architecture = "CDNA 4",
              .isaVersion = 9500,
              .computeUnits = 256,
              .clockMegahertz = 2400,
              .l2Mebibytes = 4,
              .memoryGibibytes = 288,
              .ldsBytes = 160 * kKiB,
              .ldsBanks = 64,
              .matrixUnit = Mfma4,
              .cachePolicy = kNtAndSc,
              .waitStates = kCdna4WaitStates,
              .hasKernargPreload = true,
              .hasBf16Rounding = true,
              .hasPermlaneSwap = true,
              .hasTransposingLdsRead = true,
              .hasScaledMfma = true}),
    rdnaChip({.name = "gfx1100",
              .architecture = "RDNA 3",
              .isaVersion = 11000,
              .computeUnits = 48,
              .clockMegahertz = 2500,
              .l2Mebibytes = 6,
              .memoryGibibytes = 24,
              .matrixUnit = Wmma1,
              .cachePolicy = kSlcAndGlc,
              .aluCounterWait = kWaitForVectorResults,
              .hasIeeeMode = true,
              .avoidsTrue16 = true}),
    rdnaChip({.name = "gfx1201",
              .architecture = "RDNA 4",
              .isaVersion = 12001,
              .computeUnits = 32,
              .clockMegahertz = 2970,
              .l2Mebibytes = 8,
              .memoryGibibytes = 16,
              .matrixUnit = Wmma2,
              .cachePolicy = kThAndScope,
              .aluCounterWait = kWaitForScalarResults,
              .hasScalarWriteHazard = true}),
};

llvm::ArrayRef<Chip> allChips() { return kChips; }

const Chip *findChip(llvm::StringRef name) {
  const auto *chip = llvm::find_if(
      kChips, [&](const Chip &candidate) { return candidate.name == name; });
  return chip == kChips.end() ? nullptr : chip;
}

} // namespace tilewright::amdgpu
