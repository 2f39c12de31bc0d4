// What all memory instructions share: how the end of a mnemonic describes the
// data, and how that data sits in registers.
#pragma once

#include "backends/amdgpu/Emulator/Instructions/Builder.h"

namespace tilewright::amdgpu::emulator {

/// The most bytes that one lane of a vector instruction moves.
constexpr unsigned kWidestAccess = 16;
using LaneBytes = std::array<uint8_t, kWidestAccess>;

struct Transfer {
  /// From the words after `load_` or `store_`, such as "dwordx4" or
  /// "d16_hi_u8".
  static std::optional<Transfer> parse(llvm::StringRef suffix,
                                       const Hardware &hardware);

  unsigned registerCount() const { return llvm::divideCeil(bytes, 4); }
  uint32_t writtenBits() const;

  /// For a value of up to 4 bytes.
  uint32_t extend(const uint8_t *data) const;
  void toRegisters(Wave &wave, unsigned first, unsigned lane,
                   const LaneBytes &data) const;
  LaneBytes fromRegisters(Wave &wave, unsigned first, unsigned lane) const;

  unsigned bytes = 0;
  bool isSigned = false;
  /// `d16`: only one half of the register takes part.
  bool usesHalf = false;
  bool usesHighHalf = false;
  /// With ECC, as on CDNA, a `d16` load clears the other half.
  bool preservesOtherHalf = true;
};

struct Atomic {
  /// From a name such as "umax_x2", "add_rtn_f32" or "pk_add_bf16".
  static std::optional<Atomic> parse(llvm::StringRef suffix);

  /// Updates `memory` and returns what it held. `other` is the value to compare
  /// with, or the second operand of `ds_mskor`.
  uint64_t apply(uint8_t *memory, uint64_t data, uint64_t other) const;

  uint64_t (*combine)(uint64_t old, uint64_t data, uint64_t other) = nullptr;
  unsigned bytes = 4;
  bool hasOther = false;
};

/// Writes one or two registers of a lane.
void setLane(Wave &wave, RegisterRange registers, unsigned lane,
             uint64_t value);

} // namespace tilewright::amdgpu::emulator
