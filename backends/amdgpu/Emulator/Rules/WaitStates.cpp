#include "backends/amdgpu/Emulator/Rules/WaitStates.h"

#include "backends/amdgpu/Emulator/Rules/WaitStateTable.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilewright::amdgpu::emulator {
namespace {

/// A rule that an instruction starts, with what that instruction fixes of it.
struct StartedRule {
  const WaitStateRule *rule;
  RegisterRanges registers;
  unsigned waits;
};

/// A place on a path from the first instruction.
struct PathPoint {
  uint64_t address;
  unsigned waited = 0;
  unsigned transcendentals = 0;
  /// What later matrix instructions have left of the first one's result. They
  /// finish in order, so the rest is their affair.
  RegisterRange ownResult;
};

using CodeByAddress = std::map<uint64_t, ClassifiedInstruction>;

} // namespace

static RegisterRange removeFrom(RegisterRange range, RegisterRange removed) {
  if (!range.overlaps(removed))
    return range;
  if (removed.first > range.first)
    return {range.first, removed.first - range.first};
  return {removed.end(), range.end() - std::min(range.end(), removed.end())};
}

static bool fallsThrough(const Instruction &instruction) {
  return instruction.kind != InstructionClass::Branch ||
         llvm::StringRef(instruction.mnemonic).starts_with("s_cbranch") ||
         instruction.mnemonic == "s_getpc_b64";
}

static const char *describeDependence(OperandGroup first) {
  switch (first) {
  case OperandGroup::Any:
    return "follows";
  case OperandGroup::StoreData:
    return "overwrites the data of";
  case OperandGroup::Addend:
    return "overwrites the addend of";
  default:
    return "uses a register written by";
  }
}

static llvm::SmallVector<StartedRule, 8>
startRules(const ClassifiedInstruction &first) {
  unsigned column = llvm::Log2_32(std::clamp(first.passes(), 2U, 16U)) - 1;
  llvm::SmallVector<StartedRule, 8> started;
  for (const WaitStateRule &rule : allWaitStateRules()) {
    if (!first.is(rule.first.roles) || !rule.appliesTo(first.hardware))
      continue;
    RegisterRanges registers = first.registers(rule.first.operands);
    if (!registers.empty())
      started.push_back({&rule, registers, rule.waits.byPasses[column]});
  }
  return started;
}

static bool holds(WaitStateRule::Condition condition,
                  const ClassifiedInstruction &first,
                  const ClassifiedInstruction &second) {
  using enum WaitStateRule::Condition;
  if (condition == Always)
    return true;
  bool isSameOpcode = first.instruction.mnemonic == second.instruction.mnemonic;
  if (condition == SameOpcode || condition == OtherOpcode)
    return isSameOpcode == (condition == SameOpcode);
  // The manuals ask only for equal passes, but gfx950 is reported to need equal
  // opcodes (llvm/llvm-project#218363).
  bool isChained =
      first.passes() == second.passes() &&
      (isSameOpcode || !first.hardware.has(Feature::ChainsByOpcode)) &&
      first.registers(OperandGroup::VectorResults) ==
          second.registers(OperandGroup::Addend);
  return isChained == (condition == Chained);
}

static void checkPair(const StartedRule &started,
                      const ClassifiedInstruction &first,
                      const ClassifiedInstruction &second,
                      const PathPoint &point, BrokenRules &broken) {
  const WaitStateRule &rule = *started.rule;
  if (point.waited >= started.waits || !second.is(rule.second.roles))
    return;
  llvm::ArrayRef<RegisterRange> guarded = started.registers;
  if (first.is(role::kMatrix) &&
      rule.first.operands == OperandGroup::VectorResults)
    guarded = point.ownResult;
  auto isGuarded = [&](RegisterRange used) {
    return llvm::any_of(guarded,
                        [&](RegisterRange own) { return own.overlaps(used); });
  };
  if (llvm::none_of(second.registers(rule.second.operands), isGuarded) ||
      !holds(rule.condition, first, second))
    return;
  broken.note(
      {&second.instruction, &first.instruction,
       llvm::formatv("this instruction {0} {1} too soon: the {2} between them "
                     "number {3}, and {4} needs {5}",
                     describeDependence(rule.first.operands), "{0}",
                     first.hardware.has(Feature::NopWaitStates)
                         ? "wait states"
                         : "vector instructions",
                     point.waited, first.hardware.name, started.waits)});
}

/// Moves `point` past `between`. Returns false if `first` has surely finished.
static bool pass(const ClassifiedInstruction &first,
                 const ClassifiedInstruction &between, PathPoint &point) {
  const Instruction &instruction = between.instruction;
  point.address += instruction.size;
  if (between.is(role::kMatrix) && !instruction.writes.empty())
    point.ownResult = removeFrom(point.ownResult, instruction.writes.front());
  if (first.hardware.has(Feature::NopWaitStates)) {
    point.waited +=
        instruction.kind == InstructionClass::Nop ? instruction.cost : 1;
    return true;
  }
  point.waited += between.is(role::kVectorAlu | role::kMatrix) ? 1 : 0;
  if (!first.is(role::kTranscendental))
    return true;
  // Memory instructions wait for the vector ALU, whose transcendental unit
  // holds two instructions.
  point.transcendentals += between.is(role::kTranscendental) ? 1 : 0;
  return point.transcendentals < 2 && !between.is(role::kMemory) &&
         !instruction.aluWaits.vectorResults;
}

static void checkPathsFrom(const ClassifiedInstruction &first,
                           const CodeByAddress &code, BrokenRules &broken) {
  llvm::SmallVector<StartedRule, 8> rules = startRules(first);
  unsigned longest = 0;
  for (const StartedRule &rule : rules)
    longest = std::max(longest, rule.waits);
  const Instruction &instruction = first.instruction;
  llvm::SmallVector<PathPoint, 4> pending = {
      {.address = instruction.address + instruction.size,
       .ownResult = instruction.writes.empty() ? RegisterRange{}
                                               : instruction.writes[0]}};
  llvm::SmallDenseSet<std::tuple<uint64_t, unsigned, unsigned>> branchesTaken;

  while (!pending.empty()) {
    PathPoint point = pending.pop_back_val();
    auto found = code.find(point.address);
    if (point.waited >= longest || found == code.end())
      continue;
    const ClassifiedInstruction &second = found->second;
    for (const StartedRule &rule : rules)
      checkPair(rule, first, second, point, broken);
    if (!pass(first, second, point))
      continue;
    if (fallsThrough(second.instruction))
      pending.push_back(point);
    if (std::optional<uint64_t> target = second.instruction.target) {
      point.address = *target;
      if (branchesTaken.insert({*target, point.waited, point.transcendentals})
              .second)
        pending.push_back(point);
    }
  }
}

void checkWaitStates(llvm::ArrayRef<Instruction *> code,
                     const Hardware &hardware, BrokenRules &broken) {
  CodeByAddress classified;
  for (const Instruction *instruction : code)
    if (instruction->size != 0)
      classified.try_emplace(instruction->address, *instruction, hardware);
  for (const auto &[address, first] : classified)
    checkPathsFrom(first, classified, broken);
}

} // namespace tilewright::amdgpu::emulator
