#include "runtime/WriteJournal.h"

namespace tilewright {

void WriteJournal::note(size_t offset, size_t size) {
  if (originals.empty())
    originals.resize((buffer.size() / kBlockBytes) + 1);
  for (size_t at = offset; at < offset + size; ++at) {
    std::unique_ptr<Block> &original = originals[at / kBlockBytes];
    if (!original)
      original = std::make_unique<Block>();
    if (size_t place = at % kBlockBytes; !original->has[place]) {
      original->has[place] = true;
      original->bytes[place] = buffer[at];
    }
  }
}

WriteJournal::Changes WriteJournal::getChanges() const {
  Changes changes;
  for (size_t number = 0; number < originals.size(); ++number) {
    const Block *original = originals[number].get();
    if (!original)
      continue;
    std::span<const uint8_t> now = buffer.subspan(number * kBlockBytes);
    Block changed;
    for (size_t place = 0; place < kBlockBytes; ++place) {
      if (original->has[place] && now[place] != original->bytes[place]) {
        changed.has[place] = true;
        changed.bytes[place] = now[place];
      }
    }
    if (changed.has.any())
      changes.emplace(number, changed);
  }
  return changes;
}

void WriteJournal::write(size_t number, const Block &block) const {
  for (size_t place = 0; place < kBlockBytes; ++place)
    if (block.has[place])
      buffer[(number * kBlockBytes) + place] = block.bytes[place];
}

void WriteJournal::restore(const Changes &changes) const {
  for (size_t number = 0; number < originals.size(); ++number)
    if (originals[number])
      write(number, *originals[number]);
  for (const auto &[number, block] : changes)
    write(number, block);
}

} // namespace tilewright
