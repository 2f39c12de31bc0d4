#include "core/compile/Target.h"

#include "core/support/Error.h"
#include "core/support/Spelling.h"

using namespace llvm;

namespace tilewright {

OptionTable Target::getOptions() const {
  OptionTable options = getCommonOptions();
  options.append(getOwnOptions());
  return options;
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
