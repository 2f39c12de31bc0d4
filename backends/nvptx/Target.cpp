#include "backends/nvptx/Target.h"

#include "backends/common/gpu/Options.h"
#include "backends/nvptx/Compile.h"
#include "backends/nvptx/Device.h"
#include "backends/nvptx/Transforms/Passes.h"
#include "runtime/cuda/Driver.h"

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

  const Device &getDevice() const override { return device; }

  /// Math functions are linked from libdevice, and tuning times the card.
  std::string getFingerprint() const override {
    std::optional<DeviceLibrary> libdevice = findLibdevice();
    std::optional<GpuProperties> card = getCudaDriver().getProperties();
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
  NVPTXDevice device{chip};
};
} // namespace

void registerTargets(TargetRegistry &registry) {
  for (const Chip &chip : kChips)
    registry.add(std::make_unique<NVPTXTarget>(chip));
}

} // namespace tilewright::nvptx
