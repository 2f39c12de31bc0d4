// One numbering for all registers of a wave: the scalar ones as instructions
// encode them, then the vector ones.
#pragma once

#include "llvm/ADT/bit.h"

#include <array>
#include <cstdint>

namespace tilewright::amdgpu::emulator {

constexpr unsigned kFlatScratch = 102;
constexpr unsigned kXnackMask = 104;
constexpr unsigned kVcc = 106;
constexpr unsigned kFirstTrapTemporary = 108;
constexpr unsigned kM0 = 124;
constexpr unsigned kExec = 126;
/// The scalar condition code, kept as a register that holds 0 or 1.
constexpr unsigned kScc = 128;
constexpr unsigned kFirstVector = 130;

constexpr unsigned kMostLanes = 64;

template <typename T>
using PerLane = std::array<T, kMostLanes>;

/// One bit per lane.
using LaneMask = uint64_t;

constexpr bool hasLane(LaneMask mask, unsigned lane) {
  return ((mask >> lane) & 1) != 0;
}

template <typename Function>
void forEachLane(LaneMask mask, Function function) {
  for (; mask != 0; mask &= mask - 1)
    function(static_cast<unsigned>(llvm::countr_zero(mask)));
}

} // namespace tilewright::amdgpu::emulator
