#include "backends/amdgpu/Compile.h"

#include "backends/amdgpu/Lowering/CodeGenerator.h"
#include "backends/amdgpu/Lowering/DivergentShifts.h"
#include "backends/amdgpu/Lowering/EvictionBudget.h"
#include "backends/amdgpu/Lowering/FenceWaits.h"
#include "backends/amdgpu/Lowering/Hooks.h"
#include "backends/amdgpu/Lowering/Interleaving.h"
#include "backends/amdgpu/Lowering/NarrowDivisions.h"
#include "backends/amdgpu/Lowering/NarrowLoads.h"
#include "backends/amdgpu/Lowering/Ocml.h"
#include "backends/amdgpu/Lowering/ScalarFences.h"
#include "backends/amdgpu/Lowering/WaitStates.h"
#include "backends/amdgpu/Options.h"
#include "backends/amdgpu/Transforms/Passes.h"
#include "conversion/GPUToLLVM/SinkSharedLoads.h"
#include "core/compile/codegen/CodeGen.h"
#include "core/compile/codegen/Linker.h"
#include "core/support/Error.h"
#include "core/support/ShortageError.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/FitTiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tilewright::amdgpu {

using mlir::LogicalResult;

static constexpr unsigned kCodeObjectVersion = 500;
/// On an overloaded kernel, optimizing takes more than linear time and still
/// leaves much spilling. Longer ones go without.
static constexpr unsigned kMostOverloadedInstructions = 10'000;

static llvm::Error checkLimits(const Chip &chip, unsigned numWarps,
                               unsigned wavesPerEu) {
  if (numWarps * chip.waveSize > kMaxWorkgroupSize)
    return makeShortageError(
        {"threads", uint64_t{numWarps} * chip.waveSize, kMaxWorkgroupSize},
        "num_warps is {0}, but a workgroup on {1} has at most {2} "
        "waves",
        numWarps, chip.name, kMaxWorkgroupSize / chip.waveSize);
  if (wavesPerEu > chip.maxWavesPerSimd)
    return makeShortageError(
        {"waves on a SIMD", wavesPerEu, chip.maxWavesPerSimd},
        "waves_per_eu is {0}, but at most {1} waves fit on a SIMD "
        "of {2}",
        wavesPerEu, chip.maxWavesPerSimd, chip.name);
  return llvm::Error::success();
}

static LogicalResult lowerToTTGIR(Compilation &compilation, const Chip &chip) {
  const CompileOptions &options = compilation.options;
  if (failed(compilation.report(
          checkLimits(chip, options.get(kNumWarps), options.get(kWavesPerEu)))))
    return mlir::failure();
  return compilation.runPasses([&](mlir::OpPassManager &passes) {
    addTTGIRPasses(passes, describeGpu(chip, options), options);
  });
}

static void setKernelAttributes(Compilation &compilation, const Chip &chip) {
  llvm::Module &module = compilation.getLLVM();
  module.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                       kCodeObjectVersion);
  llvm::Function &kernel = *module.begin();
  if (unsigned waves = compilation.options.get(kWavesPerEu))
    kernel.addFnAttr("amdgpu-waves-per-eu",
                     llvm::formatv("{0}, {0}", waves).str());
  // IEEE mode only makes min and max signal, at an instruction per operand.
  if (chip.family != Family::RDNA4)
    kernel.addFnAttr("amdgpu-ieee", "false");
}

static LogicalResult lowerToLLVM(Compilation &compilation, const Chip &chip) {
  const CompileOptions &options = compilation.options;
  std::unique_ptr<llvm::TargetMachine> machine = createMachine(chip);
  std::optional<DeviceLibrary> ocml = findOcml();
  unsigned numWarps = ttg::getNumWarps(compilation.getMLIR());
  bool isOverloaded = compilation.getMLIR()->hasAttr(ttg::kOverloadedAttr);
  Hooks hooks(chip, numWarps, ocml.has_value(), options.get(kAllowFlushDenorm));
  if (failed(compilation.report(
          checkLimits(chip, numWarps, options.get(kWavesPerEu)))) ||
      failed(translateGpuIR(compilation, describeGpu(chip, options), *machine,
                            hooks)))
    return mlir::failure();
  setKernelAttributes(compilation, chip);
  if (hooks.hasMissedOcml())
    mlir::emitWarning(
        compilation.kernelLocation,
        "ROCm's device library was not found, so math functions are expanded "
        "in line; install rocm-device-libs, or set ROCM_PATH");

  llvm::Module &module = compilation.getLLVM();
  std::string pipeline = kGpuCleanUp.str();
  if (ocml && ocml->isCalledBy(module)) {
    if (failed(compilation.report(ocml->linkInto(module))))
      return mlir::failure();
    defineOcmlControls(module, chip);
    pipeline += "," + DeviceLibrary::kInlining.str();
  }
  if (failed(
          optimizeLLVM(compilation, *machine, pipeline + ",amdgpu-attributor")))
    return mlir::failure();
  llvm::Function &kernel = *module.begin();
  widenNarrowDivisions(kernel);
  interleaveMatrixWork(kernel);
  simt::sinkSharedLoads(kernel);
  limitSchedulingRegions(kernel);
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

static LogicalResult generateCode(Compilation &compilation, const Chip &chip) {
  mlir::ScopedDiagnosticHandler explainScratch(&compilation.context,
                                               explainScratchLimit);
  bool optimizes = !compilation.getLLVM().begin()->hasOptNone();
  bool isBudgetSpent = false;
  llvm::SmallVector<AddedPass> added = {
      getNarrowLoadPinning(), getScalarFenceRemoval(),
      getDivergentShiftRepair(), getFenceWaitPinning(),
      getWaitStateCompletion(chip)};
  if (optimizes)
    added.push_back(getEvictionBudget(isBudgetSpent));
  if (failed(emitAssembly(compilation, *createMachine(chip, optimizes),
                          getSkippedPasses(compilation.getLLVM(), chip),
                          added)))
    return mlir::failure();
  quoteKernelName(compilation);
  if (isBudgetSpent)
    mlir::emitRemark(compilation.kernelLocation,
                     "register allocation was cut short to save time, so the "
                     "kernel may spill more; use smaller tiles or more warps");
  return mlir::success();
}

static LogicalResult linkCodeObject(Compilation &compilation,
                                    const Chip &chip) {
  if (failed(assemble(compilation, *createMachine(chip))))
    return mlir::failure();
  std::string &bytes = std::get<Binary>(compilation.artifact).bytes;
  llvm::Expected<std::string> linked = linkElf(
      llvm::StringRef(bytes), {"-shared", "--no-undefined", "--threads=1"});
  if (!linked)
    return compilation.report(linked.takeError());
  bytes = std::move(*linked);
  return mlir::success();
}

Stages getCompileStages(const Chip &chip) {
  auto forChip = [&chip](auto stage) {
    return [&chip, stage](Compilation &compilation) {
      return stage(compilation, chip);
    };
  };
  return {{"ttgir", "ttgir", forChip(lowerToTTGIR), isFinishedTTGIR},
          {"llir", "ll", forChip(lowerToLLVM), nullptr},
          {"asm", "s", forChip(generateCode), nullptr},
          {"hsaco", "hsaco", forChip(linkCodeObject), nullptr}};
}

} // namespace tilewright::amdgpu
