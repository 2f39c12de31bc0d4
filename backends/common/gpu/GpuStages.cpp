#include "backends/common/gpu/GpuStages.h"

#include "conversion/GPUToLLVM/GPUToLLVM.h"
#include "conversion/GPUToLLVM/Passes.h"
#include "conversion/TritonToGPU/Passes.h"
#include "core/support/Error.h"
#include "dialects/tt/Transforms/Passes.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/FitTiles.h"
#include "dialects/ttg/Transforms/Passes.h"

#include "mlir/Transforms/Passes.h"
#include "llvm/IR/Verifier.h"

namespace tilewright {

using mlir::OpPassManager;

constexpr tt::CarryOffsetsOptions kCarryOffsets = {.subtractions = false,
                                                   .locateAtSteps = true};

static void addGpuCleanup(OpPassManager &pm) {
  pm.addPass(tt::createCanonicalize());
  pm.addPass(mlir::createCSEPass());
}

/// Any part of a pointer tile can be computed inside a loop, once the loop
/// carries only its offset.
static void prepareForParts(OpPassManager &pm) {
  pm.addPass(tt::createCarryOffsets(kCarryOffsets));
}

/// From tiles of their final size to a kernel whose needs can be estimated.
static void addLayoutPasses(OpPassManager &pm, const GpuDescription &gpu,
                            unsigned numStages, ttg::Pipelining pipelining) {
  pm.addPass(gpu.createPlaceMatrixDots());
  pm.addPass(ttg::createPlaceScalarDots());
  pm.addPass(ttg::createAssignLayouts());
  addGpuCleanup(pm);
  // Before staging: a conversion can leave a loop, but a buffer cannot.
  if (pipelining.operands == ttg::OperandStorage::Buffers)
    pm.addPass(mlir::createLoopInvariantCodeMotionPass());
  if (pipelining.operands != ttg::OperandStorage::Registers)
    pm.addPass(ttg::createStageDotOperands({.lineBytes = gpu.sharedLineBytes}));
  if (gpu.hasAsyncCopies)
    pm.addPass(ttg::createPipelineCopies(
        {.numStages = numStages, .maxStages = pipelining.maxStages}));
  if (pipelining.prefetchesOperands)
    pm.addPass(ttg::createPrefetchOperands({.numStages = numStages}));
  pm.addPass(ttg::createPipelineLoads(
      {.numStages = numStages, .maxStages = pipelining.maxStages}));
  pm.addPass(ttg::createEraseDeadCarries());
  addGpuCleanup(pm);
}

static ttg::Resources getLimits(const GpuDescription &gpu, unsigned numWarps) {
  return {.registers = gpu.getRegisterLimit(numWarps),
          .sharedBytes = gpu.sharedBytes};
}

/// The estimate counts only buffers. Scratch memory shrinks to the room that
/// they leave, so it matters only if the allocator finds too little.
static ttg::Resources getNeeds(const GpuDescription &gpu,
                               mlir::ModuleOp module) {
  ttg::Resources needs = ttg::estimateResources(module);
  unsigned allocated = simt::measureSharedBytes(module, gpu.sharedBytes);
  if (allocated > gpu.sharedBytes || needs.sharedBytes > gpu.sharedBytes)
    needs.sharedBytes = allocated;
  return needs;
}

static void addWorkgroupPass(OpPassManager &pm, const GpuDescription &gpu,
                             const CompileOptions &options) {
  pm.addPass(ttg::createSetWorkgroup(
      {.numWarps = static_cast<int32_t>(options.get(kNumWarps)),
       .warpSize = static_cast<int32_t>(gpu.warpSize),
       .maxGridLanes = gpu.maxGridLanes}));
}

void addTTGIRPasses(OpPassManager &pm, const GpuDescription &gpu,
                    const CompileOptions &options) {
  addWorkgroupPass(pm, gpu, options);
  pm.addPass(ttg::createFitTiles(
      {.numStages = options.get(kNumStages),
       .getLimits = std::bind_front(getLimits, gpu),
       .getNeeds = std::bind_front(getNeeds, gpu),
       .prepareForParts = prepareForParts,
       .addLayoutPasses =
           [gpu, stages = options.get(kNumStages)](OpPassManager &attempt,
                                                   ttg::Pipelining pipelining) {
             addLayoutPasses(attempt, gpu, stages, pipelining);
           },
       .wantsPrefetch = gpu.wantsPrefetch,
       .fitsSpareRegisters = gpu.fitsSpareRegisters}));
  // After pipelining, which takes plain loads only.
  pm.addPass(ttg::createWidenWrappedLoads());
  addGpuCleanup(pm);
  pm.addPass(ttg::createExplainSlowPaths());
}

/// Layouts and their conversions are a request, which the `ttgir` stage
/// completes. A kernel that also has buffers of its own is compiled as it
/// stands.
bool isFinishedTTGIR(mlir::ModuleOp module) {
  return module
      .walk([](mlir::Operation *op) {
        return mlir::isa<ttg::LocalAllocOp, ttg::StashAllocOp>(op)
                   ? mlir::WalkResult::interrupt()
                   : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

std::string findExcessNeed(mlir::ModuleOp ttir, const GpuDescription &gpu,
                           const CompileOptions &options) {
  MLIRModule copy = ttir.clone();
  mlir::PassManager pm(ttir.getContext());
  addWorkgroupPass(pm, gpu, options);
  addLayoutPasses(pm, gpu, options.get(kNumStages), {ttg::kMostStages});
  if (failed(pm.run(*copy)))
    return "it cannot be laid out";
  std::string excess =
      getNeeds(gpu, *copy)
          .describeExcess(getLimits(gpu, options.get(kNumWarps)));
  return excess.empty() ? "" : "it needs " + excess;
}

/// Software conversions of 8-bit floats pass through f32 denormals.
static bool mayFlushDenormals(Compilation &compilation) {
  return compilation.options.get(kAllowFlushDenorm) &&
         !compilation.getMLIR()
              .walk([](tt::FpToFpOp) { return mlir::WalkResult::interrupt(); })
              .wasInterrupted();
}

mlir::LogicalResult translateGpuIR(Compilation &compilation,
                                   const GpuDescription &gpu,
                                   const llvm::TargetMachine &machine,
                                   simt::TargetHooks &hooks) {
  mlir::ModuleOp source = compilation.getMLIR();
  // GPU IR may come from a file, with a workgroup of its own.
  if (ttg::getWarpSize(source) != gpu.warpSize)
    return compilation.report(
        makeError("the layouts are for warps of {0} lanes, but {1} has {2}",
                  ttg::getWarpSize(source), gpu.name, gpu.warpSize));
  if (failed(compilation.runPasses([&](OpPassManager &passes) {
        passes.addPass(tt::createCarryOffsets(kCarryOffsets));
        passes.addPass(simt::createAllocateSharedMemory({gpu.sharedBytes}));
        passes.addPass(simt::createInsertBarriers());
      })))
    return mlir::failure();

  LLVMModule result;
  result.context = std::make_unique<llvm::LLVMContext>();
  result.module =
      std::make_unique<llvm::Module>(compilation.kernelName, *result.context);
  llvm::Module &module = *result.module;
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  if (failed(simt::translateToLLVM(
          source, module, hooks,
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
  return mlir::success();
}

llvm::Error makeLaunchError(const LaunchFailure &failure) {
  if (failure.file.empty())
    return llvm::createStringError(failure.text);
  return makeErrorAt({failure.file, static_cast<unsigned>(failure.line),
                      static_cast<unsigned>(failure.column)},
                     "{0}", failure.text);
}

} // namespace tilewright
