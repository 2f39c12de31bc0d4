// The one table of facts about the AMD chips that Tilewright compiles for.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace tilewright::amdgpu {

/// A set of matrix instructions, numbered as in the `version` of its layouts.
/// Each is one bit, so that an instruction can list the units that have it.
enum MatrixUnit : uint8_t {
  Mfma2 = 1 << 0,
  Mfma3 = 1 << 1,
  Mfma4 = 1 << 2,
  Wmma1 = 1 << 3,
  Wmma2 = 1 << 4,
};

/// The values of a memory instruction's cache-policy operand.
struct CachePolicy {
  uint32_t streaming;
  uint32_t gpuScope;
  uint32_t systemScope;
};

/// The idle cycles that software must leave between dependent instructions.
struct WaitStates {
  /// From a wide store until its data may be overwritten.
  unsigned afterWideStore;
  /// From a vector instruction that writes a scalar register to one that reads.
  unsigned afterScalarResult;
  /// From an fp64 MFMA to the vector ALU, and to the next MFMA's addend.
  unsigned fp64ResultToAlu;
  unsigned fp64ResultToAddend;
  /// What other MFMAs need beyond their own passes, for the same two uses.
  unsigned matrixResultToAlu;
  unsigned matrixResultToAddend;
  /// Whether fp32 MFMAs run on a unit of their own, with shorter waits.
  bool hasSeparateFp32Unit;
};

/// Code asks for the feature that it needs, and never for the chip's name or
/// architecture, so a new chip is one more row of the table.
struct Chip {
  /// The name of the target, and of the processor in LLVM.
  llvm::StringLiteral name;
  /// Only for descriptions.
  llvm::StringLiteral architecture;
  /// The number by which ROCm's device libraries know the chip.
  unsigned isaVersion;
  unsigned waveSize;
  /// As HIP counts them, on the largest card with this chip.
  unsigned computeUnits;
  /// Of that card: its peak clock, the L2 cache that a unit shares, and the
  /// memory that one device has.
  unsigned clockMegahertz;
  unsigned l2Mebibytes;
  unsigned memoryGibibytes;

  /// The most LDS that one workgroup may have.
  unsigned ldsBytes;
  /// The LDS that the workgroups on four SIMDs share.
  unsigned ldsPoolBytes;
  /// The number of 4-byte banks of LDS.
  unsigned ldsBanks;

  /// The registers of one SIMD lane, which its resident waves share.
  unsigned vgprFile;
  /// A wave's registers are allocated in multiples of this.
  unsigned vgprGranule;
  /// The most registers that one wave may have, AGPRs included.
  unsigned maxVgprsPerWave;
  unsigned maxWavesPerSimd;

  MatrixUnit matrixUnit;
  CachePolicy cachePolicy;
  /// The last word of a buffer descriptor: raw 32-bit data, checked by offset.
  uint32_t descriptorFlags;
  /// Absent if the hardware waits by itself, or through `aluCounterWait`.
  std::optional<WaitStates> waitStates;
  /// The operand of the `s_waitcnt_depctr` that settles this chip's hazards.
  uint32_t aluCounterWait = 0;

  bool hasKernargPreload = false;
  /// `v_pk_add_f32`, `v_pk_mul_f32` and `v_pk_fma_f32`.
  bool hasPackedF32 = false;
  /// `v_cvt_pk_bf16_f32`.
  bool hasBf16Rounding = false;
  /// `v_permlane16_swap_b32` and `v_permlane32_swap_b32`.
  bool hasPermlaneSwap = false;
  /// `ds_read_b64_tr_b16` and its siblings.
  bool hasTransposingLdsRead = false;
  bool hasScaledMfma = false;
  /// Matrix and dot instructions take denormal f16 and bf16 factors as zero.
  bool flushesDenormalFactors = false;
  /// Matrix instructions run beside the vector ALU, instead of on it.
  bool overlapsMatrixWork = false;
  /// DPP's `row_xmask`, and `v_permlanex16_b32`.
  bool hasRowXor = false;
  /// DPP's `row_bcast`.
  bool hasRowBroadcast = false;
  /// A mode bit makes `min` and `max` quieten signalling NaNs.
  bool hasIeeeMode = false;
  /// A workgroup's fence does not wait for stores to global memory.
  bool fenceLeavesStoresInFlight = false;
  /// A write to a scalar register must be waited for before it is read.
  bool hasScalarWriteHazard = false;

  /// Code uses whole registers for 16-bit values, where LLVM would use halves.
  bool avoidsTrue16 = false;
  /// LLVM 22 would fold DPP into 64-bit additions and multiply-adds, in forms
  /// that the chip cannot encode.
  bool avoidsDppCombining = false;

  bool hasMfma() const { return (matrixUnit & (Mfma2 | Mfma3 | Mfma4)) != 0; }
};

/// The most lanes in a workgroup, on every chip.
constexpr unsigned kMaxWorkgroupSize = 1024;

llvm::ArrayRef<Chip> allChips();

/// Returns null for a name that is not in the table.
const Chip *findChip(llvm::StringRef name);

} // namespace tilewright::amdgpu
