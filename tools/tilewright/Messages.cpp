#include "tools/tilewright/Messages.h"

#include "core/support/Error.h"
#include "core/support/Files.h"

#include "mlir/IR/Diagnostics.h"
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

static raw_ostream &printSeverity(Severity severity) {
  switch (severity) {
  case Severity::Note:
    return WithColor::note();
  case Severity::Remark:
    return WithColor::remark();
  case Severity::Warning:
    return WithColor::warning();
  case Severity::Error:
    break;
  }
  return WithColor::error();
}

static void printMessage(const SourcePosition &position, Severity severity,
                         StringRef text) {
  errs() << (position.file.empty() ? "tilewright" : position.file);
  if (position.line != 0)
    errs() << ':' << position.line << ':' << position.column;
  errs() << ": ";
  printSeverity(severity) << text << '\n';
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

void printError(Error error) { printAs(Severity::Error, std::move(error)); }

void printWarning(Error warning) {
  printAs(Severity::Warning, std::move(warning));
}

ExitStatus fail(Error error, ExitStatus status) {
  printError(std::move(error));
  return status;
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
