// What the emulator knows of each chip. The compiler has a table of its own on
// purpose: a wrong fact in one of the two must not cancel out.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MathExtras.h"

#include <cstdint>

namespace tilewright::amdgpu::emulator {

enum class Generation : uint8_t { Cdna2, Cdna3, Cdna4, Rdna3, Rdna4 };

struct Hardware {
  llvm::StringLiteral name;
  /// The `EF_AMDGPU_MACH` field of an ELF header.
  unsigned elfMachine;
  Generation generation;
  /// The most LDS that one workgroup may have.
  unsigned ldsBytes;
  /// The LDS that four SIMDs share.
  unsigned ldsPoolBytes;
  /// Registers per lane of one SIMD, and the unit in which waves get them.
  unsigned vectorRegisterFile;
  unsigned vectorRegisterGranule;
  unsigned wavesPerSimd;
  unsigned cacheLineBytes;
  /// Groups of four SIMDs, on the largest card with this chip.
  unsigned computeUnits;

  bool isCdna() const { return generation <= Generation::Cdna4; }

  /// What the WAVESIZE field of COMPUTE_TMPRING_SIZE can express.
  uint64_t scratchBytesPerWave() const {
    if (isCdna())
      return 1024 * llvm::maxUIntN(13);
    return 256 * llvm::maxUIntN(generation == Generation::Rdna3 ? 15 : 18);
  }
};

/// Null if the emulator does not know the chip.
const Hardware *findHardware(unsigned elfMachine);

} // namespace tilewright::amdgpu::emulator
