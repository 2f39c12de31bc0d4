// How many warps stay resident on a GPU, given what each of them uses.

#pragma once

namespace tilewright::ttg {

/// The SIMDs of a compute unit, over which a workgroup's warps are spread.
inline constexpr unsigned kSimdsPerUnit = 4;

/// A group of SIMDs with one pool of shared memory. Registers are counted for
/// one lane, in words of 32 bits.
struct ComputeUnit {
  /// The registers of one SIMD, which its resident warps share.
  unsigned registerFile = 512;
  /// A warp's registers are allocated in multiples of this.
  unsigned registerGranule = 1;
  /// The most registers that one warp may have.
  unsigned maxRegisters = 256;
  unsigned maxWarpsPerSimd = 16;
  unsigned sharedPoolBytes = 64 * 1024;

  /// The most registers that a warp may use if `warpsPerSimd` are to fit.
  unsigned getRegisterBudget(unsigned warpsPerSimd) const;

  /// The warps resident on one SIMD, in whole workgroups of `numWarps` warps
  /// that each use `registers`, and together `sharedBytes`.
  double getOccupancy(unsigned registers, unsigned sharedBytes,
                      unsigned numWarps) const;
};

} // namespace tilewright::ttg
