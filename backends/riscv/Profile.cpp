#include "backends/common/cpu/Execution/ObjectFigures.h"
#include "backends/common/cpu/Execution/RunnerSession.h"
#include "backends/riscv/CostModel/Estimate.h"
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

static void addCounts(Estimate cost, double programs, Profile &profile) {
  auto &totals = cost.totals;
  uint64_t instructions = 0;
  for (const auto &[kind, total] : totals) {
    profile.instructionMix[kKindNames[static_cast<int>(kind)]] =
        total.instructions;
    instructions += total.instructions;
  }
  profile.figures.push_back({"instructions executed",
                             static_cast<double>(instructions),
                             Provenance::Counted});
  programs = std::max(programs, 1.0);
  profile.cost = {.unit = "cycles",
                  .provenance = Provenance::Modelled,
                  .perProgram = cost.cycles / programs,
                  .instructionsPerProgram =
                      static_cast<double>(instructions) / programs};

  auto addRatio = [&](const char *name, Provenance provenance, double part,
                      double whole) {
    if (whole > 0)
      profile.figures.push_back({name, part / whole, provenance, Goal::Higher});
  };
  const InstructionTotal &floats = totals[InstructionKind::VectorFloat];
  const InstructionTotal &wide = totals[InstructionKind::VectorUnitStride];
  addRatio("float arithmetic in vector instructions, %", Provenance::Counted,
           100.0 * floats.elements,
           floats.elements + totals[InstructionKind::ScalarFloat].elements);
  addRatio("vector accesses with unit stride, %", Provenance::Counted,
           100.0 * wide.instructions,
           wide.instructions +
               totals[InstructionKind::VectorStrided].instructions);
  addRatio("mean unit-stride access, bits", Provenance::Counted, wide.bits,
           wide.instructions);
  addRatio("busiest unit, % of its limit", Provenance::Modelled,
           100 * cost.busiestUnitCycles, cost.cycles);
}

Expected<Profile> RiscvDevice::profile(const Executable &executable,
                                       const Launch &launch,
                                       const RunOptions &options) const {
  if (!options.values.get(kRemote).empty())
    return timeOnBoard(executable, launch, options);
  const Core &core = getCore(executable);
  unsigned vlen = getEmulatedVlen(core, options);
  Profile profile{describeQemu(vlen)};
  if (Error error =
          describeNativeObject(executable.getBinary(), executable.name)
              .moveInto(profile.figures))
    return error;

  Expected<MemoryFile> log = MemoryFile::create();
  if (!log)
    return log.takeError();
  // A program that pauses may be waiting for one outside the sample.
  Launch counted = launch;
  if (executable.getBinary().contains("twPause"))
    counted.sampleSize = 0;
  if (Error error = retryWhileAddressIsTaken([&] {
        return runWithQemuLog(executable, counted, vlen, kQemuLogItems, *log);
      }))
    return error;
  std::vector<uint8_t> text(log->getSize());
  if (Error error = log->read(0, text))
    return error;
  Execution execution =
      readQemuLog(toStringRef(text), executable.name + ".entry");
  addCounts(estimate(execution, {core, vlen}), counted.countProgramsToRun(),
            profile);
  profile.cost->clockMegahertz = core.clockMegahertz;
  return profile;
}

} // namespace tilewright::riscv
