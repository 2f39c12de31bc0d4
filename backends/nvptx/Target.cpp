#include "backends/nvptx/Target.h"

#include "backends/common/gpu/GpuTarget.h"
#include "backends/common/gpu/Options.h"
#include "backends/nvptx/Device.h"
#include "backends/nvptx/Lowering/Hooks.h"
#include "backends/nvptx/Ptx.h"
#include "backends/nvptx/Transforms/Passes.h"
#include "conversion/GPUToLLVM/SinkSharedLoads.h"
#include "core/compile/codegen/CodeGen.h"
#include "dialects/ttg/IR/Layouts.h"
#include "runtime/cuda/Driver.h"

#include "llvm/Support/TargetSelect.h"

namespace tilewright::nvptx {

using mlir::LogicalResult;

static DeviceLibrary findLibdevice() {
  return {.path =
              findLibraryFile("nvvm/libdevice/libdevice.10.bc", "CUDA_HOME",
                              {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"},
                              "backends/nvidia/lib/libdevice.10.bc"),
          .prefix = "__nv_",
          .warningIfMissed =
              "CUDA's libdevice was not found, so math functions are expanded "
              "in line; install the CUDA toolkit, or set CUDA_HOME",
          .configurePass = "nvvm-reflect"};
}

static std::unique_ptr<llvm::TargetMachine> createMachine(const Chip &chip) {
  [[maybe_unused]] static const bool isInitialized = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return true;
  }();
  return llvm::cantFail(
      createTargetMachine({.triple = "nvptx64-nvidia-cuda",
                           .cpu = chip.name.str(),
                           .features = chip.ptxVersion.str()}));
}

static LogicalResult lowerToLLVM(const Chip &chip, Compilation &compilation,
                                 const GpuDescription &gpu) {
  std::unique_ptr<llvm::TargetMachine> machine = createMachine(chip);
  DeviceLibrary libdevice = findLibdevice();
  mlir::ModuleOp source = compilation.getMLIR();
  auto programs =
      source->getAttrOfType<mlir::IntegerAttr>(kResidentProgramsAttr);
  Hooks hooks(chip, ttg::getNumWarps(source), libdevice);
  if (failed(translateGpuIR(compilation, gpu, *machine, hooks)))
    return mlir::failure();
  llvm::Module &module = compilation.getLLVM();
  stateLaunchNeeds(module);
  if (programs)
    module.begin()->addFnAttr("nvvm.minctasm",
                              std::to_string(programs.getInt()));
  if (failed(linkAndSimplify(compilation, *machine, libdevice)))
    return mlir::failure();
  runKernelPasses(compilation, {{"sink-shared-loads", simt::sinkSharedLoads}});
  return mlir::success();
}

static LogicalResult generatePtx(const Chip &chip, Compilation &compilation) {
  // In LLVM 22 it takes p[i + 1] for the neighbour of p[i], even where the
  // 32-bit sum wraps around.
  return emitAssembly(compilation, *createMachine(chip),
                      {"Straight line strength reduction"});
}

/// PTX is this target's binary: the driver assembles it.
static LogicalResult finishPtx(Compilation &compilation) {
  compilation.artifact =
      Binary{std::move(std::get<Assembly>(compilation.artifact).text)};
  return mlir::success();
}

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
            .registersPerUnit = kRegisterFile,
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
    std::optional<GpuProperties> card = getCudaDriver().getProperties();
    return findLibdevice().getFingerprint() + " " + (card ? card->name : "");
  }

private:
  llvm::Expected<GpuDescription>
  describeGpu(const CompileOptions &options) const override {
    return GpuDescription{
        .unit = {.registerFile = kRegisterFile / kWarpSize / ttg::kSimdsPerUnit,
                 .maxRegisters = kMaxRegisters,
                 .sharedPoolBytes = chip.sharedBytes},
        .hasAsyncCopies = true,
        // With DWARF, the driver would not optimize.
        .hasOnlyLineDirectives = true};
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
