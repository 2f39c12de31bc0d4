#include "backends/common/cpu/Execution/CpuDevice.h"
#include "backends/common/cpu/Execution/LauncherHeader.h"
#include "core/execute/launchfile/LaunchData.h"
#include "core/support/Error.h"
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

std::optional<CompiledKernel> compileInput(mlir::MLIRContext &context,
                                           const Target &target,
                                           const Flags &flags,
                                           const LaunchFile *launch) {
  Expected<std::unique_ptr<MemoryBuffer>> source =
      readTextFile(launch ? launch->source : flags.input);
  if (!source) {
    printError(source.takeError());
    return std::nullopt;
  }

  mlir::ScopedDiagnosticHandler printer(&context, [&](mlir::Diagnostic &found) {
    // The handler that checks expected messages comes next.
    if (flags.verifyDiagnostics)
      return failure();
    printDiagnostic(found);
    return success();
  });
  CompileRequest request = makeRequest(flags, launch, **source);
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

  std::optional<CompiledKernel> kernel = compile(context, target, request);
  if (kernel)
    warnOfUnseenPasses(flags, seenPasses);
  if (kernel && flags.showTiming)
    printTimes(kernel->times);
  return kernel;
}

/// Succeeds if the diagnostics are exactly those that the source expects.
static ExitStatus verifyDiagnostics(mlir::MLIRContext &context,
                                    const Target &target, const Flags &flags,
                                    const LaunchFile *launch) {
  Expected<std::unique_ptr<MemoryBuffer>> source =
      readTextFile(launch ? launch->source : flags.input);
  if (!source)
    return fail(source.takeError());
  SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(*source), SMLoc());
  mlir::SourceMgrDiagnosticVerifierHandler verifier(sources, &context);
  compileInput(context, target, flags, launch);
  return succeeded(verifier.verify()) ? Success : Failure;
}

static Error addHeader(OutputFiles &files, const CompiledKernel &kernel,
                       StringRef path) {
  Expected<std::string> header =
      buildLauncherHeader(kernel.name, kernel.parameters);
  if (!header)
    return header.takeError();
  return files.add(path, [&](raw_ostream &os) { os << *header; });
}

static Error addBundle(OutputFiles &files, const Target &target,
                       const CompiledKernel &kernel, const LaunchFile &launch,
                       StringRef path) {
  Bundle bundle{.target = target.getName().str(),
                .isIR = std::holds_alternative<MLIRModule>(kernel.artifact)};
  raw_string_ostream code(bundle.code);
  printArtifact(kernel.artifact, code, /*withLocations=*/true);
  if (Error error =
          loadCall(launch, kernel.name, kernel.parameters, kernel.constants)
              .moveInto(bundle.call))
    return error;
  if (Error error =
          target.getDevice()
              .buildImage(makeExecutable(kernel.artifact, bundle.call))
              .moveInto(bundle.image))
    return error;
  if (Error error =
          loadExpectedResults(launch, bundle.call).moveInto(bundle.results))
    return error;
  return files.add(path,
                   [&](raw_ostream &os) { os << serializeBundle(bundle); });
}

static Error writeOutputs(const Flags &flags, const Target &target,
                          const Stage &last, const CompiledKernel &kernel,
                          const LaunchFile *launch) {
  OutputFiles files;
  if (!flags.headerFile.empty())
    if (Error error = addHeader(files, kernel, flags.headerFile))
      return error;
  if (!flags.bundleFile.empty())
    if (Error error =
            addBundle(files, target, kernel, *launch, flags.bundleFile))
      return error;
  std::string output = flags.output;
  // Text goes to standard output, and a binary to a file named after its
  // kernel.
  if (output.empty() && flags.bundleFile.empty())
    output = std::holds_alternative<Binary>(kernel.artifact)
                 ? getFileName(kernel.name, last.extension)
                 : "-";
  if (!output.empty())
    if (Error error = files.add(output, getPrinter(kernel.artifact, flags)))
      return error;
  return files.commit();
}

ExitStatus compileCommand(const Flags &flags, const Target &target) {
  Stages stages = getAllStages(target);
  Expected<size_t> last = findLastStage(stages, flags.emit);
  if (!last)
    return fail(last.takeError(), BadUsage);

  if (!flags.headerFile.empty() &&
      !dynamic_cast<const CpuDevice *>(&target.getDevice()))
    return fail(makeError("--header needs a CPU target"), BadUsage);

  if (!flags.bundleFile.empty() &&
      (!isLaunchFile(flags.input) || !flags.emit.empty() || flags.signature))
    return fail(makeError("--bundle needs a launch file, and neither --emit "
                          "nor --signature"),
                BadUsage);

  std::optional<LaunchFile> launchFile;
  if (isLaunchFile(flags.input))
    if (Error error = readCheckedLaunch(flags).moveInto(launchFile))
      return fail(std::move(error));
  const LaunchFile *launch = launchFile ? &*launchFile : nullptr;
  if (!launch)
    if (Error error = checkConstantsApply(flags, nullptr))
      return fail(std::move(error));

  std::unique_ptr<mlir::MLIRContext> context = createContext(target);
  if (flags.verifyDiagnostics)
    return verifyDiagnostics(*context, target, flags, launch);
  std::optional<CompiledKernel> kernel =
      compileInput(*context, target, flags, launch);
  if (!kernel)
    return Failure;

  if (Error error = writeOutputs(flags, target, stages[*last], *kernel, launch))
    return fail(std::move(error));
  return Success;
}

} // namespace tilewright
