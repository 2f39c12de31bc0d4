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

static json::Value getCounts(const RunReport &report) {
  if (!report.instructionCounts)
    fail(makeError("--counts needs a target whose runs count instructions; "
                   "`compare` counts on others"));
  json::Object byMnemonic;
  for (const auto &[mnemonic, count] : *report.instructionCounts)
    byMnemonic[mnemonic] = count;
  return byMnemonic;
}

static std::string getBufferPath(const Flags &flags, const Buffer &buffer) {
  return flags.outDir + "/" + buffer.name + ".npy";
}

/// Called before the run, which may be long.
static void checkBufferPaths(const Flags &flags, const KernelCall &call) {
  for (const Buffer &buffer : call.buffers) {
    if (buffer.name.find_first_of(StringRef("/\\\0", 3)) != std::string::npos)
      fail(makeError("argument '{0}' cannot name a file in {1}", buffer.name,
                     flags.outDir));
    orExit(checkNotAnInput(getBufferPath(flags, buffer)));
  }
}

static void writeResults(const Flags &flags, const KernelCall &call,
                         const RunReport &report) {
  OutputFiles files;
  if (!flags.outDir.empty()) {
    orExit(createDirectory(flags.outDir));
    for (const Buffer &buffer : call.buffers)
      orExit(files.add(getBufferPath(flags, buffer),
                       [&](raw_ostream &os) { writeNpy(buffer, os); }));
  }
  if (!flags.countsFile.empty()) {
    std::string counts = formatv("{0:2}\n", getCounts(report));
    orExit(files.add(flags.countsFile, [&](raw_ostream &os) { os << counts; }));
  }
  orExit(files.commit());
}

/// Wrong results are written too, since they are the ones to look into.
static RunReport runAndWrite(const Flags &flags, const Target &target,
                             const Artifact &code, KernelCall &call) {
  if (!flags.outDir.empty())
    checkBufferPaths(flags, call);
  Launch launch = makeLaunch(call);
  launch.print = [](std::string_view lines) { outs() << lines; };
  RunReport report = orExit(target.getDevice().run(makeExecutable(code, call),
                                                   launch, flags.runOptions));
  // What the kernel printed belongs before any results on standard output.
  outs().flush();
  writeResults(flags, call, report);
  return report;
}

static void checkAndReport(const Flags &flags, const KernelCall &call,
                           ArrayRef<ExpectedResult> expected,
                           const RunReport &report) {
  if (MaybeFailure failure = checkResults(call, expected))
    fail(makeErrorAt({flags.input}, "{0}", failure->text));
  outs() << call.kernel << " ran on " << report.device << "; "
         << describeRightResults(expected.size()) << '\n';
  if (flags.showStatistics)
    for (const auto &[name, value] : report.statistics)
      outs() << "  " << name << ": " << format("%.15g\n", value);
}

void runCommand(const Flags &flags, const Target &target) {
  CommandInput input = readInput(flags);
  std::unique_ptr<mlir::MLIRContext> context = createContext(target);
  mlir::ScopedDiagnosticHandler printer(context.get(), printDiagnostic);
  const Specialization &stated = input.request.specialization;
  CompiledKernel kernel{.name = stated.kernel,
                        .parameters = stated.parameters,
                        .constants = stated.constants};
  if (flags.binaryFile.empty())
    kernel = orExit(compileAndShow(*context, target, flags, input.request));
  else
    kernel.artifact = Binary{readBinaryFile(flags.binaryFile)};

  const LaunchFile &launch = *input.launch;
  KernelCall call = orExit(
      loadCall(launch, kernel.name, kernel.parameters, kernel.constants));
  RunReport report = runAndWrite(flags, target, kernel.artifact, call);
  checkAndReport(flags, call, orExit(loadExpectedResults(launch, call)),
                 report);
}

void runBundleCommand(const Flags &flags, const TargetRegistry &registry) {
  Expected<Bundle> bundle = toExpected(readBundle(flags.input));
  if (!bundle)
    fail(makeErrorAt({flags.input}, "{0}", toString(bundle.takeError())));
  if (!flags.targets.empty() &&
      flags.targets.front()->getName() != bundle->target)
    failUsage("the bundle is for {0}, not for {1}", bundle->target,
              flags.targets.front()->getName());
  const Target &target = orExit(registry.lookup(bundle->target));

  std::unique_ptr<mlir::MLIRContext> context = createContext(target);
  mlir::ScopedDiagnosticHandler printer(context.get(), printDiagnostic);
  Artifact code = Binary{bundle->code};
  // IR goes through the compiler again, which checks it as it does any input.
  if (bundle->isIR) {
    CompileRequest request{.source = {bundle->code, "the bundle's IR"},
                           .hasSignature = false};
    code = orExit(compile(*context, target, request)).artifact;
  }
  RunReport report = runAndWrite(flags, target, code, bundle->call);
  checkAndReport(flags, bundle->call, bundle->results, report);
}

} // namespace tilewright
