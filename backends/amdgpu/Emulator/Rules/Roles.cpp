#include "backends/amdgpu/Emulator/Rules/Roles.h"

#include "backends/amdgpu/Emulator/Registers.h"
#include "backends/amdgpu/Emulator/Syntax.h"

#include "llvm/ADT/STLExtras.h"

namespace tilewright::amdgpu::emulator {

using llvm::StringRef;

static bool isVectorRange(RegisterRange range) {
  return range.first >= kFirstVector;
}

static bool isScalarRange(RegisterRange range) { return range.first < kScc; }

static Roles getScalarRoles(StringRef name) {
  Roles roles = role::kScalarAlu;
  if (name.starts_with("s_setreg"))
    roles |= role::kSetReg;
  if (name.starts_with("s_getreg"))
    roles |= role::kGetReg;
  if (name.starts_with("s_movrel") || name.starts_with("s_sendmsg"))
    roles |= role::kReadsM0;
  return roles;
}

/// Outside the packed encoding, the last bit of `op_sel` is the result's.
static bool movesResult(const Instruction &instruction) {
  StringRef text = instruction.text;
  StringRef selector = text.split("dst_sel:").second;
  if (!selector.empty())
    return !selector.starts_with("DWORD");
  bool isPacked = text.starts_with("v_pk_") || text.starts_with("v_fma_mix") ||
                  text.starts_with("v_dot");
  return !isPacked &&
         text.split("op_sel:[").second.split(']').first.ends_with("1");
}

ClassifiedInstruction::ClassifiedInstruction(const Instruction &instruction,
                                             const Hardware &hardware)
    : instruction(instruction), hardware(hardware) {
  using enum InstructionClass;
  StringRef name = instruction.mnemonic;
  if (instruction.kind == Matrix)
    classifyMatrix();
  else if (name.starts_with("v_"))
    classifyVectorAlu();
  else if (name.starts_with("ds_"))
    roles = role::kLds;
  else if (name.starts_with("s_") && instruction.kind != ScalarLoad)
    roles = getScalarRoles(name);
  else if (instruction.kind >= GlobalLoad && instruction.kind <= Cache)
    classifyVectorMemory();
}

/// The addend is the last operand, or the result of an instruction with three.
void ClassifiedInstruction::findAddend() {
  Statement statement = parseStatement(instruction.text);
  if (!instruction.reads.empty() &&
      (statement.operands.size() < 4 || statement.operands[3].isRegister()))
    addend = instruction.reads.back();
}

void ClassifiedInstruction::classifyVectorAlu() {
  StringRef name = instruction.mnemonic;
  auto addIf = [&](bool holds, Roles added) { roles |= holds ? added : 0; };
  roles =
      role::kVectorAlu | (instruction.kind == InstructionClass::Transcendental
                              ? role::kTranscendental
                              : role::kNotTranscendental);
  addIf(name.starts_with("v_dot"), role::kDot);
  addIf(StringRef(instruction.text).contains("_dpp "), role::kDpp);
  addIf(name.starts_with("v_permlane"), role::kPermlane);
  addIf(name.starts_with("v_read"), role::kReadLane);
  addIf(name == "v_writelane_b32", role::kWriteLane);
  addIf(name.starts_with("v_div_fmas"), role::kDivFmas);
  addIf(movesResult(instruction), role::kMovesResult);
  addIf(name.starts_with("v_cmpx") ||
            llvm::any_of(instruction.writes,
                         [](RegisterRange to) { return to.contains(kExec); }),
        role::kWritesExec);
  readsCarry = name.starts_with("v_addc_") || name.starts_with("v_subb");
  if (is(role::kDot))
    findAddend();
  if (is(role::kReadLane | role::kWriteLane)) {
    Statement statement = parseStatement(instruction.text);
    if (statement.operands.size() == 3)
      laneSelect = {statement.operands[2].index, statement.operands[2].count};
  }
}

void ClassifiedInstruction::classifyMatrix() {
  StringRef name = instruction.mnemonic;
  if (name.ends_with("f64"))
    roles = name.contains("_4x4x") ? role::kDgemm4x4 : role::kDgemm16x16;
  else if (name.ends_with("_f32") && hardware.has(Feature::SeparateFp32Mfma))
    roles = role::kSgemm;
  else
    roles = role::kXdl;
  findAddend();
}

void ClassifiedInstruction::classifyVectorMemory() {
  using enum InstructionClass;
  roles = role::kVectorMemory;
  if (instruction.kind == GlobalLoad || instruction.kind == ScratchLoad) {
    roles |= instruction.writes.empty() ? role::kReadsM0 : 0;
    return;
  }
  // The data is the first operand that a store or an atomic reads.
  if (instruction.reads.empty() || instruction.reads.front().count <= 2)
    return;
  bool hasScalarOffset =
      StringRef(instruction.mnemonic).starts_with("buffer") &&
      instruction.reads.back().count == 1;
  roles |=
      hasScalarOffset ? role::kWideStoreWithScalarOffset : role::kWideStore;
}

RegisterRanges ClassifiedInstruction::registers(OperandGroup group) const {
  RegisterRanges found;
  auto collect = [&](llvm::ArrayRef<RegisterRange> ranges, auto belongs) {
    llvm::copy_if(ranges, std::back_inserter(found), belongs);
  };
  switch (group) {
  case OperandGroup::Any:
    return {{0, UINT16_MAX}};
  case OperandGroup::VectorResults:
    collect(instruction.writes, isVectorRange);
    break;
  case OperandGroup::VectorSources:
    collect(instruction.reads, isVectorRange);
    break;
  case OperandGroup::Vectors:
    collect(instruction.writes, isVectorRange);
    collect(instruction.reads, isVectorRange);
    break;
  case OperandGroup::ScalarResults:
    collect(instruction.writes, isScalarRange);
    if (is(role::kWritesExec))
      found.push_back({kExec, 2});
    break;
  case OperandGroup::ScalarSources:
  case OperandGroup::Constants:
    collect(instruction.reads, isScalarRange);
    if (group == OperandGroup::Constants && readsCarry && !found.empty())
      found.pop_back();
    break;
  case OperandGroup::Carry:
    collect(llvm::ArrayRef(instruction.reads).take_back(), isScalarRange);
    break;
  case OperandGroup::Factors:
    collect(instruction.reads,
            [&](RegisterRange range) { return range != addend; });
    break;
  case OperandGroup::Addend:
    return {addend};
  case OperandGroup::StoreData:
    return {instruction.reads.front()};
  case OperandGroup::LaneSelect:
    return {laneSelect};
  case OperandGroup::M0:
    collect(instruction.writes,
            [](RegisterRange to) { return to.contains(kM0); });
    break;
  }
  return found;
}

} // namespace tilewright::amdgpu::emulator
