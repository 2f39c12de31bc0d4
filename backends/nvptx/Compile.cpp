#include "backends/nvptx/Compile.h"

#include "backends/nvptx/Lowering/Hooks.h"
#include "backends/nvptx/Ptx.h"
#include "backends/nvptx/Transforms/Passes.h"
#include "conversion/GPUToLLVM/SinkSharedLoads.h"
#include "core/compile/codegen/CodeGen.h"
#include "core/support/Error.h"
#include "core/support/ShortageError.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/IR/Swizzle.h"
#include "dialects/ttg/Transforms/DotChains.h"

#include "llvm/Support/TargetSelect.h"

namespace tilewright::nvptx {

using mlir::LogicalResult;

GpuDescription describeGpu(const Chip &chip) {
  return {.name = chip.name,
          .warpSize = kWarpSize,
          .sharedBytes = chip.sharedBytes,
          .sharedLineBytes = ttg::kDefaultLineBytes,
          .hasAsyncCopies = true,
          // With DWARF, the driver would not optimize.
          .hasOnlyLineDirectives = true,
          .createPlaceMatrixDots = createPlaceMmaDots,
          .getRegisterLimit = [](unsigned numWarps) {
            return std::min(kRegisterFile / kWarpSize / numWarps,
                            kMaxRegisters);
          }};
}

std::optional<DeviceLibrary> findLibdevice() {
  return DeviceLibrary::find("nvvm/libdevice/libdevice.10.bc", "__nv_",
                             "CUDA_HOME",
                             {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"});
}

static std::unique_ptr<llvm::TargetMachine> createMachine(const Chip &chip) {
  [[maybe_unused]] static const bool isInitialized = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return true;
  }();
  MachineDescription description;
  description.triple = "nvptx64-nvidia-cuda";
  description.cpu = chip.name;
  description.features = "+ptx80";
  return llvm::cantFail(createTargetMachine(description));
}

static LogicalResult lowerToTTGIR(const Chip &chip, Compilation &compilation) {
  return compilation.runPasses([&](mlir::OpPassManager &passes) {
    addTTGIRPasses(passes, describeGpu(chip), compilation.options);
  });
}

/// The driver's assembler spends spare registers freely, and so can lose a
/// resident program for the sake of a few. A kernel with dots needs those to
/// fill its pauses, and says how many should fit.
static std::optional<int64_t> countResidentPrograms(const Chip &chip,
                                                    mlir::ModuleOp module) {
  constexpr int64_t kSpareRegisters = 8;
  constexpr int64_t kLeastRegisters = 128;
  if (ttg::collectDots(module).empty())
    return std::nullopt;
  ttg::Resources needs = ttg::estimateResources(module);
  int64_t registers =
      std::max(needs.registers + kSpareRegisters, kLeastRegisters);
  int64_t programs =
      std::min(kRegisterFile / kWarpSize / ttg::getNumWarps(module) / registers,
               chip.sharedBytes / std::max<int64_t>(needs.sharedBytes, 1));
  return programs > 1 ? std::optional(programs) : std::nullopt;
}

static LogicalResult lowerToLLVM(const Chip &chip, Compilation &compilation) {
  unsigned numWarps = ttg::getNumWarps(compilation.getMLIR());
  if (numWarps > kMaxWarps)
    return compilation.report(makeShortageError(
        {"warps", numWarps, kMaxWarps},
        "num_warps is {0}, but a program on {1} has at most {2} warps",
        numWarps, chip.name, kMaxWarps));
  std::unique_ptr<llvm::TargetMachine> machine = createMachine(chip);
  std::optional<DeviceLibrary> libdevice = findLibdevice();
  std::optional<int64_t> programs =
      countResidentPrograms(chip, compilation.getMLIR());
  Hooks hooks(chip, numWarps, libdevice.has_value());
  if (failed(translateGpuIR(compilation, describeGpu(chip), *machine, hooks)))
    return mlir::failure();
  if (hooks.hasMissedLibdevice())
    mlir::emitWarning(
        compilation.kernelLocation,
        "CUDA's libdevice was not found, so math functions are expanded in "
        "line; install the CUDA toolkit, or set CUDA_HOME");

  llvm::Module &module = compilation.getLLVM();
  stateLaunchNeeds(module);
  if (programs)
    module.begin()->addFnAttr("nvvm.minctasm", std::to_string(*programs));
  std::string pipeline = kGpuCleanUp.str();
  if (libdevice && libdevice->isCalledBy(module)) {
    if (failed(compilation.report(libdevice->linkInto(module))))
      return mlir::failure();
    // The library asks for the chip and the denormal mode by reflection.
    pipeline += ",nvvm-reflect," + DeviceLibrary::kInlining.str();
  }
  if (failed(optimizeLLVM(compilation, *machine, pipeline)))
    return mlir::failure();
  simt::sinkSharedLoads(*module.begin());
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

Stages getCompileStages(const Chip &chip) {
  return {
      {"ttgir", "ttgir", std::bind_front(lowerToTTGIR, chip), isFinishedTTGIR},
      {"llir", "ll", std::bind_front(lowerToLLVM, chip), nullptr},
      {"asm", "s", std::bind_front(generatePtx, chip), nullptr},
      {"ptx", "ptx", finishPtx, nullptr}};
}

} // namespace tilewright::nvptx
