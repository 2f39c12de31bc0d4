#include "backends/riscv/CostModel/Demand.h"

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
  uint32_t mop() const { return bits(26, 2); }
  uint32_t nf() const { return bits(29, 3); }
  bool isMasked() const { return bits(25, 1) == 0; }

  bool setsVectorState() const { return opcode() == 0x57 && funct3() == 7; }
};

/// Mnemonics that start in one of these ways, and their class.
template <typename Op>
struct Family {
  Op op;
  std::initializer_list<StringRef> prefixes;
};

/// The first family that matches counts.
const Family<ScalarOp> kScalarFamilies[] = {
    {ScalarOp::Branch, {"vset", "j"}},
    {ScalarOp::Multiply32, {"mulw"}},
    {ScalarOp::Multiply64, {"mul"}},
    {ScalarOp::Divide32, {"divw", "divuw", "remw", "remuw"}},
    {ScalarOp::Divide64, {"div", "rem"}},
    {ScalarOp::Integer, {"fence"}},
    {ScalarOp::FloatMultiplyAdd, {"fmadd", "fmsub", "fnm"}},
    {ScalarOp::FloatDivide, {"fdiv", "fsqrt"}},
    {ScalarOp::FloatToInteger,
     {"fcvt.w", "fcvt.l", "fmv.x", "feq", "flt", "fle", "fclass"}},
    {ScalarOp::Float, {"f"}},
};

/// Widening and narrowing instructions are listed by their plain forms.
const Family<VectorOp> kVectorFamilies[] = {
    {VectorOp::MatrixProduct, {"vmadot"}},
    {VectorOp::MaskToScalar, {"vfirst", "vcpop.m"}},
    {VectorOp::Insert, {"vmv.s", "vfmv.s", "vmsbf", "vmsif", "vmsof"}},
    {VectorOp::Extract, {"vmv.x", "vfmv.f"}},
    {VectorOp::MaskLogic, {"vmand", "vmnand", "vmor", "vmnor", "vmx"}},
    {VectorOp::Compare, {"vms", "vmf", "vmadc"}},
    {VectorOp::Logic, {"vand", "vor", "vxor", "vmerge", "vmv", "vadc", "vsbc"}},
    {VectorOp::Multiply, {"vmul", "vmacc", "vmadd", "vnms", "vsmul"}},
    {VectorOp::Divide, {"vdiv", "vrem"}},
    {VectorOp::Reduce, {"vred", "vwred"}},
    {VectorOp::Gather, {"vrgather.vv", "vrgatherei16"}},
    {VectorOp::Compress, {"vcompress"}},
    {VectorOp::SlideDown, {"vslidedown", "vslide1down", "vfslide1down"}},
    {VectorOp::SlideUp,
     {"vslide", "vfslide", "vid", "viota", "vrgather", "vfrec7", "vfrsqrt7",
      "vfclass", "vbrev", "vrev8", "vclz", "vctz", "vcpop"}},
    {VectorOp::Shift,
     {"vsll", "vsr", "vssr", "vclip", "vro", "vzext", "vsext"}},
    {VectorOp::OrderedSum, {"vfredosum", "vfwred"}},
    {VectorOp::FloatReduce, {"vfred"}},
    {VectorOp::FloatDivide, {"vfdiv.vv"}},
    {VectorOp::FloatDivideByScalar, {"vfdiv", "vfrdiv"}},
    {VectorOp::FloatSqrt, {"vfsqrt"}},
    {VectorOp::FloatConvert,
     {"vfcvt", "vfsgnj", "vfmv", "vfmerge", "vfadd.w", "vfsub.w"}},
    {VectorOp::FloatMultiplyAdd, {"vfmacc", "vfmadd", "vfms", "vfnm"}},
    {VectorOp::Float, {"vf"}},
};

bool startsWithAny(StringRef text, ArrayRef<StringRef> prefixes) {
  return any_of(prefixes, [&](StringRef p) { return text.starts_with(p); });
}

