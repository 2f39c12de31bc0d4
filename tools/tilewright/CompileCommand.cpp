#include "backends/common/cpu/Execution/CpuDevice.h"
#include "backends/common/cpu/Execution/LauncherHeader.h"
#include "core/compile/driver/IRInput.h"
#include "core/execute/launchfile/LaunchData.h"
#include "core/support/Files.h"
#include "core/support/InputFiles.h"
#include "core/support/OutputFiles.h"
#include "core/support/Spelling.h"
#include "runtime/bundle/Bundle.h"
#include "tools/tilewright/Commands.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/SourceMgr.h"

#include <set>

using namespace llvm;

namespace tilewright {

/// A kernel's name comes from its file, so it must not choose the folder.
static std::string getFileName(StringRef kernel, StringRef suffix) {
  return join(split(kernel, '/'), "_") + "." + suffix.str();
}

static auto getPrinter(const Artifact &artifact, const Flags &flags) {
  return [&](raw_ostream &os) {
    printArtifact(artifact, os, flags.showLocations);
  };
}

namespace {

/// Serves --dump-dir and --print-pipelines.
struct StageWatcher {
  /// DIR/KERNEL.NUMBER-STAGE.EXTENSION.
  std::string getPath(const Compilation &compilation, unsigned index,
                      StringRef stage, StringRef extension) const {
    std::string suffix = formatv("{0}-{1}.{2}", index, stage, extension);
    return flags.dumpDir + "/" + getFileName(compilation.kernelName, suffix);
  }

  Error dump(StringRef path, function_ref<void(raw_ostream &)> print) const {
    if (Error error = createDirectory(flags.dumpDir))
      return error;
    return writeFile(path, print);
  }

  Error showPipeline(const Stage &stage, const Compilation &compilation,
                     StringRef pipeline) const {
    if (flags.showPipelines)
      errs() << stage.name << ": " << pipeline << '\n';
    if (flags.dumpDir.empty())
      return Error::success();
    // A stage whose output will be refused should leave nothing else behind.
    if (Error error = checkNotAnInput(
            getPath(compilation, number, stage.name, stage.extension)))
      return error;
    if (number == 1)
      if (Error error = dump(getPath(compilation, 0, "source", "mlir"),
                             getPrinter(compilation.artifact, flags)))
        return error;
    return dump(getPath(compilation, number, stage.name, "pipeline"),
                [&](raw_ostream &os) { os << pipeline << '\n'; });
  }

  Error dumpOutput(const Stage &stage, const Compilation &compilation) {
    return dump(getPath(compilation, number++, stage.name, stage.extension),
                getPrinter(compilation.artifact, flags));
  }

  const Flags &flags;
  /// That of the stage that is running. The source has number 0.
  unsigned number = 1;
};

} // namespace

/// Without this, a misspelt pass would silently print nothing.
static void warnOfUnseenPasses(const Flags &flags,
                               const std::set<std::string> &seen) {
  for (const std::string &pass : flags.printedPasses)
    if (!seen.contains(pass))
      printWarning(makeError("no pass named '{0}' ran{1}", pass,
                             suggestName(pass, to_vector_of<StringRef>(seen))));
}

static void printTimes(ArrayRef<StageTime> times) {
  auto printRow = [](StringRef name, double seconds) {
    errs() << left_justify(name, 10) << format("%9.1f ms\n", seconds * 1000);
  };
  double total = 0;
  for (const StageTime &time : times) {
    printRow(time.name, time.seconds);
    total += time.seconds;
  }
  printRow("total", total);
}

/// Every symbol of the binary, and the header's names, follow from the
/// kernel's.
static LogicalResult renameKernel(mlir::ModuleOp module, StringRef name) {
  tt::FuncOp kernel = getKernel(module);
  mlir::SymbolTable symbols(module);
  mlir::Operation *helper = symbols.lookup(name);
  if (helper == kernel)
    return success();
  if (helper && failed(symbols.renameToUnique(helper, {})))
    return failure();
  return symbols.rename(kernel, name);
}

FailureOr<CompiledKernel> compileAndShow(mlir::MLIRContext &context,
                                         const Target &target,
                                         const Flags &flags,
                                         CompileRequest request) {
  StageWatcher watcher{flags};
  if (!flags.dumpDir.empty() || flags.showPipelines)
    request.beforePasses =
        std::bind_front(&StageWatcher::showPipeline, &watcher);
  if (!flags.dumpDir.empty())
    request.afterStage = std::bind_front(&StageWatcher::dumpOutput, &watcher);
  std::set<std::string> seenPasses;
  auto isPrinted = [&](StringRef pass) {
    seenPasses.insert(pass.str());
    return flags.printsEveryPass || is_contained(flags.printedPasses, pass);
  };
  if (flags.printsEveryPass || !flags.printedPasses.empty())
    request.printing = {isPrinted, flags.showLocations};

  FailureOr<SourceKernel> source = readKernel(context, target, request);
  if (failed(source) || (!flags.symbol.empty() &&
                         failed(renameKernel(*source->module, flags.symbol))))
    return failure();
  FailureOr<CompiledKernel> kernel =
      compile(target, request, std::move(*source));
  if (failed(kernel))
    return failure();
  warnOfUnseenPasses(flags, seenPasses);
  if (flags.showTiming)
    printTimes(kernel->times);
  return kernel;
}

/// Fails unless the diagnostics are exactly those that the source expects.
static void verifyDiagnostics(mlir::MLIRContext &context, const Target &target,
                              const Flags &flags,
                              const CompileRequest &request) {
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(request.source),
                             SMLoc());
  mlir::SourceMgrDiagnosticVerifierHandler verifier(sources, &context);
  std::ignore = compileAndShow(context, target, flags, request);
  if (failed(verifier.verify()))
    exitTool(Failure);
}

