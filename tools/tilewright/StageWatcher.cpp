#include "tools/tilewright/StageWatcher.h"

#include "core/support/Error.h"
#include "core/support/Files.h"
#include "core/support/InputFiles.h"
#include "core/support/Spelling.h"
#include "tools/tilewright/Messages.h"

using namespace llvm;

namespace tilewright {

std::string getFileName(StringRef kernel, StringRef suffix) {
  return join(split(kernel, '/'), "_") + "." + suffix.str();
}

StageWatcher::StageWatcher(const Flags &flags, CompileRequest &request)
    : flags(flags) {
  if (!flags.dumpDir.empty() || flags.showPipelines)
    request.beforePasses = std::bind_front(&StageWatcher::showPipeline, this);
  if (!flags.dumpDir.empty())
    request.afterStage = std::bind_front(&StageWatcher::dumpOutput, this);
  if (flags.printsEveryPass || !flags.printedPasses.empty())
    request.printing = {std::bind_front(&StageWatcher::shouldPrintAfter, this),
                        flags.showLocations};
}

/// DIR/KERNEL.NUMBER-STAGE.EXTENSION.
std::string StageWatcher::getDumpPath(const Compilation &compilation,
                                      unsigned index, StringRef stage,
                                      StringRef extension) const {
  std::string suffix = formatv("{0}-{1}.{2}", index, stage, extension);
  return flags.dumpDir + "/" + getFileName(compilation.kernelName, suffix);
}

Error StageWatcher::dump(StringRef path,
                         function_ref<void(raw_ostream &)> print) const {
  if (Error error = createDirectory(flags.dumpDir))
    return error;
  return writeFile(path, print);
}

Error StageWatcher::showPipeline(const Stage &stage,
                                 const Compilation &compilation,
                                 StringRef pipeline) {
  if (flags.showPipelines)
    errs() << stage.name << ": " << pipeline << '\n';
  if (flags.dumpDir.empty())
    return Error::success();
  // A stage whose output will be refused should leave nothing else behind.
  if (Error error = checkNotAnInput(
          getDumpPath(compilation, number, stage.name, stage.extension)))
    return error;
  if (number == 1)
    if (Error error = dump(getDumpPath(compilation, 0, "source", "mlir"),
                           getPrinter(compilation.artifact, flags)))
      return error;
  return dump(getDumpPath(compilation, number, stage.name, "pipeline"),
              [&](raw_ostream &os) { os << pipeline << '\n'; });
}

Error StageWatcher::dumpOutput(const Stage &stage,
                               const Compilation &compilation) {
  return dump(getDumpPath(compilation, number++, stage.name, stage.extension),
              getPrinter(compilation.artifact, flags));
}

bool StageWatcher::shouldPrintAfter(StringRef pass) {
  seenPasses.insert(pass.str());
  return flags.printsEveryPass || is_contained(flags.printedPasses, pass);
}

void StageWatcher::warnOfUnseenPasses() const {
  SmallVector<StringRef> names(seenPasses.begin(), seenPasses.end());
  for (const std::string &pass : flags.printedPasses)
    if (!seenPasses.contains(pass))
      printWarning(makeError("no pass named '{0}' ran{1}", pass,
                             suggestName(pass, names)));
}

} // namespace tilewright
