#include "backends/BuiltinTargets.h"
#include "core/support/CrashReport.h"
#include "core/support/InputFiles.h"
#include "tools/EntryPoints.h"
#include "tools/tilewright/Commands.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"

using namespace llvm;
using namespace tilewright;

static void describeTarget(const tilewright::Target &target) {
  constexpr unsigned kNameWidth = 14;
  auto startLine = [](StringRef title) -> raw_ostream & {
    return outs().indent(kNameWidth) << title << ':';
  };
  outs() << left_justify(target.getName(), kNameWidth)
         << target.getDescription() << '\n';

  startLine("stages");
  for (const Stage &stage : getAllStages(target))
    outs() << ' ' << stage.name;
  outs() << '\n';

  startLine("properties");
  for (const auto &[name, value] : target.getProperties().list())
    if (value.getWholeNumber() != 0)
      outs() << ' ' << name << '=' << printOptionValue(value);
  outs() << '\n';

  OptionTable options = target.getOptions();
  startLine("options") << ' ' << options.print({}) << '\n';
  for (const OptionInfo &option : options)
    if (!option.worthTuning.empty())
      startLine("worth tuning") << formatv(" {0}={1:$[,]}\n", option.name,
                                           iterator_range(option.worthTuning));
  if (std::string reason = target.getDevice().findReasonNotToRun();
      !reason.empty())
    startLine("cannot run") << ' ' << reason << '\n';
}

static void dispatchCommand(const Flags &flags,
                            const tilewright::TargetRegistry &registry) {
  switch (flags.command) {
  case Command::Compile:
    return compileCommand(flags, *flags.targets.front());
  case Command::Run:
    return runCommand(flags, *flags.targets.front());
  case Command::RunBundle:
    return runBundleCommand(flags, registry);
  case Command::Compare:
    return compareCommand(flags);
  case Command::Tune:
    return tuneCommand(flags, *flags.targets.front());
  case Command::Targets:
    for_each(registry.getTargets(), describeTarget);
  }
}

int tilewrightToolMain(int argc, char **argv) {
  InitLLVM initLLVM(argc, argv);
  trackInputFiles();
  installCrashReporter({argv, argv + argc});
  tilewright::TargetRegistry registry;
  registerBuiltinTargets(registry);
  Flags flags = parseFlags(argc, argv, registry);

  // Known from the start, so that no work is done for an output that is
  // refused.
  for (const std::string &path :
       {flags.input, flags.binaryFile, flags.baselineFile})
    if (!path.empty())
      noteInputFile(path);
  dispatchCommand(flags, registry);
  exitTool(Success);
}
