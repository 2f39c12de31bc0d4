// The flags that come from the targets' tables of options.
#pragma once

#include "tools/tilewright/Flags.h"

#include "llvm/Support/CommandLine.h"

#include <list>

namespace tilewright {

class OptionFlags {
public:
  explicit OptionFlags(const TargetRegistry &registry) : registry(registry) {}

  /// Gives `commands` a flag for each option of that phase.
  void add(OptionPhase phase, llvm::cl::SubCommandGroup &commands);

  /// Puts the values of the flags that were given into `flags`. Checks them,
  /// and those of --variant and --vary, against `flags.targets`.
  void read(Flags &flags) const;

private:
  struct Flag {
    llvm::StringRef optionName;
    /// LLVM's parser does not copy these two.
    std::string name;
    std::string help;
    std::optional<llvm::cl::opt<std::string>> value;
  };

  const TargetRegistry &registry;
  llvm::cl::OptionCategory category{"Options of the targets"};
  std::list<Flag> all;
};

} // namespace tilewright
