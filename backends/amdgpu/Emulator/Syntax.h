// Parses the assembly text that LLVM prints for one instruction.
//
// LLVM does not install the headers that give meaning to the opcodes and
// operands of an AMDGPU MCInst, so its text is the stable interface:
//
//   v_add_f32_dpp v3, -|v3|, 1.0 row_shr:8 bound_ctrl:1
//   ^mnemonic ^encoding ^operands ^modifiers
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace tilewright::amdgpu::emulator {

struct Operand {
  enum class Kind : uint8_t {
    /// `off` or `null`: reads as zero and discards what is written.
    None,
    Scalar,
    Vector,
    Accumulator,
    /// An inline integer or an aperture: all 64 bits are in `bits`.
    Integer,
    /// A 32-bit literal, which the operand's type widens.
    Literal,
    /// An inline float: its bits depend on the operand's type.
    Real,
  };

  Kind kind = Kind::None;
  /// Scalar registers are numbered as in Registers.h, others within their file.
  unsigned index = 0;
  unsigned count = 0;
  uint64_t bits = 0;
  double real = 0;
  bool negate = false;
  bool absolute = false;
  bool signExtend = false;
  /// `v1.h`: the upper 16 bits.
  bool highHalf = false;

  bool isVector() const {
    return kind == Kind::Vector || kind == Kind::Accumulator;
  }
  bool isRegister() const { return kind == Kind::Scalar || isVector(); }
};

/// `name`, `name:value` or `name(value)`.
struct Modifier {
  llvm::StringRef name;
  llvm::StringRef value;
};

struct Statement {
  llvm::StringRef mnemonic;
  /// Whether the mnemonic ended in `_e32`, `_e64`, `_sdwa` or `_dpp`.
  bool hasEncodingSuffix = false;
  llvm::SmallVector<Operand, 6> operands;
  llvm::SmallVector<Modifier, 4> modifiers;
};

/// The result refers to `text`. Any word that is no operand is a modifier.
Statement parseStatement(llvm::StringRef text);

} // namespace tilewright::amdgpu::emulator
