// Runs chosen passes on an MLIR file, for tests and for debugging.

#include "backends/BuiltinTargets.h"
#include "backends/amdgpu/Transforms/Passes.h"
#include "backends/common/cpu/CpuTarget.h"
#include "backends/nvptx/Transforms/Passes.h"
#include "conversion/GPUToLLVM/Passes.h"
#include "core/compile/driver/Compiler.h"
#include "core/support/Error.h"
#include "core/support/Files.h"
#include "core/support/InputFiles.h"
#include "dialects/tt/Transforms/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

using namespace tilewright;

static void registerAllPasses() {
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  mlir::registerLoopInvariantCodeMotionPass();
  tt::registerTritonPasses();
  registerCpuPasses();
  amdgpu::registerTTGIRPasses();
  nvptx::registerNVGPasses();
  simt::registerGPUToLLVMPasses();
}

/// MLIR's own driver would empty the output first, even if that is the input,
/// and delete it when a pass fails.
static llvm::Error runPassesToFile(llvm::StringRef input,
                                   llvm::StringRef output,
                                   mlir::DialectRegistry &dialects) {
  auto source = llvm::MemoryBuffer::getFileOrSTDIN(input);
  if (!source)
    return makeError("cannot read {0}: {1}", input,
                     source.getError().message());
  trackInputFiles();
  noteInputFile(input);
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (failed(mlir::MlirOptMain(stream, std::move(*source), dialects,
                               mlir::MlirOptMainConfig::createFromCLOptions())))
    return makeError("{0} was not written", output);
  return writeFile(output, [&](llvm::raw_ostream &os) { os << text; });
}

int main(int argc, char **argv) {
  registerAllPasses();

  mlir::DialectRegistry dialects;
  registerInputDialects(dialects);
  TargetRegistry targets;
  registerBuiltinTargets(targets);
  for (const Target &target : targets.getTargets())
    target.registerDialects(dialects);

  auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, argv, "Tilewright pass driver\n", dialects);
  if (output == "-")
    return mlir::asMainReturnCode(
        mlir::MlirOptMain(argc, argv, input, output, dialects));
  llvm::ExitOnError("tilewright-opt: error: ")(
      runPassesToFile(input, output, dialects));
  return 0;
}
