#include "backends/common/gpu/GpuTarget.h"

#include "conversion/GPUToLLVM/Interfaces.h"
#include "conversion/GPUToLLVM/KernelEmitter.h"
#include "conversion/TritonToGPU/Passes.h"
#include "core/compile/codegen/CodeGen.h"
#include "core/compile/driver/DiagnosticRecorder.h"
#include "core/support/Error.h"
#include "core/support/ShortageError.h"
#include "dialects/tt/IR/Walk.h"
#include "dialects/tt/Transforms/Passes.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"

#include "mlir/Transforms/Passes.h"
#include "llvm/IR/Verifier.h"

namespace tilewright {

using mlir::LogicalResult;
using mlir::OpPassManager;

static void addGpuCleanup(OpPassManager &passes) {
  passes.addPass(tt::createCanonicalize());
  passes.addPass(mlir::createCSEPass());
}

llvm::Error GpuTarget::addTTGIRPasses(bool mayShrink, OpPassManager &passes,
                                      const CompileOptions &options) const {
  TargetProperties properties = getProperties();
  unsigned numWarps = options.get(kNumWarps);
  if (llvm::Error error = checkWorkgroup(numWarps))
    return error;
  llvm::Expected<GpuDescription> gpu = describeGpu(options);
  if (!gpu)
    return gpu.takeError();

  OpPassManager layouts(mlir::ModuleOp::getOperationName());
  addMatrixPasses(layouts, options);
  layouts.addPass(ttg::createPlaceScalarDots());
  layouts.addPass(ttg::createAssignLayouts());
  addGpuCleanup(layouts);

  passes.addPass(ttg::createSetWorkgroup(
      {.numWarps = static_cast<int32_t>(numWarps),
       .warpSize = static_cast<int32_t>(properties.warpSize),
       .maxGridLanes = gpu->maxGridLanes}));
  passes.addPass(
      ttg::createFitTiles({.layoutPipelines = {layouts},
                           .numStages = options.get(kNumStages),
                           .mayShrink = mayShrink,
                           .hasAsyncCopies = gpu->hasAsyncCopies,
                           .prefetchesOperands = gpu->prefetchesOperands,
                           .sharedBytes = properties.sharedMemoryBytes,
                           .sharedPoolBytes = gpu->unit.sharedPoolBytes,
                           .lineBytes = gpu->sharedLineBytes,
                           .registerFile = gpu->unit.registerFile,
                           .registerGranule = gpu->unit.registerGranule,
                           .maxRegisters = gpu->unit.maxRegisters,
                           .generalRegisters = gpu->generalRegisters,
                           .minWarpsPerSimd = gpu->minWarpsPerSimd,
                           .maxWarpsPerSimd = gpu->unit.maxWarpsPerSimd}));
  // After pipelining, which takes plain loads only.
  passes.addPass(ttg::createWidenWrappedLoads());
  addGpuCleanup(passes);
  passes.addPass(ttg::createExplainSlowPaths());
  return llvm::Error::success();
}

void GpuTarget::addLoweringPasses(OpPassManager &passes,
                                  const CompileOptions & /*options*/) const {
  passes.addPass(ttg::createCarryOffsets());
  passes.addPass(ttg::createResolveWaits());
  passes.addPass(
      ttg::createAllocateSharedMemory({getProperties().sharedMemoryBytes}));
  passes.addPass(ttg::createInsertBarriers());
}

llvm::Error GpuTarget::checkWorkgroup(unsigned numWarps) const {
  TargetProperties properties = getProperties();
  if (properties.maxWarps != 0 && numWarps > properties.maxWarps)
    return makeShortageError(
        {"threads", uint64_t{numWarps} * properties.warpSize,
         uint64_t{properties.maxWarps} * properties.warpSize},
        "num_warps is {0}, but a program on {1} has at most {2} warps",
        numWarps, getName(), properties.maxWarps);
  return llvm::Error::success();
}

Stage GpuTarget::makeTTGIRStage() const {
  return {.name = "ttgir",
          .extension = "ttgir",
          .addPasses = std::bind_front(&GpuTarget::addTTGIRPasses, this,
                                       /*mayShrink=*/true),
          .isOutput = ttg::isFinishedGpuIR};
}

Stage GpuTarget::makeLLIRStage(Translation translate) const {
  auto addPasses = [this](OpPassManager &passes,
                          const CompileOptions &options) {
    // GPU IR from a file may have skipped the `ttgir` stage and its checks.
    passes.addPass(ttg::createSetWorkgroup(
        {.numWarps = static_cast<int32_t>(options.get(kNumWarps)),
         .warpSize = static_cast<int32_t>(getProperties().warpSize),
         .needsLayouts = true}));
    addLoweringPasses(passes, options);
    return llvm::Error::success();
  };
  auto run = [this,
              translate = std::move(translate)](Compilation &compilation) {
    // GPU IR may come from a file, with a workgroup of its own.
    mlir::ModuleOp module = compilation.getMLIR();
    if (llvm::Error error = checkWorkgroup(ttg::getNumWarps(module)))
      return compilation.report(std::move(error));
    llvm::Expected<GpuDescription> gpu = describeGpu(compilation.options);
    return gpu ? translate(compilation, *gpu)
               : compilation.report(gpu.takeError());
  };
  return {.name = "llir",
          .extension = "ll",
          .run = std::move(run),
          .addPasses = addPasses};
}

void GpuTarget::registerDialects(mlir::DialectRegistry &registry) const {
  registry.insert<ttg::TritonGPUDialect>();
  simt::registerOperationModels(registry);
}

/// A config whose whole tiles do not fit will hardly be the best one.
std::string GpuTarget::findReasonToPrune(mlir::ModuleOp module,
                                         const CompileOptions &options) const {
  mlir::PassManager passes(module.getContext());
  if (llvm::Error error = addTTGIRPasses(/*mayShrink=*/false, passes, options))
    return toString(std::move(error));
  DiagnosticRecorder diagnostics(*module.getContext());
  MLIRModule copy = module.clone();
  return succeeded(passes.run(*copy)) ? "" : diagnostics.getFirstError();
}

/// Software conversions of 8-bit floats pass through f32 denormals.
static bool mayFlushDenormals(Compilation &compilation) {
  return compilation.options.get(kAllowFlushDenorm) &&
         !tt::containsOp<tt::FpToFpOp>(compilation.getMLIR());
}

LogicalResult translateGpuIR(Compilation &compilation,
                             const GpuDescription &gpu,
                             const llvm::TargetMachine &machine,
                             simt::TargetHooks &hooks) {
  LLVMModule result;
  result.context = std::make_unique<llvm::LLVMContext>();
  result.module =
      std::make_unique<llvm::Module>(compilation.kernelName, *result.context);
  llvm::Module &module = *result.module;
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  if (failed(simt::translateToLLVM(
          compilation.getMLIR(), module, hooks,
          {.enableFpFusion = compilation.options.get(kEnableFpFusion),
           .sharedLineBytes = gpu.sharedLineBytes,
           .hasOnlyLineDirectives = gpu.hasOnlyLineDirectives})))
    return mlir::failure();
  module.begin()->addFnAttr("denormal-fp-math-f32",
                            mayFlushDenormals(compilation) ? "preserve-sign"
                                                           : "ieee");

  std::string problems;
  llvm::raw_string_ostream os(problems);
  if (compilation.options.verifyEach && llvm::verifyModule(module, &os))
    return compilation.report(makeError("invalid LLVM IR: {0}", problems));
  compilation.artifact = std::move(result);
  printLLVMAfter(compilation, "translate-to-llvm");
  return mlir::success();
}

LogicalResult linkAndSimplify(Compilation &compilation,
                              llvm::TargetMachine &machine,
                              const DeviceLibrary &library) {
  if (library.wasMissed)
    mlir::emitWarning(compilation.kernelLocation, library.warningIfMissed);
  std::string pipeline = "function(adce,early-cse,simplifycfg)";
  if (!library.path.empty() && library.findUndefined(compilation.getLLVM())) {
    if (failed(compilation.report(library.linkInto(compilation.getLLVM()))))
      return mlir::failure();
    if (!library.configurePass.empty())
      pipeline += "," + library.configurePass.str();
    pipeline += ",always-inline,function(sroa,instcombine<no-verify-fixpoint>,"
                "simplifycfg),globaldce";
  }
  // Calls to a library function with the kernel's name reach the kernel itself.
  const llvm::Function &kernel = *compilation.getLLVM().begin();
  bool hasLibraryName =
      !library.path.empty() && kernel.getName().starts_with(library.prefix);
  if (hasLibraryName &&
      llvm::any_of(kernel.users(), llvm::IsaPred<llvm::CallInst>))
    return compilation.report(
        makeError("this kernel needs the math library's function '{0}', so it "
                  "cannot have that name itself",
                  kernel.getName()));
  return optimizeLLVM(compilation, machine, pipeline);
}

void registerGpuPasses() {
  ttg::registerTritonToGPUPasses();
  ttg::registerTritonGPUPasses();
}

} // namespace tilewright
