#include "backends/amdgpu/Emulator/Report.h"

#include "backends/amdgpu/Emulator/LineTable.h"
#include "core/support/Error.h"

#include "llvm/Support/Path.h"

namespace tilewright::amdgpu::emulator {

using llvm::formatv;

llvm::Error Reporter::report(const Fault &fault) const {
  Grid id = programCoordinates(setup.grid, fault.program);
  std::string text = formatv("{0} (wave {1} of program ({2}, {3}, {4})",
                             fault.message, fault.wave, id[0], id[1], id[2]);
  if (!fault.at)
    return makeError("{0})", text);
  text += formatv(", at {0:x}: {1})", fault.at->address, fault.at->text);
  return locate(*fault.at, text);
}

llvm::Error Reporter::report(const BrokenRule &rule) const {
  std::string text = formatv(rule.message.c_str(), describe(rule.earlier));
  text += formatv(" (at {0:x}: {1})", rule.at->address, rule.at->text);
  return locate(*rule.at, text);
}

llvm::Error Reporter::locate(const Instruction &at,
                             llvm::StringRef text) const {
  if (std::optional<SourcePosition> position =
          findSourceLine(codeObject, at.address))
    return makeErrorAt(*position, "{0}", text);
  return makeError("{0}", text);
}

llvm::Error Reporter::report(const Suspect &suspect) const {
  return report(
      Fault{.message = describe(suspect) + ", and the value affects the result",
            .at = suspect.at,
            .program = suspect.program,
            .wave = suspect.wave});
}

std::string Reporter::describe(const Instruction *instruction) const {
  if (!instruction)
    return "a write";
  if (std::optional<SourcePosition> position =
          findSourceLine(codeObject, instruction->address))
    return formatv("the {0} of {1}:{2}", instruction->mnemonic,
                   llvm::sys::path::filename(position->file), position->line);
  return formatv("the {0} at {1:x}", instruction->mnemonic,
                 instruction->address);
}

std::string Reporter::registerName(unsigned reg) const {
  unsigned firstAccumulator = kFirstVector + setup.kernel.firstAccumulator();
  if (reg >= firstAccumulator)
    return formatv("a{0}", reg - firstAccumulator);
  if (reg >= kFirstVector)
    return formatv("v{0}", reg - kFirstVector);
  return formatv("s{0}", reg);
}

std::string Reporter::describe(const Suspect &suspect) const {
  std::string other = describe(suspect.other);
  switch (suspect.kind) {
  case HazardKind::UnwrittenLds:
    return formatv("read of unwritten LDS at address {0}", suspect.place);
  case HazardKind::LdsOutOfBounds:
    return formatv("a read at address {0} is out of bounds of the workgroup's "
                   "{1} bytes of LDS",
                   suspect.place, setup.ldsBytes);
  case HazardKind::Overhang:
    return "a read " + setup.device.memory.explain(suspect.place, 1);
  case HazardKind::ReadAfterWrite:
  case HazardKind::WriteAfterRead:
    return formatv("LDS race at address {0}: no barrier separates this read "
                   "from {1} in another wave",
                   suspect.place, other);
  case HazardKind::WriteAfterWrite:
    return formatv("LDS race at address {0}: no barrier separates {1} from "
                   "another wave's write of a different value",
                   suspect.place, other);
  case HazardKind::UnfinishedLdsWrite:
    return formatv("LDS address {0} is read before a wait for {1}",
                   suspect.place, other);
  case HazardKind::UseBeforeWait:
    return formatv("{0} is used before a wait for {1}",
                   registerName(suspect.place), other);
  case HazardKind::OverwriteBeforeWait:
    return formatv("{0} is overwritten before a wait for {1}",
                   registerName(suspect.place), other);
  }
  llvm_unreachable("unknown kind of hazard");
}

static const char *nameOf(InstructionClass kind) {
  static constexpr std::array kNames = {
      "salu",           "branch",        "valu",
      "transcendental", "matrix",        "scalar_load",
      "lds_read",       "lds_write",     "lds_other",
      "global_load",    "global_store",  "global_atomic",
      "scratch_load",   "scratch_store", "cache",
      "wait",           "barrier",       "nop"};
  static_assert(kNames.size() == size_t(InstructionClass::Nop) + 1);
  return kNames[size_t(kind)];
}

EmulatorStatistics collectStatistics(const Device &device) {
  EmulatorStatistics statistics;
  for (const Instruction *instruction : device.decoder.instructions()) {
    statistics.mnemonics[instruction->mnemonic] += instruction->executions;
    statistics.classes[nameOf(instruction->kind)] += instruction->executions;
    if (instruction->bytesPerLane != 0)
      statistics.bytesPerLane[nameOf(instruction->kind)] +=
          instruction->executions * instruction->bytesPerLane;
    bool isMatrix = instruction->kind == InstructionClass::Matrix;
    (isMatrix ? statistics.matrixMultiplyAdds : statistics.laneOperations) +=
        instruction->executions * instruction->operations;
  }
  statistics.ldsBankConflicts = device.ldsBankConflicts;
  statistics.memoryTransactions = device.memoryTransactions;
  return statistics;
}

} // namespace tilewright::amdgpu::emulator
