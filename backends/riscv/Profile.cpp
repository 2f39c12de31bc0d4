#include "backends/riscv/Profile.h"

#include "backends/common/cpu/Execution/MemoryFile.h"
#include "backends/common/cpu/Execution/ObjectFigures.h"
#include "backends/riscv/CostModel/QemuLog.h"
#include "backends/riscv/Options.h"
#include "backends/riscv/Run.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilewright {

using riscv::InstructionKind;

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

static void addCounts(riscv::ExecutionTotals totals, double programs,
                      unsigned vlen, Profile &profile) {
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
  const riscv::ExecutionTotal &floats = totals[InstructionKind::VectorFloat];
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

Expected<Profile> profileRiscvObject(StringRef object, KernelCall &call,
                                     RunOptions options) {
  Profile profile;
  if (Error error =
          describeNativeObject(object, call.kernel).moveInto(profile.figures))
    return error;

  Expected<MemoryFile> log = MemoryFile::create();
  if (!log)
    return log.takeError();
  options.values.set(kThreads, 1);
  Expected<RunReport> report = runRiscvObject(
      object, call, options, QemuLogging{riscv::kQemuLogItems, *log});
  if (!report)
    return report.takeError();
  profile.device = report->device;

  std::vector<uint8_t> text(log->getSize());
  if (Error error = log->read(0, text))
    return error;
  addCounts(riscv::readQemuLog(toStringRef(text), call.kernel + ".entry")
                .addUp(options.values.get(kVlen)),
            countPrograms(call.grid), options.values.get(kVlen), profile);
  return profile;
}

} // namespace tilewright