template <typename Op>
Op classify(StringRef mnemonic, ArrayRef<Family<Op>> families, Op otherwise) {
  for (const auto &[op, prefixes] : families)
    if (startsWithAny(mnemonic, prefixes))
      return op;
  return otherwise;
}

ScalarOp classifyScalar(const Instruction &instruction) {
  if (instruction.mayLoad && instruction.mayStore)
    return ScalarOp::Atomic;
  if (instruction.mayLoad || instruction.mayStore)
    return instruction.mayLoad ? ScalarOp::Load : ScalarOp::Store;
  if (instruction.isBranch)
    return ScalarOp::Branch;
  return classify<ScalarOp>(instruction.mnemonic, kScalarFamilies,
                            ScalarOp::Integer);
}

Unit getUnit(ScalarOp op) {
  switch (op) {
  case ScalarOp::Integer:
    return Unit::Integer;
  case ScalarOp::Branch:
    return Unit::Branch;
  case ScalarOp::Multiply32:
  case ScalarOp::Multiply64:
  case ScalarOp::Divide32:
  case ScalarOp::Divide64:
    return Unit::Multiplier;
  case ScalarOp::Load:
  case ScalarOp::Store:
  case ScalarOp::Atomic:
    return Unit::Memory;
  default:
    return Unit::Float;
  }
}

Demand getScalarDemand(const Instruction &instruction, const Core &core) {
  ScalarOp op = classifyScalar(instruction);
  Demand demand{.unit = getUnit(op), .timing = core.getTiming(op)};
  if (Encoding{instruction.word}.setsVectorState())
    demand.kind = InstructionKind::VectorSetup;
  if (demand.unit == Unit::Float && !instruction.mnemonic.starts_with("fmv"))
    demand.kind = InstructionKind::ScalarFloat;
  demand.reads = instruction.reads;
  demand.writes = instruction.writes;
  return demand;
}

/// A vector instruction, in the terms of the cores' tables.
struct VectorWork {
  VectorOp op;
  VectorShape shape;
  /// The registers of its result, or of the data that it stores.
  unsigned registers = std::max(shape.lmul, 1.0) * shape.fields;
};

/// `shape` is what vsetvli chose.
VectorWork describeAccess(const Instruction &instruction, VectorShape shape) {
  constexpr uint32_t kWholeRegisters = 8;
  constexpr uint32_t kMask = 11;
  Encoding code{instruction.word};
  bool isUnitStride = code.mop() == 0;
  VectorOp op = instruction.mayLoad
                    ? (isUnitStride ? VectorOp::Load : VectorOp::StridedLoad)
                    : (isUnitStride ? VectorOp::Store : VectorOp::StridedStore);
  if (isUnitStride && code.rs2() == kWholeRegisters)
    return {op, {.lmul = code.nf() + 1.0}};
  if (isUnitStride && code.rs2() == kMask)
    return {op, {.lmul = shape.lmul / shape.elementBits}};

  shape.fields = code.nf() + 1;
  // The width that an indexed access encodes is that of its indices.
  if (bool isIndexed = code.mop() & 1; !isIndexed) {
    unsigned width = code.funct3() == 0 ? 8 : 1U << (code.funct3() - 1);
    shape.lmul *= static_cast<double>(width) / shape.elementBits;
    shape.elementBits = width;
  }
  return {op, shape};
}

bool writesOneRegister(VectorOp op) {
  using enum VectorOp;
  return is_contained(
      {Compare, Reduce, MaskLogic, Insert, FloatReduce, OrderedSum}, op);
}

