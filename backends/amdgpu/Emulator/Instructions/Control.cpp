// Branches, calls, waits, barriers and hardware registers.
#include "backends/amdgpu/Emulator/Instructions/Families.h"

#include "llvm/ADT/StringSwitch.h"

namespace tilewright::amdgpu::emulator {

using llvm::StringRef;

static uint64_t branchTarget(Builder &builder) {
  int64_t words = llvm::SignExtend64<16>(builder.immediate16());
  return builder.instruction.target.emplace(builder.instruction.address + 4 +
                                            (4 * words));
}

static Action decodeBranch(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (name != "s_branch" && !name.consume_front("s_cbranch_"))
    return nullptr;
  uint64_t target = branchTarget(builder);
  if (name == "s_branch")
    return [=](Wave &wave) { wave.pc = target; };

  RegisterRange tested = llvm::StringSwitch<RegisterRange>(name)
                             .StartsWith("scc", {kScc, 1})
                             .StartsWith("vcc", builder.maskRegisters(kVcc))
                             .StartsWith("exec", builder.maskRegisters(kExec))
                             .Default({});
  if (tested.count == 0)
    return nullptr;
  builder.readImplicit(tested);
  bool ifSet = name.ends_with("nz") || name.ends_with("1");
  return [=](Wave &wave) {
    if ((wave.readScalar(tested) != 0) == ifSet)
      wave.pc = target;
  };
}

/// Calls, returns and far branches.
static Action decodeJump(Builder &builder) {
  StringRef name = builder.mnemonic();
  uint64_t next =
      kImageAddress + builder.instruction.address + builder.instruction.size;
  RegisterRange link;
  Value target;
  if (name == "s_setpc_b64")
    target = builder.readUniform(0);
  else if (name == "s_swappc_b64")
    target = builder.readUniform(1);
  else if (name == "s_call_b64")
    target.constant = kImageAddress + branchTarget(builder);
  else if (name == "s_getpc_b64")
    target.constant = next;
  else
    return nullptr;
  if (name != "s_setpc_b64")
    link = builder.writeScalar(0);
  return [=](Wave &wave) {
    wave.pc = target.get(wave) - kImageAddress;
    wave.writeScalar(link, next);
  };
}

/// Scalar loads return in any order, so only a count of zero covers them.
static void waitForScalarLoads(WaitCounts &counts, unsigned count) {
  if (count == 0)
    counts[Queue::Scalar] = 0;
}

/// Before RDNA 4, one counter serves LDS and scalar loads.
static void waitForLgkm(WaitCounts &counts, unsigned count) {
  counts[Queue::Lds] = count;
  waitForScalarLoads(counts, count);
}

static WaitCounts parseWaitCounts(Builder &builder) {
  StringRef name = builder.mnemonic();
  unsigned low = builder.immediate16() & 0x3f;
  unsigned high = (builder.immediate16() >> 8) & 0x3f;
  WaitCounts counts;
  if (name == "s_waitcnt") {
    counts[Queue::Load] = builder.integer("vmcnt", WaitCounts::kNoWait);
    waitForLgkm(counts, builder.integer("lgkmcnt", WaitCounts::kNoWait));
  } else if (name == "s_wait_idle") {
    counts.fill(0);
  } else if (name == "s_waitcnt_vmcnt" || name == "s_wait_loadcnt") {
    counts[Queue::Load] = low;
  } else if (name == "s_waitcnt_vscnt" || name == "s_wait_storecnt") {
    counts[Queue::Store] = low;
  } else if (name == "s_waitcnt_lgkmcnt") {
    waitForLgkm(counts, low);
  } else if (name == "s_wait_kmcnt") {
    waitForScalarLoads(counts, low);
  } else if (name.ends_with("_dscnt")) {
    counts[Queue::Lds] = low;
    if (name != "s_wait_dscnt")
      counts[name.contains("load") ? Queue::Load : Queue::Store] = high;
  }
  return counts;
}

/// A field of zeros waits until its counter is zero.
static AluWaits parseAluWaits(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (name != "s_wait_alu" && name != "s_waitcnt_depctr" &&
      name != "s_wait_idle")
    return {};
  unsigned fields = name == "s_wait_idle" ? 0 : builder.immediate16();
  return {.vectorResults = (fields & 0xf000) == 0,
          .vectorAluWritesToScalars = (fields & 0xe00) == 0,
          .vectorAluWritesToVcc = (fields & 2) == 0,
          .scalarAluWrites = (fields & 1) == 0};
}

static Action decodeWait(Builder &builder) {
  if (!builder.mnemonic().starts_with("s_wait"))
    return nullptr;
  WaitCounts counts = builder.instruction.waits = parseWaitCounts(builder);
  // LLVM relies on the stall.
  constexpr uint8_t kLdsCounterCap = 15;
  if (builder.hardware().has(Feature::CappedLdsCounter))
    counts[Queue::Lds] = std::min(counts[Queue::Lds], kLdsCounterCap);
  builder.instruction.aluWaits = parseAluWaits(builder);
  builder.ignoreAllModifiers();
  return [=](Wave &wave) {
    wave.scoreboard.wait(counts);
    wave.lds.finishWrites(wave);
  };
}

static Action decodeBarrier(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (name == "s_barrier")
    return [](Wave &wave) { wave.state = Wave::State::AtBarrier; };
  if (name != "s_barrier_signal" && name != "s_barrier_wait")
    return nullptr;

  const Operand &barrier = builder.operand(0);
  if (barrier.isRegister() || uint16_t(barrier.bits) != UINT16_MAX)
    builder.reject("only the workgroup's own barrier exists");
  if (name == "s_barrier_signal")
    return [](Wave &wave) { wave.signalledBarrier = true; };
  return [](Wave &wave) {
    if (std::exchange(wave.signalledBarrier, false))
      wave.state = Wave::State::AtBarrier;
    else
      wave.fail("the wave waits for a barrier that it has not signalled");
  };
}

static Action setModeField(unsigned offset, unsigned width, Value value) {
  uint32_t mask = llvm::maskTrailingOnes<uint32_t>(width) << offset;
  return [=](Wave &wave) {
    wave.mode.bits =
        (wave.mode.bits & ~mask) | ((value.get(wave) << offset) & mask);
  };
}

static Action decodeModeAccess(Builder &builder) {
  StringRef name = builder.mnemonic();
  unsigned immediate = builder.immediate16();
  if (name == "s_round_mode" || name == "s_denorm_mode")
    return setModeField(name == "s_round_mode" ? 0 : 4, 4,
                        {.registers = {}, .constant = immediate});
  if (!name.starts_with("s_setreg_") && name != "s_getreg_b32")
    return nullptr;

  constexpr unsigned kModeRegister = 1;
  builder.modifier("hwreg");
  if ((immediate & 0x3f) != kModeRegister)
    builder.reject("of the hardware registers, only MODE is emulated");
  unsigned offset = (immediate >> 6) & 0x1f;
  unsigned width = (immediate >> 11) + 1;
  if (name != "s_getreg_b32")
    return setModeField(offset, width, builder.readUniform(0));
  RegisterRange result = builder.writeScalar(0);
  return [=](Wave &wave) {
    wave.writeScalar(result, (wave.mode.bits >> offset) &
                                 llvm::maskTrailingOnes<uint32_t>(width));
  };
}

/// CDNA's way to index registers: M0 offsets the chosen vector operands.
static Action decodeIndexMode(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (!name.consume_front("s_set_gpr_idx_"))
    return nullptr;
  Value index{.registers = {kM0, 1}, .constant = 0};
  if (name == "on" || name == "idx")
    index = builder.readUniform(0);
  unsigned operands = 0;
  StringRef chosen = builder.modifier("gpr_idx").value_or("");
  for (auto [bit, operand] :
       llvm::enumerate(std::array{"SRC0", "SRC1", "SRC2", "DST"}))
    operands |= unsigned(chosen.contains(operand)) << bit;
  bool keepsOperands = name == "idx";
  return [=](Wave &wave) {
    wave.scalars[kM0] = (wave.scalars[kM0] & ~0xffU) | (index.get(wave) & 0xff);
    if (!keepsOperands)
      wave.indexedOperands = operands;
  };
}

static Action decodeEnd(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (name == "s_endpgm")
    return [](Wave &wave) { wave.state = Wave::State::Finished; };
  if (name == "s_trap" || name == "s_sethalt")
    return [](Wave &wave) { wave.fail("the kernel trapped"); };
  if (name == "s_code_end")
    return
        [](Wave &wave) { wave.fail("the wave ran past the end of its code"); };
  return nullptr;
}

/// Instructions that change only how fast the code runs.
static Action decodeHint(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (name == "s_nop")
    builder.instruction.cost = (builder.immediate16() & 0xf) + 1;
  else if (name == "s_setprio")
    builder.instruction.priority = builder.immediate16() & 3;
  else if (!name.contains("prefetch") &&
           !llvm::is_contained({"v_nop", "s_delay_alu", "s_clause", "s_sleep",
                                "s_sendmsg", "s_icache_inv", "s_dcache_inv",
                                "s_dcache_wb", "s_version", "s_wakeup"},
                               name))
    return nullptr;
  builder.ignoreAllModifiers();
  return [](Wave &) {};
}

Action decodeControl(Builder &builder) {
  using Decode = Action (*)(Builder &);
  static constexpr std::pair<Decode, InstructionClass> kGroups[] = {
      {decodeBranch, InstructionClass::Branch},
      {decodeJump, InstructionClass::Branch},
      {decodeEnd, InstructionClass::Branch},
      {decodeWait, InstructionClass::Wait},
      {decodeBarrier, InstructionClass::Barrier},
      {decodeModeAccess, InstructionClass::ScalarAlu},
      {decodeIndexMode, InstructionClass::ScalarAlu},
      {decodeHint, InstructionClass::Nop},
  };
  for (auto [decode, kind] : kGroups) {
    if (Action action = decode(builder)) {
      builder.instruction.kind = kind;
      return action;
    }
  }
  return nullptr;
}

} // namespace tilewright::amdgpu::emulator
