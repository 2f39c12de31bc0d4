#include "backends/common/cpu/Execution/CpuDevice.h"
#include "backends/common/cpu/Execution/LauncherHeader.h"
#include "core/execute/launchfile/LaunchData.h"
#include "core/support/Error.h"
#include "core/support/Files.h"
#include "core/support/OutputFiles.h"
#include "core/support/Spelling.h"
#include "runtime/bundle/Bundle.h"
#include "tools/tilewright/Commands.h"
#include "tools/tilewright/StageWatcher.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace tilewright {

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
  StageWatcher watcher(flags, request);
  std::optional<CompiledKernel> kernel = compile(context, target, request);
  if (kernel)
    watcher.warnOfUnseenPasses();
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

static Error checkStageName(const Stages &stages, StringRef name) {
  SmallVector<StringRef> names;
  for (const Stage &stage : stages)
    names.push_back(stage.name);
  if (name.empty() || is_contained(names, name))
    return Error::success();
  return makeError("this target has no stage '{0}'{1}", name,
                   suggestName(name, names));
}

/// Text goes to standard output, and a binary to a file named after its kernel.
static std::string getDefaultOutput(const CompiledKernel &kernel,
                                    const Stages &stages, StringRef emit) {
  if (!std::holds_alternative<Binary>(kernel.artifact))
    return "-";
  auto named = find_if(stages, [&](const Stage &s) { return s.name == emit; });
  return getFileName(kernel.name,
                     (emit.empty() ? stages.back() : *named).extension);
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
                          const CompiledKernel &kernel,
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
  if (output.empty() && flags.bundleFile.empty())
    output = getDefaultOutput(kernel, getAllStages(target), flags.emit);
  if (!output.empty())
    if (Error error = files.add(output, getPrinter(kernel.artifact, flags)))
      return error;
  return files.commit();
}

ExitStatus compileCommand(const Flags &flags, const Target &target) {
  Stages stages = getAllStages(target);
  if (Error error = checkStageName(stages, flags.emit))
    return fail(std::move(error), BadUsage);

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

  if (Error error = writeOutputs(flags, target, *kernel, launch))
    return fail(std::move(error));
  return Success;
}

} // namespace tilewright
