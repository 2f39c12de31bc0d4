#include "backends/amdgpu/Emulator/Hardware.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

#include <array>

namespace tilewright::amdgpu::emulator {

static constexpr unsigned kKiB = 1024;

static constexpr uint32_t setOf(std::initializer_list<Feature> features) {
  uint32_t bits = 0;
  for (Feature feature : features)
    bits |= 1U << unsigned(feature);
  return bits;
}

/// These two complete a row with what all chips of the family share.
static constexpr Hardware cdnaChip(Hardware chip) {
  chip.features |=
      setOf({Feature::Mfma, Feature::CmpxDestination, Feature::CappedLdsCounter,
             Feature::NopWaitStates, Feature::ScatteredLdsReads});
  chip.ldsPoolBytes = chip.ldsBytes;
  chip.vectorRegisterFile = 512;
  chip.vectorRegisterGranule = 8;
  chip.wavesPerSimd = 8;
  chip.scratchBytesPerWave = 1024 * llvm::maxUIntN(13);
  return chip;
}

static constexpr Hardware rdnaChip(Hardware chip) {
  chip.features |= setOf({Feature::Wave32, Feature::True16,
                          Feature::TwoSwizzleBits, Feature::StoreCounter});
  chip.ldsBytes = 64 * kKiB;
  chip.ldsPoolBytes = 128 * kKiB;
  chip.vectorRegisterFile = 1536;
  chip.vectorRegisterGranule = 24;
  chip.wavesPerSimd = 16;
  chip.cacheLineBytes = 128;
  return chip;
}

static constexpr std::array kHardware = {
    cdnaChip({.name = "gfx90a",
              .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX90A,
              .manual = Manual::Cdna2,
              .features =
                  setOf({Feature::FlushedFactors, Feature::ScratchWaveOffset}),
              .ldsBytes = 64 * kKiB,
              .cacheLineBytes = 64,
              .computeUnits = 110}),
    cdnaChip({.name = "gfx942",
              .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX942,
              .manual = Manual::Cdna3,
              .features = setOf({Feature::FnuzFp8, Feature::SeparateFp32Mfma}),
              .ldsBytes = 64 * kKiB,
              .cacheLineBytes = 128,
              .computeUnits = 304}),
    cdnaChip(
        {.name = "gfx950",
         .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX950,
         .manual = Manual::Cdna4,
         .features = setOf({Feature::SeparateFp32Mfma, Feature::ChainsByOpcode,
                            Feature::WideLdsReads}),
         .ldsBytes = 160 * kKiB,
         .cacheLineBytes = 128,
         .computeUnits = 256}),
    rdnaChip(
        {.name = "gfx1100",
         .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX1100,
         .manual = Manual::Rdna3,
         .features = setOf({Feature::ReplicatedWmma, Feature::PermuteByHalves,
                            Feature::UncountedCacheControl}),
         .computeUnits = 48,
         .scratchBytesPerWave = 256 * llvm::maxUIntN(15)}),
    rdnaChip({.name = "gfx1201",
              .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX1201,
              .manual = Manual::Rdna4,
              .features = setOf(
                  {Feature::ScalarWriteHazard, Feature::IdsInTrapRegisters}),
              .computeUnits = 32,
              .scratchBytesPerWave = 256 * llvm::maxUIntN(18)}),
};

const Hardware *findHardware(unsigned elfMachine) {
  for (const Hardware &hardware : kHardware)
    if (hardware.elfMachine == elfMachine)
      return &hardware;
  return nullptr;
}

} // namespace tilewright::amdgpu::emulator
