// The instruction families. Each function returns null for a mnemonic that
// belongs to another family.
#pragma once

#include "backends/amdgpu/Emulator/Instructions/Builder.h"

namespace tilewright::amdgpu::emulator {

/// Branches, waits, barriers and hardware registers.
Action decodeControl(Builder &builder);
Action decodeScalarAlu(Builder &builder);
Action decodeScalarMemory(Builder &builder);
/// `global_`, `flat_`, `scratch_` and `buffer_` instructions.
Action decodeVectorMemory(Builder &builder);
Action decodeLdsAccess(Builder &builder);
/// Instructions that only move data between lanes.
Action decodeCrossLane(Builder &builder);
Action decodeMatrix(Builder &builder);
/// Lane-wise arithmetic, with the scalar float instructions of RDNA 4.
Action decodeVectorAlu(Builder &builder);

} // namespace tilewright::amdgpu::emulator
