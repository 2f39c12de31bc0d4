// Instructions that move data between the lanes of a wave.
#include "backends/amdgpu/Emulator/Instructions/Families.h"

namespace tilewright::amdgpu::emulator {
namespace {

using llvm::StringRef;

/// What a lane gets when the lane that it reads from is inactive.
enum class InactiveSource : uint8_t { ItsValue, Zero, NoWrite };

/// Each active lane reads from the lane that `sourceOf(wave, lane)` names.
template <typename SourceOf>
Action gatherLanes(RegisterRange to, RegisterRange from,
                   InactiveSource inactive, SourceOf sourceOf) {
  return [=](Wave &wave) {
    LaneMask exec = wave.exec();
    const PerLane<uint32_t> &values = wave.vector(from.first);
    PerLane<uint32_t> result = wave.vector(to.first);
    forEachLane(exec, [&](unsigned lane) {
      unsigned source = sourceOf(wave, lane) % wave.laneCount;
      if (hasLane(exec, source) || inactive == InactiveSource::ItsValue)
        result[lane] = values[source];
      else if (inactive == InactiveSource::Zero)
        result[lane] = 0;
    });
    wave.vector(to.first) = result;
  };
}

Action decodeLaneAccess(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (name == "v_writelane_b32") {
    RegisterRange to = builder.writeVector(0, 1);
    Value value = builder.readUniform(1);
    Value lane = builder.readUniform(2);
    return [=](Wave &wave) {
      wave.vector(to.first)[lane.get(wave) % wave.laneCount] = value.get(wave);
    };
  }
  bool isFirst = name == "v_readfirstlane_b32";
  if (!isFirst && name != "v_readlane_b32")
    return nullptr;
  RegisterRange to = builder.writeScalar(0);
  Value from = builder.read(1);
  Value lane = isFirst ? Value{} : builder.readUniform(2);
  return [=](Wave &wave) {
    // With no active lane, the count of 64 wraps around to lane 0.
    uint64_t chosen = isFirst ? llvm::countr_zero(wave.exec()) : lane.get(wave);
    wave.writeScalar(to, from.get(wave, chosen % wave.laneCount));
  };
}

/// CDNA 4: the odd rows of one register trade places with the even rows of
/// another. A row has 16 or 32 lanes.
Action decodeRowSwap(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (!name.starts_with("v_permlane") || !name.ends_with("_swap_b32"))
    return nullptr;
  unsigned row = name.contains("16") ? 16 : 32;
  bool fetchesInactive = builder.integer("fi") != 0;
  bool readsZero = builder.integer("bound_ctrl") != 0;
  RegisterRange first = builder.readImplicit(builder.writeVector(0, 1));
  RegisterRange second = builder.readImplicit(builder.writeVector(1, 1));
  return [=](Wave &wave) {
    std::array old = {wave.vector(first.first), wave.vector(second.first)};
    LaneMask exec = wave.exec();
    forEachLane(exec, [&](unsigned lane) {
      bool isOdd = (lane & row) != 0;
      uint32_t &word = wave.vector(isOdd ? first.first : second.first)[lane];
      if (fetchesInactive || hasLane(exec, lane ^ row))
        word = old[isOdd ? 1 : 0][lane ^ row];
      else if (readsZero)
        word = 0;
    });
  };
}

/// RDNA: any permutation within a row of 16, or from the neighbouring row.
Action decodeRowPermute(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (!name.starts_with("v_permlane"))
    return nullptr;
  RegisterRange to = builder.writeVector(0, 1);
  RegisterRange from = builder.readVector(1, 1);
  if (name == "v_permlane64_b32" && builder.waveSize() == 32)
    return [](Wave &) {};
  if (name == "v_permlane64_b32")
    return gatherLanes(to, from, InactiveSource::ItsValue,
                       [](Wave &, unsigned lane) { return lane ^ 32; });

  // The `fi` and `bound_ctrl` bits are printed as `op_sel`.
  unsigned flags = builder.bitList("op_sel");
  InactiveSource inactive = InactiveSource::NoWrite;
  if (flags != 0)
    inactive =
        (flags & 1) != 0 ? InactiveSource::ItsValue : InactiveSource::Zero;
  unsigned crossing = name.contains("x16") ? 16 : 0;
  bool isVariable = name.contains("_var_");
  std::array selectors = {builder.read(2),
                          isVariable ? Value{} : builder.read(3)};
  return gatherLanes(to, from, inactive, [=](Wave &wave, unsigned lane) {
    uint64_t choice =
        isVariable ? selectors[0].get(wave, lane)
                   : selectors[lane / 8 % 2].get(wave, 0) >> (lane % 8 * 4);
    return ((lane & ~15U) ^ crossing) | (choice & 15);
  });
}

/// The lane that `ds_swizzle_b32` reads, for each of its modes.
unsigned swizzleSource(unsigned lane, unsigned pattern) {
  unsigned mask = pattern & 31;
  unsigned group = lane & ~31U;
  if (pattern >= 0xe000) { // The permutation of a Fourier transform.
    unsigned reversed = llvm::reverseBits(uint8_t(lane & 31)) >> 3;
    return group | (reversed >> llvm::popcount(mask)) | (lane & mask);
  }
  if (pattern >= 0xc000) { // A rotation.
    unsigned amount = (pattern >> 5) & 31;
    unsigned rotated = (pattern & 0x400) != 0 ? lane - amount : lane + amount;
    return group | (lane & mask) | (rotated & ~mask & 31);
  }
  if (pattern >= 0x8000) // Any permutation of four.
    return (lane & ~3U) | ((pattern >> (lane % 4 * 2)) & 3);
  return group | ((((lane & mask) | (pattern >> 5)) ^ (pattern >> 10)) & 31);
}

Action decodeCrossbarPattern(Builder &builder) {
  StringRef name = builder.mnemonic();
  bool scatters = name == "ds_permute_b32";
  if (!scatters && name != "ds_swizzle_b32" &&
      !name.starts_with("ds_bpermute_"))
    return nullptr;
  RegisterRange to = builder.writeVector(0, 1);
  RegisterRange first = builder.readVector(1, 1);
  unsigned offset = builder.immediate16();
  if (name == "ds_swizzle_b32")
    return gatherLanes(
        to, first, InactiveSource::Zero,
        [=](Wave &, unsigned lane) { return swizzleSource(lane, offset); });

  RegisterRange data = builder.readVector(2, 1);
  unsigned reach = builder.hardware().has(Feature::PermuteByHalves)
                       ? 32
                       : builder.waveSize();
  auto otherLane = [=](Wave &wave, unsigned lane) {
    unsigned address = wave.vector(first.first)[lane] + offset;
    return (lane & ~(reach - 1)) | (address / 4 % reach);
  };
  if (!scatters) {
    InactiveSource inactive =
        name.contains("_fi_") ? InactiveSource::ItsValue : InactiveSource::Zero;
    return gatherLanes(to, data, inactive, otherLane);
  }
  return [=](Wave &wave) {
    PerLane<uint32_t> received = {};
    forEachLane(wave.exec(), [&](unsigned lane) {
      received[otherLane(wave, lane)] = wave.vector(data.first)[lane];
    });
    forEachLane(wave.exec(), [&](unsigned lane) {
      wave.vector(to.first)[lane] = received[lane];
    });
  };
}

/// These use the LDS's crossbar and its counter, but none of its memory.
Action decodeCrossbarMove(Builder &builder) {
  Action move = decodeCrossbarPattern(builder);
  if (!move)
    return nullptr;
  builder.modifier("offset");
  builder.instruction.kind = InstructionClass::LdsOther;
  builder.instruction.queue = Queue::Lds;
  return [=](Wave &wave) {
    move(wave);
    wave.issue(Queue::Lds);
    wave.charge(wave.laneCount / 32);
  };
}

} // namespace

Action decodeCrossLane(Builder &builder) {
  builder.instruction.kind = InstructionClass::VectorAlu;
  for (auto decode :
       {decodeLaneAccess, decodeRowSwap, decodeRowPermute, decodeCrossbarMove})
    if (Action action = decode(builder))
      return action;
  return nullptr;
}

} // namespace tilewright::amdgpu::emulator
