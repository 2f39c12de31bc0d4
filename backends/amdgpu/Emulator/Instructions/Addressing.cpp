#include "backends/amdgpu/Emulator/Instructions/Addressing.h"

namespace tilewright::amdgpu::emulator {

BufferDescriptor BufferDescriptor::read(const Wave &wave,
                                        RegisterRange registers) {
  uint64_t low = wave.readScalar(registers);
  unsigned swizzleShift =
      wave.hardware().has(Feature::TwoSwizzleBits) ? 62 : 63;
  return {.base = low & llvm::maskTrailingOnes<uint64_t>(48),
          .stride = uint32_t((low >> 48) & 0x3fff),
          .records = wave.scalars[registers.first + 2],
          .isSwizzled = (low >> swizzleShift) != 0};
}

std::array<uint32_t, 4> BufferDescriptor::forScratch() {
  constexpr uint32_t kSwizzle = 1U << 31;
  constexpr uint32_t kAddLaneWithStrideOf64 = 7U << 21;
  return {0, kSwizzle, UINT32_MAX, kAddLaneWithStrideOf64};
}

Addressing::Addressing(Builder &builder, Segment segment, unsigned address,
                       unsigned rest)
    : segment(segment), vectorPart(builder.read(address)),
      immediate(builder.integer("offset")) {
  if (segment == Segment::Buffer) {
    descriptor = builder.readScalarRegisters(rest++, 4);
    hasIndex = builder.flag("idxen");
    hasOffset = builder.flag("offen");
  }
  if (segment != Segment::Flat)
    scalarPart = builder.readUniform(rest);
}

void Addressing::computeForBuffer(Wave &wave, LaneAddresses &result) const {
  BufferDescriptor buffer = BufferDescriptor::read(wave, descriptor);
  uint64_t start = buffer.base + uint32_t(scalarPart.get(wave));
  if (buffer.isSwizzled && (hasIndex || start > UINT32_MAX))
    wave.fail("swizzled buffers are emulated only as scratch memory");

  forEachLane(wave.exec(), [&](unsigned lane) {
    uint64_t parts = vectorPart.get(wave, lane);
    uint32_t index = hasIndex ? parts : 0;
    uint32_t offset =
        (hasOffset ? parts >> (hasIndex ? 32 : 0) : 0) + immediate;
    if (buffer.isSwizzled) {
      // The scalar offset counts the bytes of all lanes together.
      result.addresses[lane] =
          kPrivateAperture + uint32_t((start / wave.laneCount) + offset);
      return;
    }
    // The scalar offset takes no part in the range check.
    result.addresses[lane] = start + (uint64_t(index) * buffer.stride) + offset;
    if (hasIndex && buffer.stride != 0)
      result.bytesInRange[lane] = index < buffer.records ? UINT32_MAX : 0;
    else
      result.bytesInRange[lane] =
          offset < buffer.records ? buffer.records - offset : 0;
  });
}

void Addressing::compute(Wave &wave, LaneAddresses &result) const {
  result.bytesInRange.fill(UINT32_MAX);
  if (segment == Segment::Buffer)
    return computeForBuffer(wave, result);
  uint64_t start = scalarPart.get(wave) + immediate;
  forEachLane(wave.exec(), [&](unsigned lane) {
    uint64_t address = start + vectorPart.get(wave, lane);
    result.addresses[lane] = segment == Segment::Scratch
                                 ? kPrivateAperture + uint32_t(address)
                                 : address;
  });
}

} // namespace tilewright::amdgpu::emulator
