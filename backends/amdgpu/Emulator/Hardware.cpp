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

static constexpr uint32_t kCdna =
    setOf({Feature::Mfma, Feature::CmpxDestination, Feature::CappedLdsCounter,
           Feature::NopWaitStates, Feature::ScatteredLdsReads});
static constexpr uint32_t kRdna =
    setOf({Feature::Wave32, Feature::True16, Feature::TwoSwizzleBits,
           Feature::StoreCounter});

static constexpr std::array kHardware = {
    Hardware{.name = "gfx90a",
             .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX90A,
             .manual = Manual::Cdna2,
             .features = kCdna | setOf({Feature::FlushedFactors,
                                        Feature::ScratchWaveOffset}),
             .ldsBytes = 64 * kKiB,
             .ldsPoolBytes = 64 * kKiB,
             .vectorRegisterFile = 512,
             .vectorRegisterGranule = 8,
             .wavesPerSimd = 8,
             .cacheLineBytes = 64,
             .computeUnits = 110,
             .scratchBytesPerWave = 1024 * llvm::maxUIntN(13)},
    Hardware{.name = "gfx942",
             .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX942,
             .manual = Manual::Cdna3,
             .features =
                 kCdna | setOf({Feature::FnuzFp8, Feature::SeparateFp32Mfma}),
             .ldsBytes = 64 * kKiB,
             .ldsPoolBytes = 64 * kKiB,
             .vectorRegisterFile = 512,
             .vectorRegisterGranule = 8,
             .wavesPerSimd = 8,
             .cacheLineBytes = 128,
             .computeUnits = 304,
             .scratchBytesPerWave = 1024 * llvm::maxUIntN(13)},
    Hardware{.name = "gfx950",
             .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX950,
             .manual = Manual::Cdna4,
             .features = kCdna | setOf({Feature::SeparateFp32Mfma,
                                        Feature::ChainsByOpcode,
                                        Feature::WideLdsReads}),
             .ldsBytes = 160 * kKiB,
             .ldsPoolBytes = 160 * kKiB,
             .vectorRegisterFile = 512,
             .vectorRegisterGranule = 8,
             .wavesPerSimd = 8,
             .cacheLineBytes = 128,
             .computeUnits = 256,
             .scratchBytesPerWave = 1024 * llvm::maxUIntN(13)},
    Hardware{.name = "gfx1100",
             .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX1100,
             .manual = Manual::Rdna3,
             .features = kRdna | setOf({Feature::ReplicatedWmma,
                                        Feature::PermuteByHalves,
                                        Feature::UncountedCacheControl}),
             .ldsBytes = 64 * kKiB,
             .ldsPoolBytes = 128 * kKiB,
             .vectorRegisterFile = 1536,
             .vectorRegisterGranule = 24,
             .wavesPerSimd = 16,
             .cacheLineBytes = 128,
             .computeUnits = 48,
             .scratchBytesPerWave = 256 * llvm::maxUIntN(15)},
    Hardware{.name = "gfx1201",
             .elfMachine = llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX1201,
             .manual = Manual::Rdna4,
             .features = kRdna | setOf({Feature::ScalarWriteHazard,
                                        Feature::IdsInTrapRegisters}),
             .ldsBytes = 64 * kKiB,
             .ldsPoolBytes = 128 * kKiB,
             .vectorRegisterFile = 1536,
             .vectorRegisterGranule = 24,
             .wavesPerSimd = 16,
             .cacheLineBytes = 128,
             .computeUnits = 32,
             .scratchBytesPerWave = 256 * llvm::maxUIntN(18)},
};

const Hardware *findHardware(unsigned elfMachine) {
  for (const Hardware &hardware : kHardware)
    if (hardware.elfMachine == elfMachine)
      return &hardware;
  return nullptr;
}

} // namespace tilewright::amdgpu::emulator
