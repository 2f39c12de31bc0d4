#include "backends/nvptx/Target.h"

#include "backends/common/gpu/Options.h"
#include "backends/nvptx/Compile.h"
#include "backends/nvptx/Run.h"
#include "backends/nvptx/Transforms/Passes.h"
#include "runtime/bundle/Bundle.h"

namespace tilewright::nvptx {

namespace {
class NVPTXTarget final : public GpuTarget {
public:
  explicit NVPTXTarget(const Chip &chip) : chip(chip) {}

  llvm::StringRef getName() const override { return chip.name; }

  std::string getDescription() const override {
    return ("NVIDIA " + chip.architecture + " GPU; runs only on a real one")
        .str();
  }

  TargetProperties getProperties() const override {
    return {.backend = "cuda",
            .arch = {int64_t{chip.capability}},
            .warpSize = kWarpSize,
            .maxWarps = kMaxWarps,
            .sharedMemoryBytes = chip.sharedBytes,
            .registersPerLane = kMaxRegisters,
            .computeUnits = chip.multiprocessors,
            .hasTextBinary = true};
  }

  OptionTable getOwnOptions() const override { return {kDynamicLds}; }

  void registerDialects(mlir::DialectRegistry &registry) const override {
    GpuTarget::registerDialects(registry);
    registry.insert<NVGDialect>();
  }

  void registerPasses() const override { registerNVGPasses(); }

  Stages getStages() const override {
    return {makeTTGIRStage(),
            makeLLIRStage(std::bind_front(lowerToLLVM, chip)),
            {"asm", "s", std::bind_front(generatePtx, chip)},
            {"ptx", "ptx", finishPtx}};
  }

  llvm::Expected<RunReport> run(const Artifact &executable, KernelCall &call,
                                const RunOptions &options) const override {
    return runPtx(chip, std::get<Binary>(executable).bytes, call, options);
  }

  std::string findReasonNotToRun() const override {
    return findReasonNotToRunCuda(chip.capability);
  }

  llvm::Error addCodeToBundle(const Artifact &executable,
                              const KernelCall &call,
                              Bundle &bundle) const override {
    return addPtxToBundle(chip, std::get<Binary>(executable).bytes, call,
                          bundle);
  }

  llvm::Expected<Profile> profile(const Artifact &executable, KernelCall &call,
                                  const RunOptions &options) const override {
    return profilePtx(chip, std::get<Binary>(executable).bytes, call, options);
  }

  /// Math functions are linked from libdevice, and tuning times the card.
  std::string getFingerprint() const override {
    std::optional<DeviceLibrary> libdevice = findLibdevice();
    const TwCudaDevice *card = twGetCudaDevice();
    return (libdevice ? libdevice->getFingerprint() : "") + " " +
           (card ? card->name : "");
  }

private:
  llvm::Expected<GpuDescription>
  describeGpu(const CompileOptions &options) const override {
    return describeChip(chip);
  }

  void addMatrixPasses(mlir::OpPassManager &passes,
                       const CompileOptions &options) const override {
    passes.addPass(createPlaceMmaDots());
  }

  void addLoweringPasses(mlir::OpPassManager &passes,
                         const CompileOptions &options) const override {
    passes.addPass(createRequestOccupancy({chip.sharedBytes}));
    GpuTarget::addLoweringPasses(passes, options);
  }

  const Chip &chip;
};
} // namespace

void registerTargets(TargetRegistry &registry) {
  for (const Chip &chip : kChips)
    registry.add(std::make_unique<NVPTXTarget>(chip));
}

} // namespace tilewright::nvptx