static Bundle makeBundle(const Target &target, const CompiledKernel &kernel,
                         const LaunchFile &launch) {
  Bundle bundle{.target = target.getName().str(),
                .isIR = std::holds_alternative<MLIRModule>(kernel.artifact)};
  raw_string_ostream code(bundle.code);
  printArtifact(kernel.artifact, code, /*withLocations=*/true);
  bundle.call = orExit(
      loadCall(launch, kernel.name, kernel.parameters, kernel.constants));
  bundle.image = orExit(target.getDevice().buildImage(
      makeExecutable(kernel.artifact, bundle.call)));
  bundle.results = orExit(loadExpectedResults(launch, bundle.call));
  return bundle;
}

static void writeOutputs(const Flags &flags, const Target &target,
                         const Stage &last, const CompiledKernel &kernel,
                         const CommandInput &input) {
  OutputFiles files;
  auto add = [&](StringRef path, StringRef content) {
    orExit(files.add(path, [&](raw_ostream &os) { os << content; }));
  };
  if (!flags.headerFile.empty())
    add(flags.headerFile,
        orExit(buildLauncherHeader(kernel.name, kernel.parameters)));
  if (!flags.bundleFile.empty())
    add(flags.bundleFile,
        serializeBundle(makeBundle(target, kernel, *input.launch)));
  std::string output = flags.output;
  // Text goes to standard output, and a binary to a file named after its
  // kernel.
  if (output.empty() && flags.bundleFile.empty())
    output = std::holds_alternative<Binary>(kernel.artifact)
                 ? getFileName(kernel.name, last.extension)
                 : "-";
  if (!output.empty())
    orExit(files.add(output, getPrinter(kernel.artifact, flags)));
  orExit(files.commit());
}

void compileCommand(const Flags &flags, const Target &target) {
  Stages stages = getAllStages(target);
  size_t last =
      orExit(findLastStage(stages, flags.request.lastStage), BadUsage);
  if (!flags.headerFile.empty() &&
      !dynamic_cast<const CpuDevice *>(&target.getDevice()))
    failUsage("--header needs a CPU target");
  if (!flags.bundleFile.empty() &&
      (!isLaunchFile(flags.input) || !flags.request.lastStage.empty() ||
       flags.request.hasSignature))
    failUsage(
        "--bundle needs a launch file, and neither --emit nor --signature");

  CommandInput input = readInput(flags);
  std::unique_ptr<mlir::MLIRContext> context = createContext(target);
  if (flags.verifyDiagnostics)
    return verifyDiagnostics(*context, target, flags, input.request);
  mlir::ScopedDiagnosticHandler printer(context.get(), printDiagnostic);
  CompiledKernel kernel =
      orExit(compileAndShow(*context, target, flags, input.request));
  writeOutputs(flags, target, stages[last], kernel, input);
}

} // namespace tilewright
