// Hands the parts of a statement to the family that decodes it.
//
// Taking an operand checks it and enters it among the instruction's reads or
// writes. The first problem is kept for `finish`, so families need no error
// handling. A modifier that no family asked for is a problem too: ignoring it
// could only give a wrong result.
#pragma once

#include "backends/amdgpu/Emulator/CodeObject.h"
#include "backends/amdgpu/Emulator/Instruction.h"
#include "backends/amdgpu/Emulator/Syntax.h"
#include "backends/amdgpu/Emulator/Wave.h"

#include "llvm/ADT/Twine.h"

#include <optional>

namespace tilewright::amdgpu::emulator {

/// A register or a constant of up to 64 bits.
struct Value {
  /// Empty for a constant.
  RegisterRange registers;
  uint64_t constant = 0;

  bool isVector() const { return registers.first >= kFirstVector; }

  /// For a value that is no vector.
  uint64_t get(const Wave &wave) const {
    return registers.count == 0 ? constant : wave.readScalar(registers);
  }
  uint64_t get(Wave &wave, unsigned lane) const {
    if (!isVector())
      return get(wave);
    uint64_t high =
        registers.count > 1 ? wave.vector(registers.first + 1)[lane] : 0;
    return (high << 32) | wave.vector(registers.first)[lane];
  }
};

class Builder {
public:
  /// `instruction` has the text, and receives what the family finds out.
  Builder(const Kernel &kernel, Instruction &instruction, uint32_t firstWord);

  const Hardware &hardware() const { return *kernel.hardware; }
  unsigned waveSize() const { return kernel.waveSize(); }
  llvm::StringRef mnemonic() const { return statement.mnemonic; }
  bool hasEncodingSuffix() const { return statement.hasEncodingSuffix; }
  /// The immediate of SOPK and SOPP, and the offsets of DS instructions.
  uint16_t immediate16() const { return firstWord; }

  /// Moves on to the second half of a dual-issue instruction.
  void advanceToSecondHalf();

  unsigned operandCount() const { return statement.operands.size(); }
  const Operand &operand(unsigned index);

  /// Operands that must be vector registers, `count` of them unless that is 0.
  RegisterRange readVector(unsigned index, unsigned count = 0);
  RegisterRange writeVector(unsigned index, unsigned count = 0);
  RegisterRange readScalarRegisters(unsigned index, unsigned count);
  /// Empty for `null`.
  RegisterRange writeScalar(unsigned index);
  /// Any operand. An inline float becomes fp32, or fp64 if `wide`.
  Value read(unsigned index, bool wide = false);
  /// The same, but not a vector register.
  Value readUniform(unsigned index, bool wide = false);
  /// For registers that the text does not name.
  RegisterRange readImplicit(RegisterRange range);
  RegisterRange writeImplicit(RegisterRange range);
  /// VCC or EXEC, as wide as the wave.
  RegisterRange maskRegisters(unsigned first) const {
    return {first, waveSize() / 32};
  }

  std::optional<llvm::StringRef> modifier(llvm::StringRef name);
  bool flag(llvm::StringRef name) { return modifier(name).has_value(); }
  int64_t integer(llvm::StringRef name, int64_t fallback = 0);
  /// The elements of `name:[a,b,c]`; empty if there is no such modifier.
  llvm::SmallVector<unsigned, 8> list(llvm::StringRef name);
  /// Such a list of zeros and ones, with its first element in bit 0.
  unsigned bitList(llvm::StringRef name, unsigned fallback = 0);
  /// For modifiers that do not change what an instruction computes.
  void ignoreCachePolicy();
  void ignoreAllModifiers() { askedFor = ~0U; }

  void reject(const llvm::Twine &reason);
  /// The first problem; empty if there was none.
  std::string finish();

  Instruction &instruction;

private:
  RegisterRange resolve(const Operand &operand);
  RegisterRange resolveVector(unsigned index, unsigned count);
  void checkModifiers();

  const Kernel &kernel;
  uint32_t firstWord;
  Statement statement;
  llvm::StringRef secondHalf;
  /// One bit per modifier.
  uint32_t askedFor = 0;
  std::string problem;
};

} // namespace tilewright::amdgpu::emulator
