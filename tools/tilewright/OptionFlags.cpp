#include "tools/tilewright/OptionFlags.h"

#include "core/support/Error.h"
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

Error OptionFlags::add(OptionPhase phase, cl::SubCommandGroup &commands) {
  for (const OptionInfo &option : registry.getAllOptions().select(phase)) {
    Flag &flag = all.emplace_back();
    flag.optionName = option.name;
    flag.name = option.getFlag();
    flag.help = describeOption(option, registry);
    for (const cl::SubCommand *command : commands.getSubCommands())
      if (command->OptionsMap.contains(flag.name))
        return makeError("a backend cannot have the option '{0}', because "
                         "--{1} is a flag of the tool itself",
                         option.name, flag.name);

    bool isSwitch = option.holds<bool>();
    StringRef type = option.holds<int64_t>() ? "n" : "text";
    flag.value.emplace(StringRef(flag.name), cl::sub(commands),
                       cl::cat(category), cl::desc(flag.help),
                       cl::value_desc(isSwitch ? "bool" : type),
                       isSwitch ? cl::ValueOptional : cl::ValueRequired);
  }
  return Error::success();
}

/// Each chosen target's declaration of the option; they may differ.
static std::vector<OptionInfo> findDeclarations(const Flags &flags,
                                                StringRef name) {
  std::vector<OptionInfo> declarations;
  for (const Target *target : flags.targets) {
    OptionTable options = target->getOptions();
    if (const OptionInfo *option = options.find(name))
      declarations.push_back(*option);
  }
  return declarations;
}

/// Adds the option to `unused` if no chosen target has it.
static Error checkValue(const Flags &flags, const OptionInfo &option,
                        const Constant &value, SetVector<StringRef> &unused) {
  std::vector<OptionInfo> declarations = findDeclarations(flags, option.name);
  if (declarations.empty()) {
    unused.insert(option.name);
    declarations.push_back(option);
  }
  for (const OptionInfo &declaration : declarations)
    if (Error error = declaration.check(value).takeError())
      return error;
  return Error::success();
}

/// The settings of --variant and --vary, which are constants or options.
static std::vector<std::pair<StringRef, Constant>>
listSearchedValues(const Flags &flags) {
  std::vector<std::pair<StringRef, Constant>> settings;
  for (const Constants &variant : flags.variants)
    settings.insert(settings.end(), variant.begin(), variant.end());
  for (const TuningAxis &axis : flags.axes)
    for (const Constant &value : axis.values)
      settings.emplace_back(axis.name, value);
  return settings;
}

static Error storeValue(Flags &flags, const OptionInfo &option,
                        const Constant &value) {
  if (option.phase == OptionPhase::Run)
    return flags.runOptions.values.assign(option, value);
  if (option.subject == OptionSubject::Machine)
    return flags.baseOptions.assign(option, value);
  return option.check(value).moveInto(flags.optionOverrides[option.name.str()]);
}

Error OptionFlags::read(Flags &flags) const {
  OptionTable known = registry.getAllOptions(flags.targets);
  flags.kernelOptions = known.selectKernelOptions();

  SetVector<StringRef> unused;
  for (const Flag &flag : all) {
    if (flag.value->getNumOccurrences() == 0)
      continue;
    const OptionInfo &option = *known.find(flag.optionName);
    if (flags.command == Command::RunBundle && option.phase != OptionPhase::Run)
      return makeError("cannot use --{0}: a bundle is already compiled",
                       flag.name);
    Constant value = option.holds<bool>() && flag.value->empty()
                         ? Constant{true}
                         : option.read(*flag.value);
    if (Error error = checkValue(flags, option, value, unused))
      return error;
    if (Error error = storeValue(flags, option, value))
      return error;
  }
  for (const auto &[name, value] : listSearchedValues(flags))
    if (const OptionInfo *option = flags.kernelOptions.find(name))
      if (Error error = checkValue(flags, *option, value, unused))
        return error;

  // Only a warning, so that one command line can serve for several targets.
  // A bundle's target is not known yet.
  if (flags.targets.empty())
    return Error::success();
  for (StringRef name : unused)
    printWarning(createStringError(describeUnusedOption(name, flags.targets)));
  return Error::success();
}

} // namespace tilewright
