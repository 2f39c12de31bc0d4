#include "core/execute/Device.h"

#include "core/support/Error.h"

using namespace llvm;

namespace tilewright {

Executable makeExecutable(const Artifact &artifact, const KernelCall &call) {
  Executable executable{artifact, call.kernel};
  for (const Argument &argument : call.arguments)
    executable.parameters.push_back(
        {argument.name, {argument.element, argument.isPointer}});
  return executable;
}

Expected<RunReport> Device::run(const Executable &executable,
                                const Launch &launch,
                                const RunOptions &options) const {
  auto kernel = load(executable, MemoryKind::Host);
  if (!kernel)
    return kernel.takeError();
  return (*kernel)->launch(launch, options);
}

Expected<Profile> Device::profile(const Executable &executable,
                                  const Launch &launch,
                                  const RunOptions &options) const {
  Expected<RunReport> report = run(executable, launch, options);
  if (!report)
    return report.takeError();
  return Profile{report->device};
}

Error makeNoDeviceMemoryError(StringRef device) {
  return makeError("cannot launch on device memory: the kernel runs on {0}",
                   device);
}

} // namespace tilewright