VectorWork describeArithmetic(const Instruction &instruction,
                              VectorShape shape) {
  std::string name = instruction.mnemonic;
  if (name.starts_with("vmv") && name.ends_with("r.v"))
    return {VectorOp::Logic, {.lmul = Encoding{instruction.word}.rs1() + 1.0}};

  bool widens =
      startsWithAny(name, {"vw", "vfw"}) && !StringRef(name).contains("wred");
  bool narrows = startsWithAny(name, {"vfncvt", "vnclip", "vnsr"});
  bool isFloat = name.starts_with("vf");
  if (widens || narrows) {
    name.erase(isFloat ? 2 : 1, 1);
    shape.lmul *= 2;
    // A float unit's rate follows the wide type, and a multiplier's the narrow.
    if (isFloat)
      shape.elementBits = std::min(2 * shape.elementBits, 64U);
  }
  VectorWork work{classify<VectorOp>(name, kVectorFamilies, VectorOp::Add),
                  shape};
  if (work.op == VectorOp::MatrixProduct)
    return {work.op, {}, /*registers=*/2};
  if (narrows)
    work.registers = std::max(work.registers / 2, 1U);
  if (writesOneRegister(work.op))
    work.registers = 1;
  return work;
}

/// Adds the rest of the group, if `list` starts with a vector register.
void addGroup(SmallVector<Register> &list, unsigned registers) {
  if (list.empty() || list.front() < kFirstVectorRegister)
    return;
  unsigned end = std::min<unsigned>(list.front() + registers, kVectorLength);
  for (unsigned id = list.front() + 1; id < end; ++id)
    list.push_back(id);
}

void assignVectorUnit(Demand &demand, const Instruction &instruction,
                      VectorOp op, const Core &core) {
  if (instruction.mayLoad || instruction.mayStore) {
    demand.unit = Unit::VectorMemory;
    demand.kind = op == VectorOp::Load || op == VectorOp::Store
                      ? InstructionKind::VectorUnitStride
                      : InstructionKind::VectorStrided;
    return;
  }
  bool isFloat = startsWithAny(instruction.mnemonic, {"vf", "vmf"}) &&
                 op != VectorOp::MaskToScalar;
  demand.unit = isFloat && !core.hasOneVectorUnit ? Unit::VectorFloat
                                                  : Unit::VectorInteger;
  demand.kind =
      isFloat ? InstructionKind::VectorFloat : InstructionKind::VectorOther;
}

Demand getVectorDemand(const Instruction &instruction, VectorState state,
                       const EmulatedCore &machine) {
  VectorShape chosen{.lmul = std::ldexp(1.0, SignExtend32<3>(state.vtype)),
                     .elementBits = 8U << ((state.vtype >> 3) & 3),
                     .isMasked = Encoding{instruction.word}.isMasked()};
  VectorWork work = instruction.mayLoad || instruction.mayStore
                        ? describeAccess(instruction, chosen)
                        : describeArithmetic(instruction, chosen);
  Demand demand;
  assignVectorUnit(demand, instruction, work.op, machine.core);
  demand.reads = instruction.reads;
  demand.writes = instruction.writes;
  addGroup(instruction.mayStore ? demand.reads : demand.writes, work.registers);

  double lanes = machine.vlen * chosen.lmul / chosen.elementBits;
  demand.elements = std::clamp<double>(lanes, 1, std::max(state.maxLength, 1U));
  demand.bits = machine.vlen * work.shape.lmul * work.shape.fields;
  work.shape.lmul *= static_cast<double>(machine.vlen) / machine.core.vlen;
  demand.timing = machine.core.getTiming(work.op, work.shape);
  return demand;
}

} // namespace

VectorState VectorState::after(uint32_t word) const {
  Encoding code{word};
  if (!code.setsVectorState())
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

Demand getDemand(const Instruction &instruction, VectorState state,
                 const EmulatedCore &machine) {
  bool isVector = instruction.mnemonic.starts_with('v') &&
                  !Encoding{instruction.word}.setsVectorState();
  return isVector ? getVectorDemand(instruction, state, machine)
                  : getScalarDemand(instruction, machine.core);
}

} // namespace tilewright::riscv
