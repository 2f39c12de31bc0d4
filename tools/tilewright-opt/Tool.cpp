// Runs chosen passes and pipelines on an MLIR file, for tests and for
// debugging.

#include "backends/BuiltinTargets.h"
#include "backends/common/cpu/CpuTarget.h"
#include "backends/common/gpu/GpuTarget.h"
#include "core/compile/Plugin.h"
#include "core/compile/driver/Compiler.h"
#include "core/support/Error.h"
#include "core/support/Files.h"
#include "core/support/InputFiles.h"
#include "dialects/tt/Transforms/Passes.h"
#include "tools/EntryPoints.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

using namespace tilewright;

/// Those that belong to no backend.
static void registerSharedPasses() {
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  mlir::registerLoopInvariantCodeMotionPass();
  tt::registerTritonPasses();
  registerCpuPasses();
  registerGpuPasses();
}

/// Makes the passes of `stage` known as the pipeline TARGET-STAGE.
static void registerPipeline(const Target &target, const Stage &stage) {
  auto build = [table = target.getOptions().select(OptionPhase::Compile),
                addPasses = stage.addPasses](
                   mlir::OpPassManager &passes, llvm::StringRef text,
                   auto reportError) -> mlir::LogicalResult {
    CompileOptions options;
    llvm::Error error = table.parse(options, text);
    if (!error)
      error = addPasses(passes, options);
    return error ? reportError(toString(std::move(error))) : mlir::success();
  };
  mlir::registerPassPipeline(
      (target.getName() + "-" + stage.name).str(),
      llvm::formatv("The passes of {0}'s {1} stage; takes the options that "
                    "`tilewright targets` lists",
                    target.getName(), stage.name)
          .str(),
      build, /*optHandler=*/[](auto) {});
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
  noteInputFile(input);
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (failed(mlir::MlirOptMain(stream, std::move(*source), dialects,
                               mlir::MlirOptMainConfig::createFromCLOptions())))
    return makeError("{0} was not written", output);
  return writeFile(output, [&](llvm::raw_ostream &os) { os << text; });
}

int tilewrightOptMain(int argc, char **argv) {
  llvm::ExitOnError exitOnError("tilewright-opt: error: ");
  llvm::cl::list<std::string> backends(
      "load-backend", llvm::cl::value_desc("library"),
      llvm::cl::desc("Add the dialects, passes and pipelines of a backend"));
  trackInputFiles();
  TargetRegistry targets;
  registerBuiltinTargets(targets);
  exitOnError(loadBackends(argc, argv, targets));

  registerSharedPasses();
  mlir::DialectRegistry dialects;
  registerInputDialects(dialects);
  for (const Target &target : targets.getTargets()) {
    target.registerDialects(dialects);
    target.registerPasses();
    for (const Stage &stage : getAllStages(target))
      if (stage.addPasses)
        registerPipeline(target, stage);
  }

  auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, argv, "Tilewright pass driver\n", dialects);
  if (output == "-")
    return mlir::asMainReturnCode(
        mlir::MlirOptMain(argc, argv, input, output, dialects));
  exitOnError(runPassesToFile(input, output, dialects));
  return 0;
}
