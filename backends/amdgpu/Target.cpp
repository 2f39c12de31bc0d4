#include "backends/amdgpu/Target.h"

#include "backends/amdgpu/Compile.h"
#include "backends/amdgpu/Device.h"
#include "backends/amdgpu/Lowering/Ocml.h"
#include "backends/amdgpu/Options.h"
#include "backends/amdgpu/Transforms/Passes.h"

namespace tilewright::amdgpu {

namespace {
class AMDGPUTarget final : public GpuTarget {
public:
  explicit AMDGPUTarget(const Chip &chip) : chip(chip) {}

  llvm::StringRef getName() const override { return chip.name; }

  std::string getDescription() const override {
    return llvm::formatv("AMD {0} GPU; runs in the emulator",
                         chip.architecture);
  }

  TargetProperties getProperties() const override {
    return {.backend = "hip",
            .arch = {chip.name.str()},
            .warpSize = chip.waveSize,
            .maxWarps = kMaxWorkgroupSize / chip.waveSize,
            .sharedMemoryBytes = chip.ldsBytes,
            .registersPerLane = chip.maxVgprsPerWave,
            .computeUnits = chip.computeUnits,
            .usesPointerRange = true};
  }

  OptionTable getOwnOptions() const override { return getChipOptions(chip); }

  void registerDialects(mlir::DialectRegistry &registry) const override {
    GpuTarget::registerDialects(registry);
    registry.insert<AMDGDialect>();
  }

  void registerPasses() const override { registerAMDGPasses(); }

  Stages getStages() const override {
    return {makeTTGIRStage(),
            makeLLIRStage(std::bind_front(lowerToLLVM, chip)),
            {"asm", "s", std::bind_front(generateCode, chip)},
            {"hsaco", "hsaco", std::bind_front(linkCodeObject, chip)}};
  }

  const Device &getDevice() const override { return device; }

  /// Math functions are linked from the device library.
  std::string getFingerprint() const override {
    std::optional<DeviceLibrary> ocml = findOcml(chip);
    return ocml ? ocml->getFingerprint() : "";
  }

private:
  llvm::Expected<GpuDescription>
  describeGpu(const CompileOptions &options) const override {
    return describeChip(chip, options);
  }

  void addMatrixPasses(mlir::OpPassManager &passes,
                       const CompileOptions &options) const override {
    passes.addPass(
        createPlaceMatrixDots({.chipName = chip.name.str(),
                               .side = options.get(kMatrixInstrNonKDim),
                               .kPack = options.get(kKPack)}));
  }

  const Chip &chip;
  AMDGPUDevice device{chip};
};
} // namespace

void registerTargets(TargetRegistry &registry) {
  for (const Chip &chip : allChips())
    registry.add(std::make_unique<AMDGPUTarget>(chip));
}

} // namespace tilewright::amdgpu
