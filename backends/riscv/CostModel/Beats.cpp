#include "backends/riscv/CostModel/Beats.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>

using namespace llvm;

namespace tilewright::riscv {
namespace {

/// The fields of a 32-bit instruction, named as in the ISA manual.
struct Encoding {
  uint32_t word;

  uint32_t bits(unsigned low, unsigned count) const {
    return (word >> low) & maskTrailingOnes<uint32_t>(count);
  }
  uint32_t opcode() const { return bits(0, 7); }
  uint32_t rd() const { return bits(7, 5); }
  uint32_t funct3() const { return bits(12, 3); }
  uint32_t rs1() const { return bits(15, 5); }
  uint32_t rs2() const { return bits(20, 5); }
  uint32_t funct6() const { return bits(26, 6); }
};

enum Opcode : uint8_t {
  LoadFp = 0x07,
  StoreFp = 0x27,
  OpFp = 0x53,
  OpV = 0x57
};
enum Category : uint8_t {
  OpFVV = 1,
  OpMVV = 2,
  OpFVF = 5,
  OpMVX = 6,
  OpCfg = 7
};

/// The register group that a state selects.
struct Group {
  Group(VectorState state, unsigned vlen)
      : elementBits(8U << ((state.vtype >> 3) & 7)),
        registers(std::ldexp(1.0, SignExtend32<3>(state.vtype))),
        elements(std::clamp<double>(vlen * registers / elementBits, 1,
                                    std::max(state.maxLength, 1U))) {}

  unsigned elementBits;
  /// LMUL, which may be a fraction.
  double registers;
  uint64_t elements;
};

} // namespace

VectorState VectorState::after(uint32_t word) const {
  Encoding code{word};
  if (code.opcode() != OpV || code.funct3() != OpCfg)
    return *this;
  uint32_t chosen = code.bits(20, 6);
  bool hasImmediateLength = code.bits(30, 2) == 3;
  if (hasImmediateLength)
    return {chosen, code.rs1()};
  bool takesTypeFromRegister = code.bits(31, 1) != 0;
  if (takesTypeFromRegister)
    return {};
  bool keepsLength = code.rd() == 0 && code.rs1() == 0;
  return {chosen, keepsLength ? maxLength : UINT32_MAX};
}

static uint64_t toBeats(double registers) {
  return static_cast<uint64_t>(std::max(registers, 1.0));
}

static InstructionCost getAccessCost(Encoding code, const Group &group) {
  constexpr uint32_t kWholeRegisters = 8;
  constexpr uint32_t kMask = 11;
  uint64_t fields = code.bits(29, 3) + 1;
  if (code.bits(26, 2) != 0)
    return {InstructionKind::VectorStrided, fields * group.elements,
            group.elements};
  if (code.rs2() == kWholeRegisters || code.rs2() == kMask)
    return {InstructionKind::VectorUnitStride, fields, group.elements};
  unsigned width = code.funct3() == 0 ? 8 : 1U << (code.funct3() - 1);
  return {InstructionKind::VectorUnitStride,
          fields * toBeats(group.registers * width / group.elementBits),
          group.elements};
}

static uint64_t getArithmeticBeats(Encoding code, StringRef name,
                                   const Group &group) {
  auto startsWith = [&](std::initializer_list<StringRef> prefixes) {
    return any_of(prefixes, [&](StringRef p) { return name.starts_with(p); });
  };
  bool movesOneElement =
      code.funct6() == 0x10 &&
      is_contained<uint32_t>({OpFVV, OpMVV, OpFVF, OpMVX}, code.funct3());
  bool isMaskLogic = code.funct3() == OpMVV && code.funct6() >> 3 == 3;
  if (movesOneElement || isMaskLogic || startsWith({"vmsbf", "vmsif", "vmsof"}))
    return 1;
  if (name.starts_with("vmv") && name.ends_with("r.v"))
    return code.rs1() + 1;
  if (name.contains("redosum"))
    return group.elements;
  if (startsWith({"vrgather.vv", "vrgatherei16", "vcompress"}))
    return toBeats(group.registers) * toBeats(group.registers);
  bool hasWideOperand = startsWith({"vw", "vfw", "vfncvt", "vnclip", "vnsr"}) &&
                        !name.contains("wred");
  return toBeats(hasWideOperand ? 2 * group.registers : group.registers);
}

InstructionCost getInstructionCost(uint32_t word, StringRef mnemonic,
                                   VectorState state, unsigned vlen) {
  Encoding code{word};
  uint32_t opcode = code.opcode();
  // The other widths of these opcodes are scalar floats.
  bool hasVectorWidth = code.funct3() == 0 || code.funct3() >= 5;
  if ((opcode == LoadFp || opcode == StoreFp) && hasVectorWidth)
    return getAccessCost(code, Group(state, vlen));

  if (opcode != OpV) {
    bool isFusedMultiply = (opcode & 0x73) == 0x43;
    bool isFloat =
        (opcode == OpFp || isFusedMultiply) && !mnemonic.starts_with("fmv");
    return {isFloat ? InstructionKind::ScalarFloat : InstructionKind::Scalar};
  }
  if (code.funct3() == OpCfg)
    return {InstructionKind::VectorSetup};
  Group group(state, vlen);
  bool isFloat = code.funct3() == OpFVV || code.funct3() == OpFVF;
  return {isFloat ? InstructionKind::VectorFloat : InstructionKind::VectorOther,
          getArithmeticBeats(code, mnemonic, group), group.elements};
}

} // namespace tilewright::riscv
