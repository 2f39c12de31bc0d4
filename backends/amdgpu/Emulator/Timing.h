// A simple model of one compute unit, which replays the instructions that
// programs executed. It knows issue rates, latencies, waits, barriers, bank
// conflicts and occupancy, and nothing of cache hits or DRAM bandwidth.
#pragma once

#include "backends/amdgpu/Emulator/Emulator.h"
#include "backends/amdgpu/Emulator/Scheduler.h"

namespace tilewright::amdgpu::emulator {

/// `programs` is a sample of the grid, and must not be empty.
ModelledTiming modelTiming(const Kernel &kernel, unsigned ldsBytes,
                           llvm::ArrayRef<ProgramTrace> programs);

} // namespace tilewright::amdgpu::emulator
