#include "tools/tilewright/Upstream.h"

#include "core/compile/driver/RecordedKernel.h"
#include "core/execute/launchfile/LaunchWriter.h"
#include "core/support/Files.h"
#include "tools/tilewright/Inputs.h"
#include "tools/tilewright/Messages.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace tilewright {

bool hasUpstreamBackend(const Target &target) {
  return target.getProperties().backend != TargetProperties().backend;
}

/// States what the flags and the kernel's file add to the launch.
static Expected<LaunchFile> completeLaunch(LaunchFile launch,
                                           const ColumnRequest &column) {
  Expected<RecordedKernel> kernel =
      RecordedKernel::read(*column.target, column.compilation);
  if (!kernel)
    return kernel.takeError();
  launch.constants = kernel->source.constants;
  launch.options.clear();
  for (const OptionInfo &option :
       column.target->getOptions().selectKernelOptions())
    launch.options[option.name.str()] = kernel->source.options.lookup(option);
  return launch;
}

static Error runUpstreamBuild(const ColumnRequest &column, StringRef folder) {
  std::string name =
      sys::Process::GetEnv("TILEWRIGHT_PYTHON").value_or("python3");
  ErrorOr<std::string> python = sys::findProgramByName(name);
  if (!python)
    return makeError("--upstream needs Python, but {0} is not on PATH", name);
  SmallVector<StringRef> command = {*python, "-m", "tilewright.upstream_build",
                                    column.target->getName(), folder};
  append_range(command, column.compilation.includeDirs);
  if (sys::ExecuteAndWait(*python, command) != 0)
    return makeError("{0} could not build the kernel with Triton for {1}; it "
                     "needs the tilewright package and the kernel's imports",
                     *python, column.target->getName());
  return Error::success();
}

Expected<ColumnRequest> buildWithUpstream(const LaunchFile &launch,
                                          const ColumnRequest &ours) {
  Expected<LaunchFile> complete = completeLaunch(launch, ours);
  if (!complete)
    return complete.takeError();
  SmallString<128> folder;
  if (std::error_code error =
          sys::fs::createUniqueDirectory("tilewright-upstream", folder))
    return makeError("cannot create a temporary folder: {0}", error.message());
  scope_exit removeFolder(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  auto getPath = [&](StringRef file) { return (folder + "/" + file).str(); };
  if (Error error = writeLaunchFile(*complete, getPath("launch.json")))
    return error;
  if (Error error = runUpstreamBuild(ours, folder))
    return error;

  ColumnRequest column{ours.title + " upstream", ours.target, ours.compilation,
                       ours.runOptions, readBinaryFile(getPath("binary"))};
  column.runOptions.warnOfBrokenRule = printWarning;
  auto options = readTextFile(getPath("run-options"));
  if (!options)
    return options.takeError();
  if (Error error = ours.target->getOptions().parse(column.runOptions.values,
                                                    (*options)->getBuffer()))
    return error;
  return column;
}

} // namespace tilewright
