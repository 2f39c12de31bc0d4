#include "backends/amdgpu/Device.h"
#include "backends/amdgpu/Options.h"

#include "llvm/ADT/StringSwitch.h"

namespace tilewright::amdgpu {

ttg::ComputeUnit getComputeUnit(const Chip &chip) {
  return {.registerFile = chip.vgprFile,
          .registerGranule = chip.vgprGranule,
          .maxRegisters = chip.maxVgprsPerWave,
          .maxWarpsPerSimd = chip.maxWavesPerSimd,
          .sharedPoolBytes = chip.ldsPoolBytes};
}

/// The coarser class under which a profile shows one of the emulator's.
static const char *getPlainClass(llvm::StringRef name) {
  return llvm::StringSwitch<const char *>(name)
      .Case("matrix", "matrix")
      .Cases({"valu", "transcendental"}, "vector arithmetic")
      .Cases({"salu", "scalar_load", "branch"}, "scalar")
      .StartsWith("global_", "global memory")
      .StartsWith("scratch_", "scratch memory")
      .StartsWith("lds_", "LDS")
      .Default("waits and barriers");
}

static void addStaticFigures(Profile &profile, const Chip &chip,
                             const emulator::Kernel &kernel,
                             uint64_t dynamicLdsBytes) {
  auto add = [&](const char *name, double value, Goal goal = Goal::Lower) {
    profile.figures.push_back({name, value, Provenance::Static, goal});
  };
  CodeSize code = measureCode(kernel);
  uint64_t ldsBytes =
      kernel.descriptor.group_segment_fixed_size + dynamicLdsBytes;
  add("code size, bytes", code.bytes);
  add("instructions in the code", code.instructions);
  add("vector registers", kernel.usedVectorRegisters);
  add("scalar registers", kernel.usedScalarRegisters);
  add("spilled registers", kernel.spilledRegisters);
  add("LDS, bytes", ldsBytes);
  add("scratch, bytes", kernel.descriptor.private_segment_fixed_size);
  add("occupancy, waves per SIMD",
      getComputeUnit(chip).getOccupancy(kernel.usedVectorRegisters, ldsBytes,
                                        kernel.wavesPerWorkgroup()),
      Goal::Higher);
}

static void addCountedFigures(Profile &profile,
                              const EmulatorStatistics &statistics) {
  auto add = [&](const char *name, double value, Goal goal = Goal::Lower) {
    profile.figures.push_back({name, value, Provenance::Counted, goal});
  };
  auto addShare = [&](const char *name, double part, double whole) {
    if (whole != 0)
      add(name, part / whole, Goal::Higher);
  };
  auto addMeanWidth = [&](const char *name, llvm::StringRef classPrefix) {
    double bytes = 0;
    double accesses = 0;
    for (const auto &[kind, moved] : statistics.bytesPerLane) {
      if (llvm::StringRef(kind).starts_with(classPrefix)) {
        bytes += moved;
        accesses += statistics.classes.at(kind);
      }
    }
    addShare(name, 8 * bytes, accesses);
  };

  uint64_t executed = 0;
  for (const auto &[kind, count] : statistics.classes) {
    profile.instructionMix[getPlainClass(kind)] += count;
    executed += count;
  }
  add("instructions executed", executed);
  addShare("arithmetic in matrix instructions, %",
           100.0 * statistics.matrixMultiplyAdds,
           statistics.matrixMultiplyAdds + statistics.laneOperations);
  addMeanWidth("mean global access, bits a lane", "global_");
  addMeanWidth("mean LDS access, bits a lane", "lds_");
  add("LDS bank conflicts", statistics.ldsBankConflicts);
  add("memory transactions", statistics.memoryTransactions);
}

static void addModelledFigures(Profile &profile, const ModelledTiming &timing) {
  double busiest = 0;
  for (const auto &[unit, share] : timing.utilization)
    busiest = std::max(busiest, share);
  profile.figures.push_back({"cycles per program", timing.cyclesPerProgram,
                             Provenance::Modelled, Goal::Lower});
  profile.figures.push_back({"busiest unit, % of its limit", 100 * busiest,
                             Provenance::Modelled, Goal::Higher});
  profile.cost = {.unit = "cycles",
                  .provenance = Provenance::Modelled,
                  .perProgram = timing.cyclesPerProgram / timing.computeUnits,
                  .floor = timing.cyclesAlone};
}

llvm::Expected<Profile> AMDGPUDevice::profile(const Executable &executable,
                                              const Launch &launch,
                                              const RunOptions &options) const {
  llvm::Expected<KernelImage> image = buildImage(executable);
  if (!image)
    return image.takeError();
  auto kernel = emulator::loadKernel(image->code, image->entry);
  if (!kernel)
    return kernel.takeError();
  llvm::Expected<EmulatorStatistics> statistics =
      emulateImage(*image, launch, options);
  if (!statistics)
    return statistics.takeError();

  Profile profile{describeEmulator()};
  addStaticFigures(profile, chip, *kernel, options.values.get(kDynamicLds));
  addCountedFigures(profile, *statistics);
  if (statistics->timing)
    addModelledFigures(profile, *statistics->timing);
  if (profile.cost)
    profile.cost->instructionsPerProgram =
        llvm::sum_of(llvm::make_second_range(statistics->classes)) /
        launch.countProgramsToRun();
  return profile;
}

} // namespace tilewright::amdgpu
