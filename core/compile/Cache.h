// A content-addressed store of files that any number of processes may share.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace tilewright {

/// A hash of everything that decides an entry. It starts from the format's
/// version and from this very build of the compiler.
class CacheKey {
public:
  /// `kind` keeps apart entries that mean different things.
  explicit CacheKey(llvm::StringRef kind);

  CacheKey &add(llvm::StringRef part);
  CacheKey &add(uint64_t number) { return add(std::to_string(number)); }

  /// In hexadecimal.
  std::string str() const;

private:
  llvm::BLAKE3 hasher;
};

class Cache {
public:
  static constexpr uint64_t kDefaultMaxBytes = uint64_t{1} << 30;

  /// Creates the folder if need be.
  static llvm::Expected<Cache> open(llvm::StringRef folder,
                                    uint64_t maxBytes = kDefaultMaxBytes);

  /// A damaged entry is a miss.
  std::optional<std::string> load(const CacheKey &key) const;

  /// Readers see the whole entry or none. Then the least recently used entries
  /// go until the rest fit. A failure only means a later miss.
  void store(const CacheKey &key, llvm::StringRef content) const;

private:
  Cache(llvm::StringRef folder, uint64_t maxBytes)
      : folder(folder), maxBytes(maxBytes) {}

  std::string getPath(const CacheKey &key) const;

  std::string folder;
  uint64_t maxBytes;
};

} // namespace tilewright
