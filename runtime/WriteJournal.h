#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace tilewright {

/// Remembers what a kernel overwrites in one buffer, so that a launch in place
/// can be undone. It never touches a byte that the kernel did not write, since
/// another thread may be using that.
class WriteJournal {
public:
  static constexpr size_t kBlockBytes = 4096;

  /// Some of the bytes of one stretch of the buffer. The others are zero.
  struct Block {
    std::bitset<kBlockBytes> has;
    std::array<uint8_t, kBlockBytes> bytes = {};

    bool operator==(const Block &) const = default;
  };
  /// By the number of the stretch.
  using Changes = std::map<size_t, Block>;

  explicit WriteJournal(std::span<uint8_t> buffer) : buffer(buffer) {}

  /// Call this before each write.
  void note(size_t offset, size_t size);

  /// The bytes that now differ from what they were before their first write.
  Changes getChanges() const;

  /// Undoes every write, and then makes `changes`, which this journal gave.
  void restore(const Changes &changes = {}) const;

private:
  void write(size_t number, const Block &block) const;

  std::span<uint8_t> buffer;
  /// Null for a stretch that has not been written.
  std::vector<std::unique_ptr<Block>> originals;
};

} // namespace tilewright
