#include "backends/common/cpu/Execution/ObjectFigures.h"
#include "backends/common/cpu/Options.h"
#include "backends/host/Device.h"
#include "core/support/LaunchError.h"
#include "runtime/cpu/Copies.h"

using namespace llvm;

namespace tilewright::host {

Expected<Profile> HostDevice::profile(const Executable &executable,
                                      const Launch &launch,
                                      const RunOptions &options) const {
  // The guarded run comes first, so that a faulty kernel never runs in here.
  AlignedCopies inputs(launch);
  Expected<RunReport> report = run(executable, launch, options);
  if (!report)
    return report.takeError();
  Profile profile{report->device};
  if (Error error =
          describeNativeObject(executable.getBinary(), executable.name)
              .moveInto(profile.figures))
    return error;

  auto code = linkIntoProcess(executable);
  if (!code)
    return code.takeError();
  Expected<double> microseconds = toExpected(
      timeOnCopies(**code, inputs.getLaunch(), options.values.get(kThreads)));
  if (!microseconds)
    return microseconds.takeError();
  profile.cost = {"microseconds", Provenance::Timed,
                  *microseconds / std::max(countPrograms(launch.grid), 1.0)};
  return profile;
}

} // namespace tilewright::host
