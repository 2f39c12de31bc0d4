// What the cost model needs to know of an instruction's encoding.
#pragma once

#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <string>

namespace tilewright::riscv {

/// The integer, float and vector registers in one numbering, and then `vl`.
using Register = uint8_t;
constexpr Register kFirstFloatRegister = 32;
constexpr Register kFirstVectorRegister = 64;
constexpr Register kVectorLength = 96;
constexpr unsigned kRegisterCount = 97;

struct Instruction {
  uint32_t word = 0;
  /// As "vfmacc.vf", or "addi" for c.addi. It is empty if LLVM does not know
  /// it.
  std::string mnemonic;
  bool mayLoad = false;
  bool mayStore = false;
  bool isBranch = false;
  /// In the order of the operands. A group is named by its first register.
  llvm::SmallVector<Register> reads;
  llvm::SmallVector<Register> writes;
};

Instruction decode(uint32_t word);

} // namespace tilewright::riscv
