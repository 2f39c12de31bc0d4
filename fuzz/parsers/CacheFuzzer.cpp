#include "core/compile/Cache.h"
#include "core/evaluate/tune/Outcome.h"
#include "core/support/Files.h"
#include "fuzz/parsers/Harness.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace tilewright;

namespace {
/// A cache with one entry, whose file the fuzzer overwrites.
struct ScratchCache {
  ScratchCache() {
    if (sys::fs::createUniqueDirectory("tilewright-fuzz", folder))
      std::abort();
    cache = cantFail(Cache::open(folder));
  }
  ~ScratchCache() { std::ignore = sys::fs::remove_directories(folder); }

  std::optional<std::string> loadFrom(StringRef file) const {
    cantFail(writeFile((folder + "/llvmcache-" + key.str()).str(),
                       [&](raw_ostream &os) { os << file; }));
    return cache->load(key);
  }

  SmallString<128> folder;
  std::optional<Cache> cache;
  CacheKey key{"fuzz"};
};
} // namespace

/// A fuzzer rarely finds a checksum, so the input is tried as a whole file,
/// which must be a miss unless it is sound, and as the content of a sound one.
void tilewright::fuzzParser(StringRef input) {
  static const ScratchCache scratch;
  auto wrap = [](StringRef content) {
    return "tilewright cache entry " + scratch.key.str() + "\n" +
           CacheKey(scratch.key).add(content).str() + "\n" + content.str();
  };
  std::optional<std::string> content = scratch.loadFrom(input);
  if ((content && wrap(*content) != input) ||
      scratch.loadFrom(wrap(input)) != input)
    std::abort();
  std::optional<Outcome> outcome = Outcome::deserialize(input);
  if (outcome && !Outcome::deserialize(outcome->serialize()))
    std::abort();
}
