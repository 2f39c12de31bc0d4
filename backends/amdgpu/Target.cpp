#include "backends/amdgpu/Target.h"

#include "backends/amdgpu/Device.h"
#include "backends/amdgpu/Lowering/CodeGenerator.h"
#include "backends/amdgpu/Lowering/Hooks.h"
#include "backends/amdgpu/Lowering/Interleaving.h"
#include "backends/amdgpu/Lowering/Ocml.h"
#include "backends/amdgpu/Lowering/Workarounds.h"
#include "backends/amdgpu/Options.h"
#include "backends/amdgpu/Transforms/Passes.h"
#include "backends/common/gpu/GpuTarget.h"
#include "conversion/GPUToLLVM/SinkSharedLoads.h"
#include "core/compile/codegen/CodeGen.h"
#include "core/compile/codegen/Linker.h"
#include "core/support/ShortageError.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Passes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tilewright::amdgpu {

using mlir::LogicalResult;

static constexpr unsigned kCodeObjectVersion = 500;
/// On an overloaded kernel, optimizing takes more than linear time and still
/// leaves much spilling. Longer ones go without.
static constexpr unsigned kMostOverloadedInstructions = 10'000;
/// A dispatch packet counts each axis of the grid in lanes, in 32 bits.
static constexpr int64_t kMaxGridLanes = int64_t{1} << 32;
/// The registers that ordinary instructions can name. CDNA has as many again
/// for matrix instructions, but LLVM keeps copying tiles that need both kinds.
static constexpr unsigned kAddressableVgprs = 256;
static constexpr unsigned kLdsBankBytes = 4;

static void setKernelAttributes(Compilation &compilation, const Chip &chip) {
  llvm::Module &module = compilation.getLLVM();
  module.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                       kCodeObjectVersion);
  llvm::Function &kernel = *module.begin();
  if (unsigned waves = compilation.options.get(kWavesPerEu))
    kernel.addFnAttr("amdgpu-waves-per-eu",
                     llvm::formatv("{0}, {0}", waves).str());
  // IEEE mode only makes min and max signal, at an instruction per operand.
  if (chip.hasIeeeMode)
    kernel.addFnAttr("amdgpu-ieee", "false");
}

static LogicalResult lowerToLLVM(const Chip &chip, Compilation &compilation,
                                 const GpuDescription &gpu) {
  std::unique_ptr<llvm::TargetMachine> machine = createMachine(chip);
  DeviceLibrary ocml = findOcml(chip);
  unsigned numWarps = ttg::getNumWarps(compilation.getMLIR());
  bool isOverloaded = compilation.getMLIR()->hasAttr(ttg::kOverloadedAttr);
  Hooks hooks(chip, numWarps, ocml, compilation.options.get(kAllowFlushDenorm));
  if (failed(translateGpuIR(compilation, gpu, *machine, hooks)))
    return mlir::failure();
  setKernelAttributes(compilation, chip);
  if (failed(linkAndSimplify(compilation, *machine, ocml)) ||
      failed(optimizeLLVM(compilation, *machine, "amdgpu-attributor")))
    return mlir::failure();
  runKernelPasses(compilation,
                  {{"amdg-widen-narrow-divisions", widenNarrowDivisions},
                   {"amdg-interleave-matrix-work", interleaveMatrixWork},
                   {"sink-shared-loads", simt::sinkSharedLoads},
                   {"amdg-limit-scheduling-regions", limitSchedulingRegions}});
  llvm::Function &kernel = *compilation.getLLVM().begin();
  if (isOverloaded &&
      kernel.getInstructionCount() > kMostOverloadedInstructions) {
    kernel.addFnAttr(llvm::Attribute::NoInline);
    kernel.addFnAttr(llvm::Attribute::OptimizeNone);
  }
  return mlir::success();
}

