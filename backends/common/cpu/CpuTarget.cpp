#include "backends/common/cpu/CpuTarget.h"

#include "backends/common/cpu/Execution/ObjectFigures.h"
#include "conversion/CPU/Passes.h"
#include "core/support/Error.h"
#include "dialects/cpu/IR/Dialect.h"
#include "dialects/cpu/Transforms/Passes.h"
#include "dialects/tt/Transforms/Passes.h"

#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/MC/TargetRegistry.h"

using namespace mlir;

namespace tilewright {

/// The code is already vectorized and unrolled, and needs only tidying up.
constexpr StringLiteral kLlvmPipeline =
    "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>),"
    "instcombine<no-verify-fixpoint>,"
    "early-cse<memssa>,simplifycfg,adce)";

static void addCleanup(OpPassManager &passes) {
  passes.addPass(tt::createCanonicalize());
  passes.addPass(createLoopInvariantCodeMotionPass());
  passes.addPass(createCSEPass());
}

static std::string printMachine(const Processor &processor) {
  std::vector<std::string> microkernels = processor.microkernels;
  microkernels.push_back(llvm::formatv(
      "#cpu.vector_fma<rows={0},group={1},widensHalves={2},widensBf16={3}>",
      processor.matmulRows, processor.matmulGroup, processor.hasHalves,
      processor.widensBf16));
  std::string costs =
      processor.costs.empty() ? "" : "costs=" + processor.costs + ",";
  return llvm::formatv(
      "#cpu.machine<scalable={0},registerBits={1},registers={2},maxGroup={3},"
      "slowMasks={4},maxFields={5},{6}microkernels=[{7}]>",
      processor.scalable, processor.registerBits, processor.registers,
      processor.maxGroup, processor.slowMasks, processor.maxFields, costs,
      llvm::join(microkernels, ","));
}

static void addLinalgPasses(OpPassManager &passes, const Processor &processor,
                            const CompileOptions & /*options*/) {
  passes.addPass(cpu::createAttachMachine({printMachine(processor)}));
  passes.addPass(tt::createExpandDotScaled());
  passes.addPass(tt::createCarryOffsets());
  passes.addPass(cpu::createExpandReductions());
  passes.addPass(cpu::createUnrollTaps());
  // An `argmax` has the same first step as the `max` beside it.
  passes.addPass(createCSEPass());
  passes.addPass(cpu::createNarrowIntegers());
  passes.addPass(cpu::createConvertTritonToLinalg());
  passes.addPass(cpu::createLowerPointers());
  // Bounds and strides only show once index arithmetic is inside each access.
  passes.addPass(cpu::createFuse());
  passes.addPass(cpu::createFindBounds());
  passes.addPass(cpu::createFormViews());
  passes.addPass(cpu::createReshapeViews());
  // Later passes compare sizes by identity, so equal ones must be merged.
  passes.addPass(createLoopInvariantCodeMotionPass());
  passes.addPass(createCSEPass());
  passes.addPass(cpu::createInterleaveViews());
  // Now for the loads that are not views, and for the stores that were joined.
  passes.addPass(cpu::createFuse({.loads = true}));
  passes.addPass(cpu::createFuseSiblings());
}

static void addVectorPasses(OpPassManager &passes, const Processor &processor,
                            const CompileOptions &options) {
  passes.addPass(cpu::createConvertLinalgToLoops(
      {.scalarConstraints = processor.scalarConstraints,
       .vectorConstraints = processor.vectorConstraints,
       .vectorSetup = processor.vectorSetup}));
  // Each division of an index must appear once, to be recognized.
  passes.addPass(createCSEPass());
  passes.addPass(cpu::createFlattenDivisions());
  passes.addPass(cpu::createUnrollShortLoops());
  passes.addPass(cpu::createLegalizeArithmetic(
      {.contract = options.get(kEnableFpFusion)}));
  passes.addPass(cpu::createOutline());
  passes.addPass(cpu::createVectorizeMatmul());
  passes.addPass(cpu::createPlanScratch());
  passes.addPass(cpu::createExpandAtomics());
  // Expanded on scalars, so that the vectorizer sees the true register needs.
  passes.addPass(tt::createExpandSmallFloats(
      {.f16 = !processor.hasHalves, .converted = processor.vectorConversions}));
  passes.addPass(
      tt::createExpandMath({.avoidTruncation = processor.avoidsTruncation}));
  addCleanup(passes);
  passes.addPass(cpu::createSplitLoops({.remarks = true}));
  addCleanup(passes);
  passes.addPass(cpu::createSplitWraps());
  passes.addPass(cpu::createWidenOffsets());
  passes.addPass(cpu::createVectorizeRows({.remarks = true}));
  if (!processor.vectorConversions.empty())
    passes.addPass(
        tt::createExpandSmallFloats({.f16 = !processor.hasHalves,
                                     .converted = processor.scalarConversions,
                                     .onlyScalars = true}));
  addCleanup(passes);
}

static void addLLVMDialectPasses(OpPassManager &passes,
                                 const Processor &processor,
                                 const CompileOptions & /*options*/) {
  if (processor.prefetches)
    passes.addPass(cpu::createPrefetchRuns());
  passes.addPass(cpu::createLowerKernelAbi());
  passes.addPass(cpu::createLowerAccesses());
  passes.addPass(cpu::createConvertCpuToLLVM());
  passes.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
}

/// A device sees only the object, and needs this to choose its cost model.
static void recordTuning(llvm::Module &module, StringRef processor) {
  llvm::LLVMContext &context = module.getContext();
  auto *text = llvm::MDString::get(context, (kTuningComment + processor).str());
  module.getOrInsertNamedMetadata("llvm.ident")
      ->addOperand(llvm::MDNode::get(context, text));
}

static LogicalResult lowerToLLVM(Compilation &compilation,
                                 const Processor &processor,
                                 llvm::TargetMachine &machine) {
  if (failed(translateToLLVM(compilation, machine)))
    return failure();
  for (llvm::Function &function : compilation.getLLVM())
    if (!function.isDeclaration())
      for (const auto &[name, value] : processor.functionAttributes)
        function.addFnAttr(name, value);
  if (std::string name = compilation.options.get(kCpu); !name.empty())
    recordTuning(compilation.getLLVM(), name);
  if (failed(optimizeLLVM(compilation, machine, kLlvmPipeline)))
    return failure();
  for (const KernelPass &pass : processor.llvmPasses) {
    for (llvm::Function &function : compilation.getLLVM())
      pass.run(function);
    printLLVMAfter(compilation, pass.name);
  }
  return success();
}

static LogicalResult lowerToAssembly(Compilation &compilation,
                                     const Processor &processor,
                                     llvm::TargetMachine &machine) {
  SmallVector<StringRef> skippedPasses;
  if (processor.keepsInstructionOrder)
    skippedPasses.push_back("Machine Instruction Scheduler");
  return emitAssembly(compilation, machine, skippedPasses);
}

static LogicalResult encodeObject(Compilation &compilation,
                                  const Processor & /*processor*/,
                                  llvm::TargetMachine &machine) {
  return assemble(compilation, machine);
}

Stages CpuTarget::getStages() const {
  return {makePassStage("linalg", bindProcessor(addLinalgPasses)),
          makePassStage("vector", bindProcessor(addVectorPasses)),
          {.name = "llir",
           .extension = "ll",
           .run = bindMachine(lowerToLLVM),
           .addPasses = bindProcessor(addLLVMDialectPasses)},
          {"asm", "s", bindMachine(lowerToAssembly)},
          {"object", "o", bindMachine(encodeObject)}};
}

PipelineBuilder CpuTarget::bindProcessor(ProcessorPasses addPasses) const {
  return [this, addPasses](OpPassManager &passes,
                           const CompileOptions &options) -> llvm::Error {
    llvm::Expected<Processor> processor = getProcessor(options);
    if (!processor)
      return processor.takeError();
    addPasses(passes, *processor, options);
    return llvm::Error::success();
  };
}

StageFunction CpuTarget::bindMachine(MachineStep step) const {
  return [this, step](Compilation &compilation) {
    llvm::Expected<Processor> processor = getProcessor(compilation.options);
    if (!processor)
      return compilation.report(processor.takeError());
    auto machine = createTargetMachine(processor->machine);
    return machine ? step(compilation, *processor, **machine)
                   : compilation.report(machine.takeError());
  };
}

void CpuTarget::registerDialects(DialectRegistry &registry) const {
  registry.insert<arith::ArithDialect, cpu::CpuDialect, func::FuncDialect,
                  linalg::LinalgDialect, math::MathDialect, scf::SCFDialect,
                  tensor::TensorDialect, vector::VectorDialect>();
  registerLLVMTranslation(registry);
}

llvm::Expected<std::unique_ptr<llvm::MCSubtargetInfo>>
CpuTarget::describeSubtarget(const MachineDescription &machine) {
  llvm::Triple triple(machine.triple);
  std::string message;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, message);
  if (!target)
    return makeError("LLVM cannot compile for {0}: {1}", triple.str(), message);

  // Given a name that it does not know, LLVM only warns.
  std::unique_ptr<llvm::MCSubtargetInfo> generic(
      target->createMCSubtargetInfo(triple, "", ""));
  if (!generic->isCPUStringValid(machine.cpu))
    return makeError("unknown {0} processor '{1}'", triple.getArchName(),
                     machine.cpu);
  SmallVector<StringRef> features;
  StringRef(machine.features).split(features, ',', -1, /*KeepEmpty=*/false);
  for (StringRef feature : features) {
    auto isThis = [&](const llvm::SubtargetFeatureKV &known) {
      return feature.drop_front() == known.Key;
    };
    if (!llvm::SubtargetFeatures::hasFlag(feature) ||
        llvm::none_of(generic->getAllProcessorFeatures(), isThis))
      return makeError("unknown feature '{0}'; write +NAME or -NAME, with "
                       "LLVM's name for it",
                       feature);
  }
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      target->createMCSubtargetInfo(triple, machine.cpu, machine.features));
}

void registerCpuPasses() {
  LLVM::registerDIScopeForLLVMFuncOpPass();
  cpu::registerCpuConversionPasses();
  cpu::registerCpuTransformsPasses();
}

} // namespace tilewright
