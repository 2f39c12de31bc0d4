#include "core/execute/launchfile/LaunchData.h"
#include "core/execute/launchfile/Npy.h"
#include "core/support/Files.h"
#include "core/support/InputFiles.h"
#include "core/support/LaunchError.h"
#include "core/support/OutputFiles.h"
#include "runtime/bundle/Bundle.h"
#include "tools/tilewright/Commands.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace tilewright {

static std::optional<CompiledKernel> readBinary(const Flags &flags,
                                                const LaunchFile &launch) {
  Expected<std::string> bytes = readBinaryFile(flags.binaryFile);
  if (!bytes) {
    printError(bytes.takeError());
    return std::nullopt;
  }
  return CompiledKernel{.name = launch.kernel,
                        .parameters = launch.getSpecialization().parameters,
                        .artifact = Binary{std::move(*bytes)},
                        .constants = flags.constants};
}

static Error addCounts(OutputFiles &files, const RunReport &report,
                       StringRef path) {
  if (!report.instructionCounts)
    return makeError("--counts needs a target whose runs count instructions; "
                     "`compare` counts on others");
  json::Object byMnemonic;
  for (const auto &[mnemonic, count] : *report.instructionCounts)
    byMnemonic[mnemonic] = count;
  json::Value counts(std::move(byMnemonic));
  return files.add(path,
                   [&](raw_ostream &os) { os << formatv("{0:2}\n", counts); });
}

static std::string getBufferPath(const Flags &flags, const Buffer &buffer) {
  return flags.outDir + "/" + buffer.name + ".npy";
}

/// Called before the run, which may be long.
static Error checkBufferPaths(const Flags &flags, const KernelCall &call) {
  for (const Buffer &buffer : call.buffers) {
    if (buffer.name.find_first_of(StringRef("/\\\0", 3)) != std::string::npos)
      return makeError("argument '{0}' cannot name a file in {1}", buffer.name,
                       flags.outDir);
    if (Error error = checkNotAnInput(getBufferPath(flags, buffer)))
      return error;
  }
  return Error::success();
}

static Error addBuffers(OutputFiles &files, const Flags &flags,
                        const KernelCall &call) {
  if (Error error = createDirectory(flags.outDir))
    return error;
  for (const Buffer &buffer : call.buffers)
    if (Error error = files.add(getBufferPath(flags, buffer),
                                [&](raw_ostream &os) { writeNpy(buffer, os); }))
      return error;
  return Error::success();
}

static Error writeResults(const Flags &flags, const KernelCall &call,
                          const RunReport &report) {
  OutputFiles files;
  if (!flags.outDir.empty())
    if (Error error = addBuffers(files, flags, call))
      return error;
  if (!flags.countsFile.empty())
    if (Error error = addCounts(files, report, flags.countsFile))
      return error;
  return files.commit();
}

/// `getExpected` is called last, so that the results are written whatever it
/// says.
static Error
runAndCheck(const Flags &flags, const Target &target, const Artifact &code,
            KernelCall &call,
            function_ref<Expected<std::vector<ExpectedResult>>()> getExpected) {
  if (!flags.outDir.empty())
    if (Error error = checkBufferPaths(flags, call))
      return error;
  Launch launch = makeLaunch(call);
  launch.print = [](std::string_view lines) { outs() << lines; };
  Expected<RunReport> report = target.getDevice().run(
      makeExecutable(code, call), launch, flags.runOptions);
  // What the kernel printed belongs before any message about it.
  outs().flush();
  if (!report)
    return report.takeError();

  // Wrong results are written too, since they are the ones to look into.
  if (Error error = writeResults(flags, call, *report))
    return error;
  Expected<std::vector<ExpectedResult>> expected = getExpected();
  if (!expected)
    return expected.takeError();
  if (MaybeFailure failure = checkResults(call, *expected))
    return makeErrorAt({flags.input}, "{0}", failure->text);

  outs() << call.kernel << " ran on " << report->device << "; "
         << describeRightResults(expected->size()) << '\n';
  if (flags.showStatistics)
    for (const auto &[name, value] : report->statistics)
      outs() << "  " << name << ": " << format("%.15g\n", value);
  return Error::success();
}

ExitStatus runCommand(const Flags &flags, const Target &target) {
  Expected<LaunchFile> launch = readCheckedLaunch(flags);
  if (!launch)
    return fail(launch.takeError());

  std::unique_ptr<mlir::MLIRContext> context = createContext(target);
  std::optional<CompiledKernel> kernel =
      flags.binaryFile.empty() ? compileInput(*context, target, flags, &*launch)
                               : readBinary(flags, *launch);
  if (!kernel)
    return Failure;
  Expected<KernelCall> call =
      loadCall(*launch, kernel->name, kernel->parameters, kernel->constants);
  if (!call)
    return fail(call.takeError());
  if (Error error = runAndCheck(flags, target, kernel->artifact, *call, [&] {
        return loadExpectedResults(*launch, *call);
      }))
    return fail(std::move(error));
  return Success;
}

/// IR goes through the compiler again, which checks it as it does any input.
static std::optional<Artifact> readBundledCode(mlir::MLIRContext &context,
                                               const Target &target,
                                               const Bundle &bundle) {
  if (!bundle.isIR)
    return Binary{bundle.code};
  mlir::ScopedDiagnosticHandler printer(&context, printDiagnostic);
  std::optional<CompiledKernel> kernel = compile(
      context, target,
      {.source = {bundle.code, "the bundle's IR"}, .hasSignature = false});
  if (!kernel)
    return std::nullopt;
  return std::move(kernel->artifact);
}

ExitStatus runBundleCommand(const Flags &flags,
                            const TargetRegistry &registry) {
  Expected<Bundle> bundle = toExpected(readBundle(flags.input));
  if (!bundle)
    return fail(
        makeErrorAt({flags.input}, "{0}", toString(bundle.takeError())));
  if (!flags.targets.empty() &&
      flags.targets.front()->getName() != bundle->target)
    return fail(makeError("the bundle is for {0}, not for {1}", bundle->target,
                          flags.targets.front()->getName()),
                BadUsage);
  Expected<const Target &> target = registry.lookup(bundle->target);
  if (!target)
    return fail(target.takeError());

  std::unique_ptr<mlir::MLIRContext> context = createContext(*target);
  std::optional<Artifact> code = readBundledCode(*context, *target, *bundle);
  if (!code)
    return Failure;
  if (Error error = runAndCheck(flags, *target, *code, bundle->call,
                                [&] { return std::move(bundle->results); }))
    return fail(std::move(error));
  return Success;
}

} // namespace tilewright
