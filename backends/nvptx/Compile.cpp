#include "backends/nvptx/Compile.h"

#include "backends/nvptx/Lowering/Hooks.h"
#include "backends/nvptx/Ptx.h"
#include "backends/nvptx/Transforms/Passes.h"
#include "conversion/GPUToLLVM/SinkSharedLoads.h"
#include "core/compile/codegen/CodeGen.h"
#include "dialects/ttg/IR/Layouts.h"

#include "llvm/Support/TargetSelect.h"

namespace tilewright::nvptx {

using mlir::LogicalResult;

GpuDescription describeChip(const Chip &chip) {
  return {
      .unit = {.registerFile = kRegisterFile / kWarpSize / ttg::kSimdsPerUnit,
               .maxRegisters = kMaxRegisters,
               .sharedPoolBytes = chip.sharedBytes},
      .hasAsyncCopies = true,
      // With DWARF, the driver would not optimize.
      .hasOnlyLineDirectives = true};
}

std::optional<DeviceLibrary> findLibdevice() {
  std::optional<DeviceLibrary> libdevice = DeviceLibrary::find(
      "nvvm/libdevice/libdevice.10.bc", "__nv_", "CUDA_HOME",
      {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"});
  if (libdevice)
    libdevice->configurePasses = "nvvm-reflect";
  return libdevice;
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

LogicalResult lowerToLLVM(const Chip &chip, Compilation &compilation,
                          const GpuDescription &gpu) {
  std::unique_ptr<llvm::TargetMachine> machine = createMachine(chip);
  std::optional<DeviceLibrary> libdevice = findLibdevice();
  mlir::ModuleOp source = compilation.getMLIR();
  auto programs =
      source->getAttrOfType<mlir::IntegerAttr>(kResidentProgramsAttr);
  Hooks hooks(chip, ttg::getNumWarps(source), libdevice.has_value());
  if (failed(translateGpuIR(compilation, gpu, *machine, hooks)))
    return mlir::failure();
  if (hooks.hasMissedLibdevice())
    mlir::emitWarning(
        compilation.kernelLocation,
        "CUDA's libdevice was not found, so math functions are expanded in "
        "line; install the CUDA toolkit, or set CUDA_HOME");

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

LogicalResult generatePtx(const Chip &chip, Compilation &compilation) {
  // In LLVM 22 it takes p[i + 1] for the neighbour of p[i], even where the
  // 32-bit sum wraps around.
  return emitAssembly(compilation, *createMachine(chip),
                      {"Straight line strength reduction"});
}

LogicalResult finishPtx(Compilation &compilation) {
  compilation.artifact =
      Binary{std::move(std::get<Assembly>(compilation.artifact).text)};
  return mlir::success();
}

} // namespace tilewright::nvptx
