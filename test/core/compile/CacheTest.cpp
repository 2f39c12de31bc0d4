#include "core/compile/Cache.h"
#include "core/support/Files.h"

#include "llvm/Support/FileSystem.h"

#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <sys/resource.h>

using namespace tilewright;
namespace fs = std::filesystem;

namespace {

class CacheTest : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> path;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("cache-test", path));
    folder = path.str();
  }
  void TearDown() override { fs::remove_all(folder); }

  Cache open(uint64_t maxBytes = Cache::kDefaultMaxBytes) const {
    return llvm::cantFail(Cache::open(folder, maxBytes));
  }
  std::string getEntryPath(const CacheKey &key) const {
    return folder + "/llvmcache-" + key.str();
  }

  std::string folder;
};

} // namespace

TEST_F(CacheTest, FindsOnlyWhatWasStored) {
  std::string content("two\nlines\0", 10);
  open().store(CacheKey("a"), content);
  EXPECT_EQ(open().load(CacheKey("a")), content);
  EXPECT_EQ(open().load(CacheKey("b")), std::nullopt);
}

TEST_F(CacheTest, KeyPartsDoNotRunTogether) {
  EXPECT_NE(CacheKey("").add("ab").add("c").str(),
            CacheKey("").add("a").add("bc").str());
}

TEST_F(CacheTest, TruncatedOrMisplacedEntryIsAMiss) {
  CacheKey key("a");
  CacheKey other("b");
  open().store(key, "content");
  fs::copy_file(getEntryPath(key), getEntryPath(other));
  fs::resize_file(getEntryPath(key), fs::file_size(getEntryPath(key)) - 1);
  EXPECT_EQ(open().load(key), std::nullopt);
  EXPECT_EQ(open().load(other), std::nullopt);
}

TEST_F(CacheTest, SizeIsBoundedAndTheLeastRecentlyUsedGo) {
  Cache cache = open(/*maxBytes=*/5000);
  for (uint64_t number = 0; number < 20; ++number) {
    CacheKey key = CacheKey("").add(number);
    cache.store(key, std::string(1000, 'x'));
    fs::last_write_time(getEntryPath(key), fs::file_time_type::clock::now() -
                                               std::chrono::hours(20 - number));
    EXPECT_TRUE(cache.load(CacheKey("").add(uint64_t{0})));
  }

  uint64_t bytes = 0;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder))
    bytes += entry.file_size();
  EXPECT_GT(bytes, 3000U);
  EXPECT_LE(bytes, 5000U);
  EXPECT_TRUE(cache.load(CacheKey("").add(19)));
}

TEST_F(CacheTest, OnlyItsOwnFilesAreDeleted) {
  std::vector<std::string> foreign = {folder + "/Thin-film.csv",
                                      folder + "/llvmcache-notes",
                                      getEntryPath(CacheKey("a namesake"))};
  for (const std::string &path : foreign)
    llvm::cantFail(writeFile(
        path, [](llvm::raw_ostream &os) { os << std::string(9000, 'm'); }));
  Cache cache = open(/*maxBytes=*/2000);
  cache.store(CacheKey("a"), std::string(1000, 'x'));
  std::string entry = getEntryPath(CacheKey("a"));
  fs::copy_file(entry, foreign.emplace_back(entry + ".backup"));
  fs::copy_file(entry, entry + ".1f.tmp");
  ASSERT_TRUE(fs::exists(entry));

  cache.store(CacheKey("b"), std::string(3000, 'x'));
  for (const std::string &path : foreign)
    EXPECT_TRUE(fs::exists(path)) << path;
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}),
            std::ssize(foreign));
}

/// The file size limit stops the write half way, and nothing gets to clean up.
static void storeAndGetKilled(const Cache &cache, const CacheKey &key) {
  // Registers LLVM's signal handlers, so that ours replaces them for good.
  cache.store(CacheKey("warm-up"), "");
  rlimit limit{1 << 19, 1 << 19};
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
  cache.store(key, std::string(1 << 20, 'n'));
}

TEST_F(CacheTest, WriterKilledMidwayLeavesAGoodCache) {
  CacheKey key("a");
  Cache cache = open();
  cache.store(key, "old");
  EXPECT_EXIT(storeAndGetKilled(cache, key), testing::KilledBySignal(SIGKILL),
              "");
  EXPECT_EQ(cache.load(key), "old");
  cache.store(key, "new");
  EXPECT_EQ(cache.load(key), "new");
}
