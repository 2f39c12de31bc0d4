// What the emulator knows of each chip. The compiler has a table of its own on
// purpose: a wrong fact in one of the two must not cancel out.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace tilewright::amdgpu::emulator {

/// Whose tables of wait states and of matrix rates a chip follows. It is a key
/// for those tables; behaviour depends on features.
enum class Manual : uint8_t { Cdna2, Cdna3, Cdna4, Rdna3, Rdna4 };

enum class Feature : uint8_t {
  /// Waves may have 32 lanes.
  Wave32,
  /// Matrix instructions are MFMAs, on a unit and registers of their own.
  Mfma,
  /// Each half of a wave holds all of a WMMA's factors.
  ReplicatedWmma,
  /// `fp8` and `bf8` are the formats without infinities or a negative zero.
  FnuzFp8,
  /// Matrix and dot instructions take denormal 16-bit factors as zero.
  FlushedFactors,
  /// fp32 MFMAs run on another unit than the narrow ones.
  SeparateFp32Mfma,
  /// Only MFMAs with equal opcodes pass a sum on without waiting.
  ChainsByOpcode,
  /// Instructions name the halves of registers, and keep the other half.
  True16,
  /// `v_cmpx` writes a scalar register as well as `exec`.
  CmpxDestination,
  /// `ds_bpermute` treats each half of a wide wave by itself.
  PermuteByHalves,
  /// Bit 62 of a buffer descriptor swizzles addresses, and not only the cache.
  TwoSwizzleBits,
  /// Stores have a counter apart from that of loads.
  StoreCounter,
  /// A wave stalls rather than overflow its 4-bit counter of LDS accesses.
  CappedLdsCounter,
  /// No counter follows the instructions that invalidate a cache.
  UncountedCacheControl,
  /// Hazards are measured in wait states, and not in vector instructions.
  NopWaitStates,
  /// A write to a scalar register must be waited for before it is read.
  ScalarWriteHazard,
  /// LDS serves 128-bit reads in groups of scattered quads.
  ScatteredLdsReads,
  /// Reads of more than a word see 64 banks of LDS.
  WideLdsReads,
  /// A program's id arrives in the trap temporaries.
  IdsInTrapRegisters,
  /// A scalar register gives the wave's offset in scratch memory.
  ScratchWaveOffset,
};

struct Hardware {
  llvm::StringLiteral name;
  /// The `EF_AMDGPU_MACH` field of an ELF header.
  unsigned elfMachine;
  Manual manual;
  /// One bit for each `Feature`.
  uint32_t features;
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
  /// What the WAVESIZE field of COMPUTE_TMPRING_SIZE can express.
  uint64_t scratchBytesPerWave;

  bool has(Feature feature) const {
    return ((features >> unsigned(feature)) & 1) != 0;
  }
};

/// Null if the emulator does not know the chip.
const Hardware *findHardware(unsigned elfMachine);

} // namespace tilewright::amdgpu::emulator
