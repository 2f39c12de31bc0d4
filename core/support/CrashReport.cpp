#include "core/support/CrashReport.h"

#include "core/support/InputFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <unistd.h>

using namespace llvm;

namespace tilewright {

/// A larger input is not worth filling the temporary folder with.
constexpr uint64_t kMaxCopiedBytes = uint64_t{64} << 20;
/// A crash may have left a lock held that the report needs.
constexpr unsigned kSecondsToReport = 20;

static ArrayRef<const char *> reportedCommand;
static pid_t reportingProcess;

static std::string quoteForShell(StringRef word) {
  return "'" + join(split(word, '\''), "'\\''") + "'";
}

/// The copies keep their whole paths below `root`, so relative paths in launch
/// files and imports still lead to them.
static std::string getPathOfCopy(StringRef root, StringRef path) {
  SmallString<256> absolute = path;
  std::ignore = sys::fs::make_absolute(absolute);
  sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return (root + absolute).str();
}

static void copyInputs(StringRef root) {
  for (const std::string &input : getInputFiles()) {
    uint64_t size = 0;
    if (sys::fs::file_size(input, size) || size > kMaxCopiedBytes)
      continue;
    std::string copy = getPathOfCopy(root, input);
    if (!sys::fs::create_directories(sys::path::parent_path(copy)))
      std::ignore = sys::fs::copy_file(input, copy);
  }
}

static bool writeScript(StringRef folder) {
  std::error_code error;
  raw_fd_ostream os((folder + "/reproduce.sh").str(), error);
  if (error)
    return false;
  os << "root=$(cd \"$(dirname \"$0\")\" && pwd)/files\n"
     << "cd \"$root\"" << quoteForShell(getPathOfCopy("", ".")) << " || exit\n"
     << "exec \"${TILEWRIGHT:-tilewright}\"";
  for (StringRef word : drop_begin(reportedCommand)) {
    bool isCopied =
        sys::path::is_absolute(word) && is_contained(getInputFiles(), word);
    os << (isCopied ? " \"$root\"" : " ") << quoteForShell(word);
  }
  os << '\n';
  os.close();
  error = os.error();
  os.clear_error();
  return !error;
}

/// Not safe in a signal handler, but the process is lost anyway.
static void writeReproducer(void *) {
  // A forked kernel's crash is the kernel's, and its parent reports it.
  if (getpid() != reportingProcess)
    return;
  alarm(kSecondsToReport);
  SmallString<128> folder;
  if (sys::fs::createUniqueDirectory("tilewright-crash", folder))
    return;
  std::string root = (folder + "/files").str();
  if (sys::fs::create_directories(getPathOfCopy(root, ".")))
    return;
  copyInputs(root);
  if (writeScript(folder))
    errs() << "tilewright: internal error; a reproducer is in " << folder
           << "\n  run it with: sh "
           << quoteForShell((folder + "/reproduce.sh").str()) << '\n';
}

[[noreturn]] static void reportNoMemory(void *, const char *, bool) {
  errs() << "tilewright: error: out of memory; the kernel or the launch's "
            "buffers need more than this process may have\n";
  // Removes the unfinished outputs.
  sys::RunInterruptHandlers();
  _exit(1);
}

void installCrashReporter(ArrayRef<const char *> command) {
  reportedCommand = command;
  reportingProcess = getpid();
  setBugReportMsg("This is a fault in Tilewright. Please report it with the "
                  "reproducer that is named below.\n");
  sys::AddSignalHandler(writeReproducer, nullptr);
  install_bad_alloc_error_handler(reportNoMemory);
  // The write that went too far fails instead, and is reported as any other.
  std::signal(SIGXFSZ, SIG_IGN);
}

} // namespace tilewright
