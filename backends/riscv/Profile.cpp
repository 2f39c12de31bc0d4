#include "backends/common/cpu/Execution/ObjectFigures.h"
#include "backends/riscv/CostModel/QemuLog.h"
#include "backends/riscv/Device.h"
#include "backends/riscv/Options.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilewright::riscv {

/// In the order of `InstructionKind`.
constexpr const char *kKindNames[] = {
    "scalar",
    "scalar float",
    "vector setup",
    "vector float",
    "vector integer and mask",
    "vector unit-stride access",
    "vector strided or indexed access",
};

static double getPercentage(uint64_t part, uint64_t rest) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(part + rest);
}

static void addCounts(ExecutionTotals totals, double programs, unsigned vlen,
                      Profile &profile) {
  uint64_t instructions = 0;
  uint64_t beats = 0;
  for (const auto &[kind, total] : totals) {
    profile.instructionMix[kKindNames[static_cast<int>(kind)]] =
        total.instructions;
    instructions += total.instructions;
    beats += total.beats;
  }
  profile.figures.push_back({"instructions executed",
                             static_cast<double>(instructions),
                             Provenance::Counted});
  profile.cost = {"beats", Provenance::Modelled,
                  static_cast<double>(beats) / std::max(programs, 1.0)};

  auto addShare = [&](const char *name, Provenance provenance, uint64_t part,
                      uint64_t rest) {
    if (part + rest > 0)
      profile.figures.push_back(
          {name, getPercentage(part, rest), provenance, Goal::Higher});
  };
  const ExecutionTotal &floats = totals[InstructionKind::VectorFloat];
  addShare("float arithmetic in vector instructions, %", Provenance::Counted,
           floats.elements, totals[InstructionKind::ScalarFloat].elements);
  addShare("vector accesses with unit stride, %", Provenance::Counted,
           totals[InstructionKind::VectorUnitStride].instructions,
           totals[InstructionKind::VectorStrided].instructions);
  if (auto wide = totals[InstructionKind::VectorUnitStride];
      wide.instructions > 0)
    profile.figures.push_back({"mean unit-stride access, bits",
                               static_cast<double>(wide.beats * vlen) /
                                   static_cast<double>(wide.instructions),
                               Provenance::Counted, Goal::Higher});
  // The limit is a machine that does nothing but the vector arithmetic.
  uint64_t useful = floats.beats + totals[InstructionKind::VectorOther].beats;
  addShare("busiest unit, % of its limit", Provenance::Modelled, useful,
           beats - useful);
}

Expected<Profile> RiscvDevice::profile(const Executable &executable,
                                       const Launch &launch,
                                       const RunOptions &options) const {
  unsigned vlen = options.values.get(kVlen);
  Profile profile{describeQemu(vlen)};
  if (Error error =
          describeNativeObject(executable.getBinary(), executable.name)
              .moveInto(profile.figures))
    return error;

  Expected<MemoryFile> log = MemoryFile::create();
  if (!log)
    return log.takeError();
  if (Error error =
          runWithQemuLog(executable, launch, vlen, kQemuLogItems, *log))
    return error;
  std::vector<uint8_t> text(log->getSize());
  if (Error error = log->read(0, text))
    return error;
  addCounts(
      readQemuLog(toStringRef(text), executable.name + ".entry").addUp(vlen),
      countPrograms(launch.grid), vlen, profile);
  return profile;
}

} // namespace tilewright::riscv
