#include "backends/BuiltinTargets.h"
#include "core/compile/Plugin.h"
#include "core/support/CrashReport.h"
#include "core/support/Error.h"
#include "core/support/InputFiles.h"
#include "tools/tilewright/Commands.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"

using namespace llvm;
using namespace tilewright;

static void listTargets(const TargetRegistry &registry) {
  constexpr unsigned kNameWidth = 14;
  for (const tilewright::Target &target : registry.getTargets()) {
    outs() << left_justify(target.getName(), kNameWidth)
           << target.getDescription() << '\n';
    outs().indent(kNameWidth) << "stages:";
    for (const Stage &stage : getAllStages(target))
      outs() << ' ' << stage.name;
    outs() << '\n';
    if (std::string reason = target.findReasonNotToRun(); !reason.empty())
      outs().indent(kNameWidth) << "cannot run: " << reason << '\n';
  }
}

static ExitStatus runTool(int argc, char **argv) {
  std::optional<Flags> flags = parseFlags(argc, argv);
  if (!flags)
    return BadUsage;

  // Known from the start, so that no work is done for an output that is
  // refused.
  for (const std::string &path :
       {flags->input, flags->binaryFile, flags->baselineFile})
    if (!path.empty())
      noteInputFile(path);
  for_each(flags->backendLibraries, noteInputFile);

  tilewright::TargetRegistry registry;
  registerBuiltinTargets(registry);
  for (const std::string &library : flags->backendLibraries)
    if (Error error = loadBackend(library, registry))
      return fail(std::move(error), BadUsage);

  std::vector<const tilewright::Target *> targets;
  for (const std::string &name : flags->targets) {
    Expected<const tilewright::Target &> target = registry.lookup(name);
    if (!target)
      return fail(target.takeError(), BadUsage);
    targets.push_back(&*target);
  }

  switch (flags->command) {
  case Command::Compile:
    return compileCommand(*flags, *targets.front());
  case Command::Run:
    return runCommand(*flags, *targets.front());
  case Command::Compare:
    return compareCommand(*flags, targets);
  case Command::Tune:
    return tuneCommand(*flags, *targets.front());
  case Command::Targets:
    listTargets(registry);
  }
  return Success;
}

int main(int argc, char **argv) {
  InitLLVM initLLVM(argc, argv);
  trackInputFiles();
  installCrashReporter({argv, argv + argc});
  ExitStatus status = runTool(argc, argv);

  outs().flush();
  std::error_code error = outs().error();
  outs().clear_error();
  if (error)
    return fail(makeError("cannot write the output: {0}", error.message()));
  return status;
}
