#include "backends/amdgpu/Options.h"
#include "backends/amdgpu/Transforms/Passes.h"
#include "conversion/TritonToGPU/Passes.h"
#include "dialects/ttg/Transforms/Passes.h"

using namespace mlir;

namespace tilewright::amdgpu {

/// A dispatch packet counts each axis of the grid in lanes, in 32 bits.
constexpr int64_t kMaxGridLanes = int64_t{1} << 32;
/// The registers that ordinary instructions can name. CDNA has as many again
/// for matrix instructions, but LLVM keeps copying tiles that need both kinds.
constexpr unsigned kAddressableVgprs = 256;
/// With so few waves on a SIMD, they cannot fill each other's pauses.
constexpr double kFewWaves = 2;
/// The estimate errs high by about so many registers, to be safe from spills.
constexpr int64_t kEstimateMargin = 16;

GpuDescription describeGpu(const Chip &chip, const CompileOptions &options) {
  auto createPlacer = [&chip, options] {
    return createPlaceMatrixDots({.chipName = chip.name.str(),
                                  .side = options.get(kMatrixInstrNonKDim),
                                  .kPack = options.get(kKPack)});
  };
  auto getBudget = [&chip, goal = options.get(kWavesPerEu)](unsigned numWarps) {
    return chip.vgprBudget(
        std::max<unsigned>(goal, llvm::divideCeil(numWarps, kSimdsPerPool)));
  };
  auto getRegisterLimit = [getBudget](unsigned numWarps) {
    return std::min(getBudget(numWarps), kAddressableVgprs);
  };
  // Copies to and from the matrix registers take room too.
  auto fitsSpareRegisters = [getBudget](const ttg::Resources &needs,
                                        unsigned numWarps) {
    return needs.registers <= getBudget(numWarps) * 3 / 4;
  };
  // RDNA's matrix instructions run on the vector ALU, so little can overlap.
  auto wantsPrefetch = [&chip](const ttg::Resources &needs, unsigned numWarps) {
    return chip.isCDNA() &&
           chip.occupancy(needs.registers - kEstimateMargin, needs.sharedBytes,
                          numWarps) <= kFewWaves;
  };
  return {.name = chip.name,
          .warpSize = chip.waveSize,
          .maxGridLanes = kMaxGridLanes,
          .sharedBytes = chip.ldsBytes,
          .sharedLineBytes = chip.ldsBanks * 4,
          .createPlaceMatrixDots = createPlacer,
          .getRegisterLimit = getRegisterLimit,
          .wantsPrefetch = wantsPrefetch,
          .fitsSpareRegisters = fitsSpareRegisters};
}

namespace {

struct StageOptions : PassPipelineOptions<StageOptions> {
  Option<std::string> chip{*this, "chip", llvm::cl::init("gfx942")};
  Option<unsigned> numWarps{*this, "num-warps", llvm::cl::init(4)};
  Option<unsigned> numStages{*this, "num-stages", llvm::cl::init(2)};
};

} // namespace

static LogicalResult
addNamedStage(OpPassManager &pm, StringRef text,
              function_ref<LogicalResult(const Twine &)> reportError) {
  StageOptions parsed;
  if (failed(parsed.parseFromString(text, llvm::errs())))
    return failure();
  const Chip *chip = findChip(parsed.chip);
  if (!chip)
    return reportError("unknown chip '" + parsed.chip + "'");
  CompileOptions options;
  options.set(kNumWarps, parsed.numWarps);
  options.set(kNumStages, parsed.numStages);
  addTTGIRPasses(pm, describeGpu(*chip, options), options);
  return success();
}

void registerTTGIRPasses() {
  ttg::registerTritonToGPUPasses();
  ttg::registerTritonGPUPasses();
  registerAMDGPasses();
  registerPassPipeline(
      "amdg-ttgir", "From Triton IR to the GPU IR of an AMD chip",
      addNamedStage,
      [](function_ref<void(const mlir::detail::PassOptions &)> describe) {
        describe(StageOptions());
      });
}

} // namespace tilewright::amdgpu
