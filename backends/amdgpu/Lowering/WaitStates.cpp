// The numbers are those of the CDNA manuals' tables of required wait states,
// rounded up where that makes a rule simpler. A rule of one wait state needs no
// entry for the sake of branches, since the branch itself is that wait state.

#include "backends/amdgpu/Lowering/Workarounds.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetSchedule.h"

namespace tilewright::amdgpu {

using llvm::MachineBasicBlock;
using llvm::MachineInstr;
using llvm::MachineOperand;
using llvm::Register;
using llvm::StringRef;

namespace {

/// What the rules ask about an opcode. Inline assembly may hold any instruction
/// of the vector ALU.
struct OpcodeKind {
  explicit OpcodeKind(StringRef name) {
    bool isAssembly = name == "INLINEASM";
    isMatrix = name.starts_with("V_MFMA");
    isVectorAlu = isAssembly || name.starts_with("V_");
    isDot = isAssembly || name.starts_with("V_DOT");
    readsVectorsEarly = isAssembly || isMatrix || name.contains("_dpp") ||
                        name.starts_with("V_PERMLANE");
    readsScalarsEarly = isAssembly || name.starts_with("V_DIV_FMAS");
    selectsLane = name == "V_READLANE_B32" || name == "V_WRITELANE_B32";
    isVectorMemory = llvm::is_contained({"BUFFER", "GLOBAL", "SCRATCH", "FLAT"},
                                        name.split('_').first);
    isMemory = isVectorMemory || name.starts_with("DS_");
  }

  bool isMatrix;
  bool isVectorAlu;
  bool isDot;
  /// Results of the vector ALU are not forwarded to such operands.
  bool readsVectorsEarly;
  bool readsScalarsEarly;
  bool selectsLane;
  bool isVectorMemory;
  bool isMemory;
};

/// The wait states between an MFMA and each kind of later access.
struct MatrixLatencies {
  unsigned resultToAlu;
  unsigned resultToMemory;
  unsigned resultToAddend;
  unsigned addendToOverwrite;
};

class WaitStatePadder {
public:
  WaitStatePadder(llvm::MachineFunction &function, const WaitStates &waits)
      : waits(waits), info(*function.getSubtarget().getInstrInfo()),
        registers(*function.getSubtarget().getRegisterInfo()) {
    schedule.init(&function.getSubtarget());
  }

  /// Pads every path from `first`.
  void padAfter(MachineInstr &first);

private:
  /// The wait states that must come before a given later instruction.
  using Rule = llvm::function_ref<unsigned(const MachineInstr &)>;

  void padPaths(MachineInstr &first, unsigned longest, Rule rule);
  void insertNops(MachineInstr &before, unsigned count) const;

  void padAfterStore(MachineInstr &store);
  void padAfterAlu(MachineInstr &alu);
  void padAfterMatrix(MachineInstr &matrix);
  unsigned getVectorLatency(const MachineInstr &alu, Register result,
                            const MachineInstr &second);
  unsigned getScalarLatency(Register result, const MachineInstr &second);
  MatrixLatencies getLatencies(const MachineInstr &matrix) const;
  bool forwardsAccumulator(const MachineInstr &first,
                           const MachineInstr &second) const;

  OpcodeKind getKind(const MachineInstr &instruction) {
    unsigned opcode = instruction.getOpcode();
    return kinds.try_emplace(opcode, info.getName(opcode)).first->second;
  }
  bool isVector(Register reg) const {
    StringRef name = registers.getName(reg);
    return name.starts_with("VGPR") || name.starts_with("AGPR");
  }
  /// An implicit vector operand only tells LLVM what is live.
  bool touches(const MachineOperand &operand, Register reg) const {
    return operand.isReg() && operand.getReg() &&
           registers.regsOverlap(operand.getReg(), reg) &&
           !(operand.isImplicit() && isVector(reg));
  }
  template <typename Operands>
  bool anyTouches(Operands operands, Register reg) const {
    return llvm::any_of(operands, [&](const MachineOperand &operand) {
      return touches(operand, reg);
    });
  }

