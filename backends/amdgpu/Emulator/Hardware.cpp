#include "backends/amdgpu/Emulator/Hardware.h"

#include "llvm/BinaryFormat/ELF.h"

#include <array>

namespace tilewright::amdgpu::emulator {

static constexpr unsigned kKiB = 1024;

static constexpr std::array kHardware = {
    Hardware{"gfx90a", llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX90A,
             Generation::Cdna2, 64 * kKiB, 64 * kKiB, 512, 8, 8, 64, 110},
    Hardware{"gfx942", llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX942,
             Generation::Cdna3, 64 * kKiB, 64 * kKiB, 512, 8, 8, 128, 304},
    Hardware{"gfx950", llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX950,
             Generation::Cdna4, 160 * kKiB, 160 * kKiB, 512, 8, 8, 128, 256},
    Hardware{"gfx1100", llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX1100,
             Generation::Rdna3, 64 * kKiB, 128 * kKiB, 1536, 24, 16, 128, 48},
    Hardware{"gfx1201", llvm::ELF::EF_AMDGPU_MACH_AMDGCN_GFX1201,
             Generation::Rdna4, 64 * kKiB, 128 * kKiB, 1536, 24, 16, 128, 32},
};

const Hardware *findHardware(unsigned elfMachine) {
  for (const Hardware &hardware : kHardware)
    if (hardware.elfMachine == elfMachine)
      return &hardware;
  return nullptr;
}

} // namespace tilewright::amdgpu::emulator
