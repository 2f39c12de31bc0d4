#include "core/compile/Target.h"

#include "core/execute/Profile.h"
#include "core/support/Error.h"
#include "core/support/Spelling.h"

using namespace llvm;

namespace tilewright {

OptionTable Target::getOptions() const {
  OptionTable options = getCommonOptions();
  options.append(getOwnOptions());
  return options;
}

Expected<Profile> Target::profile(const Artifact &executable, KernelCall &call,
                                  const RunOptions &options) const {
  Expected<RunReport> report = run(executable, call, options);
  if (!report)
    return report.takeError();
  return Profile{report->device};
}

Error Target::addCodeToBundle(const Artifact & /*executable*/,
                              const KernelCall & /*call*/,
                              Bundle & /*bundle*/) const {
  return makeError("{0} has no bundles; they are for NVIDIA targets",
                   getName());
}

void TargetRegistry::add(std::unique_ptr<Target> target) {
  targets.push_back(std::move(target));
}

Expected<const Target &> TargetRegistry::lookup(StringRef name) const {
  SmallVector<StringRef> names;
  for (const Target &target : getTargets()) {
    if (target.getName() == name)
      return target;
    names.push_back(target.getName());
  }
  return makeError("unknown target '{0}'{1}", name, suggestName(name, names));
}

OptionTable
TargetRegistry::getAllOptions(ArrayRef<const Target *> chosen) const {
  OptionTable options;
  for (const Target *target : chosen)
    options.append(target->getOptions());
  for (const Target &target : getTargets())
    options.append(target.getOptions());
  return options;
}

std::string describeUnusedOption(StringRef name,
                                 ArrayRef<const Target *> targets) {
  auto names = map_range(targets, std::mem_fn(&Target::getName));
  return formatv("'{0}' has no effect: it is not an option of {1}", name,
                 join(names, " or "));
}

} // namespace tilewright
