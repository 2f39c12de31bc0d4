// What one instruction asks of a core: a unit for some cycles, and registers.
#pragma once

#include "backends/riscv/CostModel/Cores.h"
#include "backends/riscv/CostModel/Decoder.h"

#include <compare>

namespace tilewright::riscv {

/// What the last vset* instruction chose, as far as its encoding tells.
struct VectorState {
  /// The element width and the group multiplier. If they are unknown, the most
  /// expensive choice is assumed, which is e8 and m8.
  uint32_t vtype = 0b000011;
  uint32_t maxLength = UINT32_MAX;

  /// The state after `word`, which may be any instruction.
  VectorState after(uint32_t word) const;

  auto operator<=>(const VectorState &) const = default;
};

enum class Unit : uint8_t {
  Integer,
  Branch,
  Multiplier,
  Memory,
  Float,
  VectorInteger,
  VectorFloat,
  VectorMemory,
};
constexpr unsigned kUnitCount = 8;

/// The classes in which `compare` reports what ran.
enum class InstructionKind : uint8_t {
  Scalar,
  ScalarFloat,
  VectorSetup,
  VectorFloat,
  VectorOther,
  VectorUnitStride,
  VectorStrided,
};

struct Demand {
  InstructionKind kind = InstructionKind::Scalar;
  Unit unit = Unit::Integer;
  InstructionTiming timing;
  /// Of a group that arithmetic reads, only the first register is listed. That
  /// is enough unless smaller instructions wrote the group's parts.
  llvm::SmallVector<Register> reads;
  llvm::SmallVector<Register> writes;
  /// The most elements that it can work on, and the bits of its group.
  uint64_t elements = 1;
  uint64_t bits = 0;
};

/// A core as it is emulated. If `vlen` is not the core's own, an instruction
/// takes as long as one that works on as many bits takes on the real core.
struct EmulatedCore {
  const Core &core;
  unsigned vlen = core.vlen;
};

Demand getDemand(const Instruction &instruction, VectorState state,
                 const EmulatedCore &machine);

} // namespace tilewright::riscv