/// LLVM quotes an unusual name, such as one that is not ASCII, in every
/// directive but this one, and then cannot read its own text.
static void quoteKernelName(Compilation &compilation) {
  llvm::StringRef name = compilation.kernelName;
  if (llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return;
  constexpr llvm::StringLiteral kDirective = "\t.amdhsa_kernel ";
  std::string &text = std::get<Assembly>(compilation.artifact).text;
  size_t start = text.find((kDirective + name + "\n").str());
  if (start != std::string::npos)
    text.replace(start + kDirective.size(), name.size(),
                 ("\"" + name + "\"").str());
}

/// LLVM reports this limit in terms that mean nothing in a kernel.
static LogicalResult explainScratchLimit(mlir::Diagnostic &diagnostic) {
  llvm::Regex pattern(R"(stack frame size .([0-9]+). exceeds limit .([0-9]+))");
  std::string text = diagnostic.str();
  llvm::SmallVector<llvm::StringRef> parts;
  Shortage shortage{"scratch memory"};
  if (pattern.match(text, &parts) &&
      llvm::to_integer(parts[1], shortage.required) &&
      llvm::to_integer(parts[2], shortage.limit)) {
    markShortage(diagnostic, shortage);
    diagnostic << ": the kernel spills more than a lane's scratch memory "
                  "holds; use smaller tiles or more warps";
  }
  return mlir::failure();
}

static LogicalResult generateCode(const Chip &chip, Compilation &compilation) {
  mlir::ScopedDiagnosticHandler explainScratch(&compilation.context,
                                               explainScratchLimit);
  llvm::Module &module = compilation.getLLVM();
  bool optimizes = !module.begin()->hasOptNone();
  bool isBudgetSpent = false;
  llvm::SmallVector<AddedPass> added = getWorkarounds(chip);
  if (optimizes)
    added.push_back(getEvictionBudget(module.getContext(), isBudgetSpent));
  if (failed(emitAssembly(compilation, *createMachine(chip, optimizes),
                          getSkippedPasses(module, chip), added)))
    return mlir::failure();
  quoteKernelName(compilation);
  if (isBudgetSpent)
    mlir::emitRemark(compilation.kernelLocation,
                     "register allocation was cut short to save time, so the "
                     "kernel may spill more; use smaller tiles or more warps");
  return mlir::success();
}

static LogicalResult linkCodeObject(const Chip &chip,
                                    Compilation &compilation) {
  if (failed(assemble(compilation, *createMachine(chip))))
    return mlir::failure();
  std::string &bytes = std::get<Binary>(compilation.artifact).bytes;
  llvm::Expected<std::string> linked =
      linkElf(llvm::StringRef(bytes), {"-shared", "--no-undefined"});
  if (!linked)
    return compilation.report(linked.takeError());
  bytes = std::move(*linked);
  return mlir::success();
}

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
    unsigned lanesInLockstep = ttg::kSimdsPerUnit * chip.waveSize;
    return {.backend = "hip",
            .arch = {chip.name.str()},
            .warpSize = chip.waveSize,
            .maxWarps = kMaxWorkgroupSize / chip.waveSize,
            .sharedMemoryBytes = chip.ldsBytes,
            .registersPerLane = chip.maxVgprsPerWave,
            .registersPerUnit = chip.vgprFile * lanesInLockstep,
            .lanesPerUnit = chip.maxWavesPerSimd * lanesInLockstep,
            .computeUnits = chip.computeUnits,
            .l2Bytes = chip.l2Mebibytes << 20,
            .memoryBytes = uint64_t{chip.memoryGibibytes} << 30,
            .clockMegahertz = chip.clockMegahertz,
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
    return findOcml(chip).getFingerprint();
  }

private:
  llvm::Expected<GpuDescription>
  describeGpu(const CompileOptions &options) const override {
    unsigned wavesPerEu = options.get(kWavesPerEu);
    if (wavesPerEu > chip.maxWavesPerSimd)
      return makeShortageError(
          {"waves on a SIMD", wavesPerEu, chip.maxWavesPerSimd},
          "waves_per_eu is {0}, but at most {1} waves fit on a SIMD "
          "of {2}",
          wavesPerEu, chip.maxWavesPerSimd, chip.name);
    return GpuDescription{.unit = getComputeUnit(chip),
                          .generalRegisters = kAddressableVgprs,
                          .minWarpsPerSimd = wavesPerEu,
                          .sharedLineBytes = chip.ldsBanks * kLdsBankBytes,
                          .maxGridLanes = kMaxGridLanes,
                          .prefetchesOperands = chip.overlapsMatrixWork};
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
