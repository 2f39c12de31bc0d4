// Options as data. A backend declares each of its options once, lists it in its
// target's table, and reads it where it needs the value:
//
//   inline const Option<unsigned> kUnroll("unroll", 1, "Copies of a loop's
//   body",
//                                         {.allowed = powersOfTwo(1, 8)});
//   OptionTable getOwnOptions() const override { return {kUnroll}; }
//   unsigned copies = compilation.options.get(kUnroll);
//
// Flags, launch files, autotune configs, the C API, the plug-in, the tuner and
// the cache key all follow from that table.
#pragma once

#include "core/support/Specialization.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tilewright {

/// When an option is read. Only those of compiling can change a binary.
enum class OptionPhase : uint8_t { Compile, Run };

enum class OptionSubject : uint8_t {
  /// It belongs to one kernel, wherever that runs.
  Kernel,
  /// It describes the machine, so it is chosen along with the target.
  Machine,
};

/// The values that an integer option takes.
struct AllowedValues {
  int64_t min = 0;
  int64_t max = UINT32_MAX;
  /// Unless empty, only these.
  std::vector<int64_t> choices;
};

AllowedValues between(int64_t min, int64_t max);
AllowedValues powersOfTwo(int64_t min, int64_t max);
AllowedValues oneOf(std::vector<int64_t> choices);

struct OptionTraits {
  AllowedValues allowed;
  /// What the tuner tries unless it is told other values.
  std::vector<int64_t> worthTuning;
  OptionPhase phase = OptionPhase::Compile;
  OptionSubject subject = OptionSubject::Kernel;
};

/// The declaration of an option.
struct OptionInfo : OptionTraits {
  /// With underscores, as Triton writes its keywords.
  llvm::StringRef name;
  /// A bool, an integer or a string. Every value has the same type.
  Constant defaultValue;
  llvm::StringRef help;

  template <typename T>
  bool holds() const {
    return std::holds_alternative<T>(defaultValue.value);
  }

  /// The name with dashes, as on a command line.
  std::string getFlag() const;
  /// What follows "must be": "1 or 2", or "true or false".
  std::string describeValues() const;
  /// The value that `text` spells, which has yet to be checked.
  Constant read(llvm::StringRef text) const;
  /// Gives `value` in the option's own type, if it is allowed.
  llvm::Expected<Constant> check(const Constant &value) const;
};

/// A declaration whose type is known to C++: bool, unsigned or std::string.
template <typename T>
struct Option : OptionInfo {
  using Stored = std::conditional_t<std::is_same_v<T, unsigned>, int64_t, T>;

  Option(llvm::StringRef name, const T &defaultValue, llvm::StringRef help,
         OptionTraits traits = {})
      : OptionInfo{std::move(traits), name, {Stored{defaultValue}}, help} {}
};

/// The values of the options that were set. All others have their defaults.
class OptionValues {
public:
  template <typename T>
  T get(const Option<T> &option) const {
    return std::get<typename Option<T>::Stored>(lookup(option).value);
  }
  template <typename T>
  void set(const Option<T> &option, const std::type_identity_t<T> &value) {
    given[option.name.str()] = {typename Option<T>::Stored{value}};
  }

  const Constant &lookup(const OptionInfo &option) const;
  /// Fails for a value that `option` does not allow.
  llvm::Error assign(const OptionInfo &option, const Constant &value);
  void reset(const OptionInfo &option) { given.erase(option.name.str()); }

private:
  Constants given;
};

/// A list of options with distinct names.
class OptionTable {
public:
  OptionTable(std::initializer_list<OptionInfo> options = {})
      : options(options) {}

  auto begin() const { return options.begin(); }
  auto end() const { return options.end(); }

  /// Adds those of `other` whose names are new.
  void append(const OptionTable &other);

  OptionTable select(OptionPhase phase) const;
  /// The options that a launch file or a `triton.Config` may hold.
  OptionTable selectKernelOptions() const;

  /// Null if there is no such option.
  const OptionInfo *find(llvm::StringRef name) const;
  /// The error suggests a spelling.
  llvm::Expected<const OptionInfo &> lookup(llvm::StringRef name) const;

  /// Checks the name and the value, and then sets it.
  llvm::Error set(OptionValues &values, llvm::StringRef name,
                  const Constant &value) const;

  /// Every option of the table with its value: "num-warps=4 debug=false".
  std::string print(const OptionValues &values) const;
  /// Sets the options in a text of that form.
  llvm::Error parse(OptionValues &values, llvm::StringRef text) const;

private:
  OptionTable filter(llvm::function_ref<bool(const OptionInfo &)> keeps) const;

  std::vector<OptionInfo> options;
};

/// A value as `OptionInfo::read` takes it.
std::string printOptionValue(const Constant &value);

} // namespace tilewright
