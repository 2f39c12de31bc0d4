// The cost model that `compare`, `tune` and the benchmarks share.
//
// Beats are a model of throughput, not cycles: they know nothing of latency,
// caches, dual issue or slow dividers.
//
//   scalar, vset*, mask logic, moves of one element   1
//   other vector instructions           the registers in the widest group used
//   vrgather.vv, vcompress              the square of that
//   strided or indexed accesses, ordered sums         one for each element
#pragma once

#include "llvm/ADT/StringRef.h"

#include <compare>
#include <cstdint>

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

enum class InstructionKind : uint8_t {
  Scalar,
  ScalarFloat,
  VectorSetup,
  VectorFloat,
  VectorOther,
  VectorUnitStride,
  VectorStrided,
};

struct InstructionCost {
  InstructionKind kind;
  uint64_t beats = 1;
  /// The most elements that it can work on.
  uint64_t elements = 1;
};

InstructionCost getInstructionCost(uint32_t word, llvm::StringRef mnemonic,
                                   VectorState state, unsigned vlen);

} // namespace tilewright::riscv
