#include "core/support/Options.h"

#include "core/support/Error.h"
#include "core/support/Spelling.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace tilewright {

AllowedValues between(int64_t min, int64_t max) { return {min, max}; }

AllowedValues oneOf(std::vector<int64_t> choices) {
  auto [min, max] = std::ranges::minmax(choices);
  return {min, max, std::move(choices)};
}

AllowedValues powersOfTwo(int64_t min, int64_t max) {
  std::vector<int64_t> choices;
  for (int64_t power = min; power <= max; power *= 2)
    choices.push_back(power);
  return oneOf(std::move(choices));
}

std::string printOptionValue(const Constant &value) {
  if (const auto *flag = std::get_if<bool>(&value.value))
    return toStringRef(*flag).str();
  if (const auto *text = std::get_if<std::string>(&value.value))
    return *text;
  return value.str();
}

std::string OptionInfo::getFlag() const { return join(split(name, '_'), "-"); }

std::string OptionInfo::describeValues() const {
  if (holds<bool>())
    return "true or false";
  if (holds<std::string>())
    return "a string";
  ArrayRef<int64_t> choices = allowed.choices;
  if (choices.size() < 2)
    return formatv("from {0} to {1}", allowed.min, allowed.max);
  return formatv("{0} or {1}", iterator_range(choices.drop_back()),
                 choices.back());
}

Constant OptionInfo::read(StringRef text) const {
  if (holds<bool>() && is_contained({"true", "false"}, text.lower()))
    return {text.equals_insensitive("true")};
  if (double number = 0;
      !holds<std::string>() && !text.empty() && to_float(text, number))
    return {number};
  return {text.str()};
}

Expected<Constant> OptionInfo::check(const Constant &value) const {
  if (holds<int64_t>()) {
    std::optional<int64_t> number = value.getWholeNumber();
    if (number && allowed.min <= *number && *number <= allowed.max &&
        (allowed.choices.empty() || is_contained(allowed.choices, *number)))
      return Constant{*number};
  } else if (value.value.index() == defaultValue.value.index()) {
    return value;
  }
  return makeError("{0} must be {1}, but is {2}", name, describeValues(),
                   value.str());
}

const Constant &OptionValues::lookup(const OptionInfo &option) const {
  auto found = given.find(option.name.str());
  return found == given.end() ? option.defaultValue : found->second;
}

Error OptionValues::assign(const OptionInfo &option, const Constant &value) {
  Expected<Constant> checked = option.check(value);
  if (!checked)
    return checked.takeError();
  given[option.name.str()] = std::move(*checked);
  return Error::success();
}

void OptionTable::append(const OptionTable &other) {
  for (const OptionInfo &option : other)
    if (!find(option.name))
      options.push_back(option);
}

OptionTable
OptionTable::filter(function_ref<bool(const OptionInfo &)> keeps) const {
  OptionTable selected;
  copy_if(options, std::back_inserter(selected.options), keeps);
  return selected;
}

OptionTable OptionTable::select(OptionPhase phase) const {
  return filter(
      [&](const OptionInfo &option) { return option.phase == phase; });
}

OptionTable OptionTable::selectKernelOptions() const {
  return filter([](const OptionInfo &option) {
    return option.phase == OptionPhase::Compile &&
           option.subject == OptionSubject::Kernel;
  });
}

const OptionInfo *OptionTable::find(StringRef name) const {
  auto found = std::ranges::find(options, name, &OptionInfo::name);
  return found == options.end() ? nullptr : &*found;
}

Expected<const OptionInfo &> OptionTable::lookup(StringRef name) const {
  if (const OptionInfo *option = find(name))
    return *option;
  auto names = to_vector_of<StringRef>(
      map_range(options, std::mem_fn(&OptionInfo::name)));
  return makeError("unknown option '{0}'{1}", name, suggestName(name, names));
}

Error OptionTable::set(OptionValues &values, StringRef name,
                       const Constant &value) const {
  Expected<const OptionInfo &> option = lookup(name);
  return option ? values.assign(*option, value) : option.takeError();
}

std::string OptionTable::print(const OptionValues &values) const {
  std::string text;
  raw_string_ostream os(text);
  ListSeparator space(" ");
  for (const OptionInfo &option : options) {
    os << space << option.getFlag() << '=';
    sys::printArg(os, printOptionValue(values.lookup(option)), /*Quote=*/false);
  }
  return text;
}

Error OptionTable::parse(OptionValues &values, StringRef text) const {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> settings;
  cl::TokenizeGNUCommandLine(text, saver, settings);
  for (StringRef setting : settings) {
    auto [flag, value] = setting.split('=');
    Expected<const OptionInfo &> option = lookup(join(split(flag, '-'), "_"));
    if (!option)
      return option.takeError();
    if (Error error = values.assign(*option, option->read(value)))
      return error;
  }
  return Error::success();
}

} // namespace tilewright
