#include "core/execute/launchfile/LaunchData.h"
#include "core/execute/launchfile/Npy.h"
#include "core/support/Error.h"
#include "core/support/Files.h"
#include "core/support/InputFiles.h"
#include "core/support/OutputFiles.h"
#include "tools/tilewright/Commands.h"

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

static Error runAndCheck(const Flags &flags, const Target &target,
                         const LaunchFile &launch,
                         const CompiledKernel &kernel) {
  Expected<KernelCall> call =
      loadCall(launch, kernel.name, kernel.parameters, kernel.constants);
  if (!call)
    return call.takeError();
  if (!flags.outDir.empty())
    if (Error error = checkBufferPaths(flags, *call))
      return error;
  Expected<RunReport> report =
      target.run(kernel.artifact, *call, flags.runOptions);
  // What the kernel printed belongs before any message about it.
  outs().flush();
  if (!report)
    return report.takeError();

  // Wrong results are written too, since they are the ones to look into.
  if (Error error = writeResults(flags, *call, *report))
    return error;
  Expected<unsigned> checked = checkExpectations(launch, *call);
  if (!checked)
    return checked.takeError();

  outs() << kernel.name << " ran on " << report->device;
  if (*checked == 0)
    outs() << "; the launch expects no results\n";
  else
    outs() << "; " << *checked << " of " << *checked << " results are right\n";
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
  if (Error error = runAndCheck(flags, target, *launch, *kernel))
    return fail(std::move(error));
  return Success;
}

} // namespace tilewright
