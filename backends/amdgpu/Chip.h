// The one table of facts about the AMD chips that Tilewright compiles for.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tilewright::amdgpu {

/// The generation of a chip. CDNA has MFMA instructions and 64 lanes a wave;
/// RDNA has WMMA instructions and 32.
enum class Family { CDNA2, CDNA3, CDNA4, RDNA3, RDNA4 };

/// What the `fp8` and `bf8` in a chip's mnemonics mean.
enum class Fp8Flavor {
  None,
  FNUZ, ///< f8E4M3FNUZ and f8E5M2FNUZ.
  OCP,  ///< f8E4M3FN and f8E5M2.
};

struct Chip {
  /// The name of the target, and of the processor in LLVM.
  llvm::StringLiteral name;
  Family family;
  /// The number by which ROCm's device libraries know the chip.
  unsigned isaVersion;
  unsigned waveSize;
  /// As HIP counts them, on the largest card with this chip.
  unsigned computeUnits;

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

  Fp8Flavor fp8 = Fp8Flavor::None;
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

  bool isCDNA() const { return family <= Family::CDNA4; }
  bool isRDNA() const { return !isCDNA(); }
};

/// The most lanes in a workgroup, on every chip.
constexpr unsigned kMaxWorkgroupSize = 1024;

llvm::ArrayRef<Chip> allChips();

/// Returns null for a name that is not in the table.
const Chip *findChip(llvm::StringRef name);

} // namespace tilewright::amdgpu
