// How vector memory instructions compute the address of each lane.
#pragma once

#include "backends/amdgpu/Emulator/Instructions/Builder.h"

namespace tilewright::amdgpu::emulator {

/// A buffer resource: four scalar registers.
struct BufferDescriptor {
  static BufferDescriptor read(const Wave &wave, RegisterRange registers);
  /// What CDNA 2 kernels get for their scratch memory.
  static std::array<uint32_t, 4> forScratch();

  uint64_t base;
  uint32_t stride;
  uint32_t records;
  /// Lanes are interleaved word by word, as in scratch memory.
  bool isSwizzled;
};

/// Flat addresses: LDS and scratch appear in their apertures.
struct LaneAddresses {
  PerLane<uint64_t> addresses;
  /// The bytes from each address on that pass a buffer's range check.
  PerLane<uint32_t> bytesInRange;
};

class Addressing {
public:
  enum class Segment : uint8_t { Flat, Global, Scratch, Buffer };

  /// The operands that follow the address, such as `saddr`, start at `rest`.
  Addressing(Builder &builder, Segment segment, unsigned address,
             unsigned rest);

  /// For the active lanes.
  void compute(Wave &wave, LaneAddresses &result) const;

  int64_t immediateOffset() const { return immediate; }

private:
  void computeForBuffer(Wave &wave, LaneAddresses &result) const;

  Segment segment;
  Value vectorPart;
  Value scalarPart;
  int64_t immediate;
  RegisterRange descriptor;
  bool hasIndex = false;
  bool hasOffset = false;
};

} // namespace tilewright::amdgpu::emulator
