// The target: its option, its chip, and its stages.

#include "Hooks.h"

#include "backends/common/gpu/GpuTarget.h"
#include "core/compile/Plugin.h"
#include "core/compile/codegen/CodeGen.h"
#include "dialects/tt/Transforms/Passes.h"
#include "dialects/ttg/IR/Layouts.h"

#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace tilewright;

namespace toy {
namespace {

const Option<bool> kUsePrefixSum("use_prefix_sum", true,
                                 "Compute tl.cumsum with toy.prefix_sum");

/// The chip has this machine's instruction set.
std::unique_ptr<llvm::TargetMachine> createMachine() {
  return llvm::cantFail(
      createTargetMachine({.triple = llvm::sys::getProcessTriple()}));
}

mlir::LogicalResult lowerToLLVM(Compilation &compilation,
                                const GpuDescription &gpu) {
  std::unique_ptr<llvm::TargetMachine> machine = createMachine();
  Hooks hooks(ttg::getNumWarps(compilation.getMLIR()));
  if (failed(translateGpuIR(compilation, gpu, *machine, hooks)))
    return mlir::failure();
  if (hooks.needsMessageLog)
    return mlir::emitError(compilation.kernelLocation,
                           "the toy GPU can neither print nor assert");
  return linkAndSimplify(compilation, *machine);
}

class ToyTarget : public GpuTarget {
public:
  llvm::StringRef getName() const override { return "toy"; }
  std::string getDescription() const override { return "An imagined GPU"; }
  OptionTable getOwnOptions() const override { return {kUsePrefixSum}; }
  const Device &getDevice() const override { return getToyDevice(); }

  TargetProperties getProperties() const override {
    return {.backend = "toy", .maxWarps = 16, .sharedMemoryBytes = 64 * 1024};
  }

  void registerDialects(mlir::DialectRegistry &registry) const override {
    GpuTarget::registerDialects(registry);
    registry.insert<ToyDialect>();
  }

  void registerPasses() const override {
    mlir::registerPass(createFormPrefixSums);
  }

  Stages getStages() const override {
    return {makeTTGIRStage(),
            makeLLIRStage(lowerToLLVM),
            {"asm", "s",
             [](Compilation &c) { return emitAssembly(c, *createMachine()); }},
            {"object", "o",
             [](Compilation &c) { return assemble(c, *createMachine()); }}};
  }

private:
  llvm::Expected<GpuDescription>
  describeGpu(const CompileOptions & /*options*/) const override {
    return GpuDescription();
  }

  void addMatrixPasses(mlir::OpPassManager &passes,
                       const CompileOptions &options) const override {
    passes.addPass(tt::createExpandDotScaled());
    if (options.get(kUsePrefixSum))
      passes.addPass(createFormPrefixSums());
  }
};

void registerTargets(TargetRegistry &registry) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  registry.add(std::make_unique<ToyTarget>());
}

} // namespace
} // namespace toy

TILEWRIGHT_BACKEND(toy::registerTargets);
