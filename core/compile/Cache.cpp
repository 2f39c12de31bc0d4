// An entry is a line that names its key, a line with a checksum, and then its
// content.

#include "core/compile/Cache.h"

#include "core/Version.h"
#include "core/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

using namespace llvm;

namespace tilewright {
namespace {

struct EntryFile {
  std::string path;
  uint64_t bytes;
  sys::TimePoint<> lastUse;
};

} // namespace

constexpr uint64_t kCacheFormatVersion = 2;
constexpr const char *kEntryPrefix = "llvmcache-";

/// Builds between two releases share a version number, so this also describes
/// the file that holds the running compiler.
static std::string describeBuild() {
  sys::fs::file_status status;
  Dl_info info;
  bool isInLibrary = dladdr(&kVersion, &info) != 0 &&
                     StringRef(info.dli_fname).contains(".so");
  std::string path =
      isInLibrary ? info.dli_fname : sys::fs::getMainExecutable("", nullptr);
  std::string build = std::string(kVersion) + " " LLVM_VERSION_STRING;
  if (!sys::fs::status(path, status))
    build +=
        " " + utostr(status.getSize()) + " " +
        itostr(status.getLastModificationTime().time_since_epoch().count());
  return build;
}

CacheKey::CacheKey(StringRef kind) {
  static const std::string build = describeBuild();
  add(kCacheFormatVersion).add(build).add(kind);
}

CacheKey &CacheKey::add(StringRef part) {
  // The length keeps ("ab", "c") apart from ("a", "bc").
  hasher.update(utostr(part.size()) + ":");
  hasher.update(part);
  return *this;
}

std::string CacheKey::str() const {
  return toHex(BLAKE3(hasher).final(), /*LowerCase=*/true);
}

/// The checksum covers the key too, so an entry under the wrong name is as much
/// a miss as a damaged one.
static std::string getChecksum(CacheKey key, StringRef content) {
  return key.add(content).str();
}

/// What the file of an entry starts with.
static std::string getSignature(StringRef key) {
  return ("tilewright cache entry " + key + "\n").str();
}

/// The key in the name of an entry, or of the temporary file that a killed
/// writer left. Empty for any other name.
static StringRef getKeyInName(StringRef path) {
  static const Regex pattern(
      (Twine("^") + kEntryPrefix + R"(([0-9a-f]{64})(\.[0-9a-f]+\.tmp)?$)")
          .str());
  SmallVector<StringRef> groups;
  return pattern.match(sys::path::filename(path), &groups) ? groups[1] : "";
}

static bool startsWithSignature(StringRef path) {
  std::string signature = getSignature(getKeyInName(path));
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return file && (*file)->getBuffer().starts_with(signature);
}

/// The regular files in `folder` that are named like entries.
static std::vector<EntryFile> listEntryFiles(StringRef folder) {
  std::vector<EntryFile> files;
  std::error_code error;
  for (sys::fs::directory_iterator at(folder, error), end; at != end && !error;
       at.increment(error)) {
    sys::fs::file_status status;
    if (!getKeyInName(at->path()).empty() &&
        !sys::fs::status(at->path(), status, /*follow=*/false) &&
        sys::fs::is_regular_file(status))
      files.push_back(
          {at->path(), status.getSize(), status.getLastModificationTime()});
  }
  return files;
}

/// Deletes the least recently used entries until the rest fit.
static void pruneEntries(StringRef folder, uint64_t maxBytes) {
  std::vector<EntryFile> files = listEntryFiles(folder);
  auto countBytes = [&] {
    return sum_of(map_range(files, std::mem_fn(&EntryFile::bytes)),
                  uint64_t{0});
  };
  if (countBytes() <= maxBytes)
    return;

  // The folder may be the user's own, so a name alone proves nothing.
  std::erase_if(files, [](const EntryFile &file) {
    return !startsWithSignature(file.path);
  });
  std::ranges::sort(files, {}, &EntryFile::lastUse);
  uint64_t bytes = countBytes();
  for (auto file = files.begin(); bytes > maxBytes; ++file) {
    std::ignore = sys::fs::remove(file->path);
    bytes -= file->bytes;
  }
}

Expected<Cache> Cache::open(StringRef folder, uint64_t maxBytes) {
  if (Error error = createDirectory(folder))
    return error;
  return Cache(folder, maxBytes);
}

std::string Cache::getPath(const CacheKey &key) const {
  return folder + "/" + kEntryPrefix + key.str();
}

std::optional<std::string> Cache::load(const CacheKey &key) const {
  std::string path = getPath(key);
  // Not `readFile`: an entry is no input of the command, and may be replaced.
  ErrorOr<std::unique_ptr<MemoryBuffer>> entry = MemoryBuffer::getFile(path);
  StringRef text = entry ? (*entry)->getBuffer() : "";
  if (!text.consume_front(getSignature(key.str())))
    return std::nullopt;
  auto [checksum, content] = text.split('\n');
  if (checksum == text || checksum != getChecksum(key, content))
    return std::nullopt;
  // Marks it as recently used.
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return content.str();
}

void Cache::store(const CacheKey &key, StringRef content) const {
  consumeError(writeFile(getPath(key), [&](raw_ostream &os) {
    os << getSignature(key.str()) << getChecksum(key, content) << '\n'
       << content;
  }));
  pruneEntries(folder, maxBytes);
}

} // namespace tilewright
