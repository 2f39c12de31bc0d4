#include "tools/tilewright/Messages.h"

#include "core/support/Files.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using Severity = mlir::DiagnosticSeverity;

namespace tilewright {

/// Deep recursion would otherwise bury the message.
constexpr size_t kMaxCallsShown = 10;
/// Generated sources can have lines that fill the screen.
constexpr size_t kMaxLineShown = 400;

/// Shows the line with a caret, if the file is at hand.
static void printSourceLine(const SourcePosition &position) {
  std::optional<std::unique_ptr<MemoryBuffer>> file =
      expectedToOptional(readTextFile(position.file));
  if (!file)
    return;
  StringRef rest = (*file)->getBuffer();
  for (unsigned line = 1; line < position.line && !rest.empty(); ++line)
    rest = rest.split('\n').second;
  StringRef text = rest.split('\n').first.rtrim();
  if (text.empty() || text.size() > kMaxLineShown)
    return;
  errs() << text << '\n';
  if (position.column == 0)
    return;

  // Tabs are repeated, so the caret lines up at any tab width.
  StringRef before = text.take_front(position.column - 1);
  ListSeparator tab("\t");
  for (StringRef run : split(before, '\t')) {
    int width = sys::unicode::columnWidthUTF8(run);
    (errs() << tab).indent(width < 0 ? run.size() : width);
  }
  WithColor(errs(), raw_ostream::GREEN, /*Bold=*/true) << "^\n";
}

static void printMessage(const SourcePosition &position, Severity severity,
                         StringRef text) {
  using Heading = raw_ostream &(*)();
  // In the order of `Severity`.
  constexpr Heading kHeadings[] = {WithColor::note, WithColor::warning,
                                   WithColor::error, WithColor::remark};
  errs() << (position.file.empty() ? "tilewright" : position.file);
  if (position.line != 0)
    errs() << ':' << position.line << ':' << position.column;
  errs() << ": ";
  kHeadings[static_cast<int>(severity)]() << text << '\n';
  if (position.line != 0)
    printSourceLine(position);
}

static void printAs(Severity severity, Error error) {
  handleAllErrors(
      std::move(error),
      [&](const SourceError &located) {
        printMessage(located.getPosition(), severity, located.getMessage());
      },
      [&](const ErrorInfoBase &other) {
        printMessage({}, severity, other.message());
      });
}

void printWarning(Error warning) {
  printAs(Severity::Warning, std::move(warning));
}

void exitTool(ExitStatus status) {
  sys::RunInterruptHandlers();
  outs().flush();
  if (std::error_code error = outs().error()) {
    outs().clear_error();
    printMessage({}, Severity::Error,
                 "cannot write the output: " + error.message());
    status = Failure;
  }
  std::exit(status);
}

void fail(Error error, ExitStatus status) {
  // What has been printed belongs before any message about it.
  outs().flush();
  printAs(Severity::Error, std::move(error));
  exitTool(status);
}

void orExit(Error error, ExitStatus status) {
  if (error)
    fail(std::move(error), status);
}

void announceWholeCheck(StringRef subject) {
  printMessage(
      {}, Severity::Note,
      formatv("checking {0} on the whole launch, which --sample-only skips",
              subject)
          .str());
}

/// Lists a location's frames, from the innermost callee outwards.
static void collectFrames(mlir::Location location,
                          std::vector<SourcePosition> &frames) {
  if (frames.size() >= kMaxCallsShown)
    return;
  if (auto name = dyn_cast<mlir::NameLoc>(location))
    return collectFrames(name.getChildLoc(), frames);
  if (auto call = dyn_cast<mlir::CallSiteLoc>(location)) {
    collectFrames(call.getCallee(), frames);
    return collectFrames(call.getCaller(), frames);
  }
  SourcePosition position = getSourcePosition(location);
  if (!position.file.empty())
    frames.push_back(std::move(position));
}

void printDiagnostic(const mlir::Diagnostic &diagnostic) {
  std::vector<SourcePosition> frames;
  collectFrames(diagnostic.getLocation(), frames);
  frames.resize(std::max<size_t>(frames.size(), 1));
  printMessage(frames.front(), diagnostic.getSeverity(), diagnostic.str());
  for (const SourcePosition &caller : drop_begin(frames))
    printMessage(caller, Severity::Note, "called from here");
  for (const mlir::Diagnostic &note : diagnostic.getNotes())
    printMessage(getSourcePosition(note.getLocation()), note.getSeverity(),
                 note.str());
}

} // namespace tilewright
