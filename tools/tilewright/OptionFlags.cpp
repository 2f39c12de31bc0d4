#include "tools/tilewright/OptionFlags.h"

#include "tools/tilewright/Messages.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tilewright {

/// The option's help, and a line with its values, its default and its targets.
static std::string describeOption(const OptionInfo &option,
                                  const TargetRegistry &registry) {
  std::string text = (option.help + "\n(" + option.describeValues()).str();
  if (std::string value = printOptionValue(option.defaultValue); !value.empty())
    text += "; default " + value;
  if (getCommonOptions().find(option.name))
    return text + ")";

  SmallVector<StringRef> owners;
  for (const Target &target : registry.getTargets())
    if (target.getOptions().find(option.name))
      owners.push_back(target.getName());
  return text + "; on " + join(owners, ", ") + ")";
}

void OptionFlags::add(OptionPhase phase, cl::SubCommandGroup &commands) {
  for (const OptionInfo &option : registry.getAllOptions().select(phase)) {
    Flag &flag = all.emplace_back();
    flag.optionName = option.name;
    flag.name = option.getFlag();
    flag.help = describeOption(option, registry);
    for (const cl::SubCommand *command : commands.getSubCommands())
      if (command->OptionsMap.contains(flag.name))
        failUsage("a backend cannot have the option '{0}', because "
                  "--{1} is a flag of the tool itself",
                  option.name, flag.name);

    bool isSwitch = option.holds<bool>();
    StringRef type = option.holds<int64_t>() ? "n" : "text";
    flag.value.emplace(StringRef(flag.name), cl::sub(commands),
                       cl::cat(category), cl::desc(flag.help),
                       cl::value_desc(isSwitch ? "bool" : type),
                       isSwitch ? cl::ValueOptional : cl::ValueRequired);
  }
}

/// Checks the value against each chosen target's declaration of the option;
/// they may differ. Adds the option to `unused` if none has it.
static void checkValue(const Flags &flags, const OptionInfo &option,
                       const Constant &value, SetVector<StringRef> &unused) {
  bool isUsed = false;
  for (const Target *target : flags.targets) {
    OptionTable options = target->getOptions();
    if (const OptionInfo *own = options.find(option.name)) {
      orExit(own->check(value), BadUsage);
      isUsed = true;
    }
  }
  if (!isUsed) {
    orExit(option.check(value), BadUsage);
    unused.insert(option.name);
  }
}

static Error storeValue(Flags &flags, const OptionInfo &option,
                        const Constant &value) {
  if (option.phase == OptionPhase::Run)
    return flags.runOptions.values.assign(option, value);
  if (option.subject == OptionSubject::Machine)
    return flags.request.baseOptions.assign(option, value);
  return option.check(value).moveInto(
      flags.request.optionOverrides[option.name.str()]);
}

void OptionFlags::read(Flags &flags) const {
  OptionTable known = registry.getAllOptions(flags.targets);
  flags.request.kernelOptions = known.selectKernelOptions();

  SetVector<StringRef> unused;
  for (const Flag &flag : all) {
    if (flag.value->getNumOccurrences() == 0)
      continue;
    const OptionInfo &option = *known.find(flag.optionName);
    if (flags.command == Command::RunBundle && option.phase != OptionPhase::Run)
      failUsage("cannot use --{0}: a bundle is already compiled", flag.name);
    Constant value = option.holds<bool>() && flag.value->empty()
                         ? Constant{true}
                         : option.read(*flag.value);
    checkValue(flags, option, value, unused);
    orExit(storeValue(flags, option, value), BadUsage);
  }

  // The settings of --variant and --vary are constants or options.
  auto checkSetting = [&](StringRef name, const Constant &value) {
    if (const OptionInfo *option = flags.request.kernelOptions.find(name))
      checkValue(flags, *option, value, unused);
  };
  for (const Constants &variant : flags.variants)
    for (const auto &[name, value] : variant)
      checkSetting(name, value);
  for (const TuningAxis &axis : flags.axes)
    for (const Constant &value : axis.values)
      checkSetting(axis.name, value);

  // Only a warning, so that one command line can serve for several targets.
  // A bundle's target is not known yet.
  if (flags.targets.empty())
    return;
  for (StringRef name : unused)
    printWarning(createStringError(describeUnusedOption(name, flags.targets)));
}

} // namespace tilewright
