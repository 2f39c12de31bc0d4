// The one table of facts about the NVIDIA chips that Tilewright compiles for.

#pragma once

#include "llvm/ADT/StringRef.h"

namespace tilewright::nvptx {

struct Chip {
  /// The name of the target, and of the processor in LLVM.
  llvm::StringLiteral name;
  llvm::StringLiteral architecture;
  unsigned capability;
  /// The most shared memory that one program may have.
  unsigned sharedBytes;
  /// On the largest card with this chip.
  unsigned multiprocessors;
  /// As a feature of LLVM's. It must be a version that knows the chip.
  llvm::StringLiteral ptxVersion = "+ptx80";
  /// `atom.add.bf16`, and sums and products of bf16 pairs.
  bool hasBf16Arithmetic = false;
  /// `cvt` to e4m3 and e5m2.
  bool hasFp8Conversions = false;
};

inline constexpr Chip kChips[] = {
    {.name = "sm_80",
     .architecture = "Ampere",
     .capability = 80,
     .sharedBytes = 163 * 1024,
     .multiprocessors = 108},
    {.name = "sm_90",
     .architecture = "Hopper",
     .capability = 90,
     .sharedBytes = 227 * 1024,
     .multiprocessors = 132,
     .hasBf16Arithmetic = true,
     .hasFp8Conversions = true},
};

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kMaxWarps = 32;
/// The registers of one multiprocessor, and the most that a lane can name.
inline constexpr unsigned kRegisterFile = 64 * 1024;
inline constexpr unsigned kMaxRegisters = 255;

} // namespace tilewright::nvptx