  const WaitStates &waits;
  const llvm::TargetInstrInfo &info;
  const llvm::TargetRegisterInfo &registers;
  llvm::TargetSchedModel schedule;
  llvm::DenseMap<unsigned, OpcodeKind> kinds;
};

} // namespace

static unsigned getNopOpcode(const llvm::TargetInstrInfo &info) {
  static const unsigned kNop = findMachineOpcode(info, "S_NOP");
  return kNop;
}

static unsigned countWaitStates(const MachineInstr &instruction, unsigned nop) {
  if (instruction.getOpcode() == nop)
    return instruction.getOperand(0).getImm() + 1;
  bool mayBeEmpty = instruction.isMetaInstruction() || instruction.isBundle() ||
                    instruction.isInlineAsm();
  return mayBeEmpty ? 0 : 1;
}

void WaitStatePadder::insertNops(MachineInstr &before, unsigned count) const {
  constexpr unsigned kLongestNop = 8;
  for (unsigned done = 0; done < count; done += kLongestNop)
    llvm::BuildMI(*before.getParent(), before, before.getDebugLoc(),
                  info.get(getNopOpcode(info)))
        .addImm(std::min(count - done, kLongestNop) - 1);
}

void WaitStatePadder::padPaths(MachineInstr &first, unsigned longest,
                               Rule rule) {
  struct Path {
    MachineBasicBlock *block;
    /// Null at the start of the block.
    MachineInstr *previous;
    unsigned waited;
  };
  llvm::SmallVector<Path, 4> paths = {{first.getParent(), &first, 0}};
  llvm::SmallDenseSet<std::pair<MachineBasicBlock *, unsigned>> entered;
  auto enter = [&](MachineBasicBlock *block, unsigned waited) {
    if (waited < longest && entered.insert({block, waited}).second)
      paths.push_back({block, nullptr, waited});
  };

  while (!paths.empty()) {
    auto [block, previous, waited] = paths.pop_back_val();
    auto next =
        previous ? std::next(previous->getIterator()) : block->instr_begin();
    for (; next != block->instr_end() && waited < longest; ++next) {
      if (unsigned needed = rule(*next); needed > waited) {
        insertNops(*next, needed - waited);
        waited = needed;
      }
      waited += countWaitStates(*next, getNopOpcode(info));
      if (next->isBranch() && next->getOperand(0).isMBB())
        enter(next->getOperand(0).getMBB(), waited);
    }
    MachineBasicBlock *below = block->getNextNode();
    if (below && block->isSuccessor(below))
      enter(below, waited);
  }
}

/// A store of more than 64 bits reads its data late.
void WaitStatePadder::padAfterStore(MachineInstr &store) {
  const auto *data =
      llvm::find_if(store.explicit_uses(), [&](const MachineOperand &operand) {
        // The name of a tuple lists its registers, as in VGPR0_VGPR1_VGPR2.
        return operand.isReg() && isVector(operand.getReg()) &&
               StringRef(registers.getName(operand.getReg())).count('_') >= 2;
      });
  if (data == store.explicit_uses().end())
    return;
  unsigned latency = waits.afterWideStore;
  padPaths(store, latency, [&](const MachineInstr &second) {
    bool overwrites = getKind(second).isVectorAlu &&
                      anyTouches(second.all_defs(), data->getReg());
    return overwrites ? latency : 0;
  });
}

unsigned WaitStatePadder::getVectorLatency(const MachineInstr &alu,
                                           Register result,
                                           const MachineInstr &second) {
  OpcodeKind kind = getKind(second);
  bool isSameDot = alu.getOpcode() == second.getOpcode() && !alu.isInlineAsm();
  if (getKind(alu).isDot && !isSameDot && (kind.isVectorAlu || kind.isMemory))
    return anyTouches(second.operands(), result) ? 3 : 0;
  return kind.readsVectorsEarly && anyTouches(second.all_uses(), result) ? 2
                                                                         : 0;
}

unsigned WaitStatePadder::getScalarLatency(Register result,
                                           const MachineInstr &second) {
  constexpr unsigned kLaneOperand = 2;
  OpcodeKind kind = getKind(second);
  if ((!kind.isVectorAlu && !kind.isVectorMemory) ||
      !anyTouches(second.all_uses(), result))
    return 0;
  if (kind.isVectorMemory)
    return 5;
  if (kind.readsScalarsEarly ||
      (kind.selectsLane && touches(second.getOperand(kLaneOperand), result)))
    return 4;
  return waits.afterScalarResult;
}

void WaitStatePadder::padAfterAlu(MachineInstr &alu) {
  for (const MachineOperand &definition : alu.all_defs()) {
    Register result = definition.getReg();
    if (!isVector(result))
      padPaths(alu, 5, [&](const MachineInstr &second) {
        return getScalarLatency(result, second);
      });
    else if (!definition.isImplicit())
      padPaths(alu, 3, [&](const MachineInstr &second) {
        return getVectorLatency(alu, result, second);
      });
  }
}

MatrixLatencies
WaitStatePadder::getLatencies(const MachineInstr &matrix) const {
  StringRef name = info.getName(matrix.getOpcode());
  constexpr unsigned kFp64ResultToMemory = 18;
  if (name.starts_with("V_MFMA_F64"))
    return {waits.fp64ResultToAlu, kFp64ResultToMemory,
            waits.fp64ResultToAddend, 0};
  unsigned passes = schedule.computeInstrLatency(&matrix);
  if (waits.hasSeparateFp32Unit &&
      (name.contains("X2F32") || name.contains("X4F32")))
    return {passes + 2, passes + 2, passes, 0};
  unsigned toAlu = passes + waits.matrixResultToAlu;
  return {toAlu, toAlu, passes + waits.matrixResultToAddend, passes - 1};
}

/// A chain of one MFMA, in any of its encodings, passes its sums on directly.
bool WaitStatePadder::forwardsAccumulator(const MachineInstr &first,
                                          const MachineInstr &second) const {
  auto getOperation = [&](const MachineInstr &matrix) {
    StringRef name = info.getName(matrix.getOpcode());
    for (StringRef encoding : {"_e64", "_vgprcd", "_mac"})
      name = name.split(encoding).first;
    return name;
  };
  return second.getOperand(3).getReg() == first.getOperand(0).getReg() &&
         getOperation(first) == getOperation(second);
}

/// The operands of an MFMA start with its result, its factors and its addend.
void WaitStatePadder::padAfterMatrix(MachineInstr &matrix) {
  MatrixLatencies latencies = getLatencies(matrix);
  Register result = matrix.getOperand(0).getReg();
  const MachineOperand &addend = matrix.getOperand(3);
  auto beforeMatrix = [&](const MachineInstr &second) {
    const MachineOperand &nextAddend = second.getOperand(3);
    for (const MachineOperand &use : second.explicit_uses())
      if (&use != &nextAddend && touches(use, result))
        return latencies.resultToAlu;
    bool mustWait =
        touches(nextAddend, result) && !forwardsAccumulator(matrix, second);
    return mustWait ? latencies.resultToAddend : 0;
  };
  auto rule = [&](const MachineInstr &second) -> unsigned {
    OpcodeKind kind = getKind(second);
    if (kind.isMatrix)
      return beforeMatrix(second);
    if (kind.isMemory && anyTouches(second.all_uses(), result))
      return latencies.resultToMemory;
    if (!kind.isVectorAlu)
      return 0;
    if (anyTouches(second.operands(), result))
      return latencies.resultToAlu;
    if (addend.isReg() && anyTouches(second.all_defs(), addend.getReg()))
      return latencies.addendToOverwrite;
    return 0;
  };
  padPaths(matrix, std::max(latencies.resultToAlu, latencies.resultToMemory),
           rule);
}

void WaitStatePadder::padAfter(MachineInstr &first) {
  OpcodeKind kind = getKind(first);
  if (kind.isMatrix)
    padAfterMatrix(first);
  else if (kind.isVectorAlu)
    padAfterAlu(first);
  else if (kind.isVectorMemory && first.mayStore())
    padAfterStore(first);
}

/// When scalar registers run short, `vcc_hi` holds a value of its own. LLVM
/// remembers only the last write to either half of `vcc`, and so misses the
/// wait for the other half.
static bool writesHighVcc(const MachineInstr &instruction) {
  if (instruction.isBundled() || instruction.isTerminator())
    return false;
  const llvm::TargetRegisterInfo &registers =
      *instruction.getMF()->getSubtarget().getRegisterInfo();
  return llvm::any_of(instruction.defs(), [&](const MachineOperand &result) {
    return result.isReg() &&
           StringRef(registers.getName(result.getReg())) == "VCC_HI";
  });
}

/// RDNA waits for the counters of its ALUs instead: RDNA 3 for the result of a
/// transcendental, and RDNA 4 for writes to scalar registers. These waits go
/// around the instructions that LLVM cannot follow.
static void drainAluCounters(llvm::MachineFunction &function,
                             const Chip &chip) {
  const llvm::TargetInstrInfo &info = *function.getSubtarget().getInstrInfo();
  static const unsigned kWait = findMachineOpcode(info, "S_WAITCNT_DEPCTR");
  for (MachineBasicBlock &block : function) {
    for (MachineInstr &each : block.instrs()) {
      if (!each.isInlineAsm() &&
          !(chip.hasScalarWriteHazard && writesHighVcc(each)))
        continue;
      for (auto position : {each.getIterator(), std::next(each.getIterator())})
        llvm::BuildMI(block, position, each.getDebugLoc(), info.get(kWait))
            .addImm(chip.aluCounterWait);
    }
  }
}

void completeWaitStates(llvm::MachineFunction &function, const Chip &chip) {
  if (!chip.waitStates)
    return drainAluCounters(function, chip);
  WaitStatePadder padder(function, *chip.waitStates);
  for (MachineBasicBlock &block : function)
    for (MachineInstr &each : block.instrs())
      padder.padAfter(each);
}

} // namespace tilewright::amdgpu
