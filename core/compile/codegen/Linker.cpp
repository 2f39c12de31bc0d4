#include "core/compile/codegen/Linker.h"

#include "core/support/Error.h"
#include "core/support/Files.h"

#include "lld/Common/Driver.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace tilewright {
namespace {

/// Temporary files that go with this object, or when a signal ends the process.
class ScratchFiles {
public:
  ~ScratchFiles() {
    for (sys::fs::TempFile &file : files)
      consumeError(file.discard());
  }

  /// Returns the new file's path.
  Expected<std::string> create(StringRef content) {
    SmallString<128> model;
    sys::path::system_temp_directory(/*erasedOnReboot=*/true, model);
    sys::path::append(model, "tilewright-link-%%%%%%%%");
    Expected<sys::fs::TempFile> file = sys::fs::TempFile::create(model);
    if (!file)
      return makeError("cannot create a temporary file in {0}: {1}",
                       sys::path::parent_path(model),
                       toString(file.takeError()));
    std::string path = files.emplace_back(std::move(*file)).TmpName;
    if (Error error = writeFile(path, [&](raw_ostream &os) { os << content; }))
      return error;
    return path;
  }

private:
  std::vector<sys::fs::TempFile> files;
};

} // namespace

static Error runLld(ArrayRef<const char *> arguments) {
  // lld keeps its state in globals.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::string messages;
  raw_string_ostream os(messages);
  lld::Result result =
      lld::lldMain(arguments, os, os, {{lld::Gnu, &lld::elf::link}});
  if (result.retCode != 0)
    return makeError("linking failed: {0}", StringRef(messages).trim());
  return Error::success();
}

Expected<std::string> linkElf(ArrayRef<StringRef> objects,
                              ArrayRef<const char *> flags) {
  // lld reads and writes only files.
  ScratchFiles scratch;
  std::vector<std::string> inputs;
  for (StringRef object : objects)
    if (Error error = scratch.create(object).moveInto(inputs.emplace_back()))
      return error;
  std::string output;
  if (Error error = scratch.create("").moveInto(output))
    return error;

  SmallVector<const char *> arguments = {"ld.lld", "--threads=1", "-o",
                                         output.c_str()};
  append_range(arguments, flags);
  for (const std::string &input : inputs)
    arguments.push_back(input.c_str());
  if (Error error = runLld(arguments))
    return error;

  Expected<std::unique_ptr<MemoryBuffer>> linked = readFile(output, UINT64_MAX);
  if (!linked)
    return linked.takeError();
  return (*linked)->getBuffer().str();
}

} // namespace tilewright
