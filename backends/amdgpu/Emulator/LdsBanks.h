// How long the LDS takes to serve one instruction.
//
// Each bank delivers one 4-byte word a cycle. The lanes are served in fixed
// groups that together ask for as many words as there are banks, and a group
// takes as many cycles as its busiest bank has different words.
#pragma once

#include "backends/amdgpu/Emulator/Hardware.h"
#include "backends/amdgpu/Emulator/Registers.h"

namespace tilewright::amdgpu::emulator {

struct LdsCycles {
  unsigned total = 0;
  /// The part of `total` that is due to bank conflicts.
  unsigned conflicts = 0;
};

/// Each of the `lanes` accesses `size` bytes at its address.
LdsCycles countLdsCycles(const Hardware &hardware,
                         const PerLane<uint32_t> &addresses, LaneMask lanes,
                         unsigned size, bool isRead);

} // namespace tilewright::amdgpu::emulator
