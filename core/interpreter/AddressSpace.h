#pragma once

#include "runtime/AddressIndex.h"

#include "llvm/ADT/ArrayRef.h"

namespace tilewright::interpreter {

/// Gives each buffer an address in the middle of a huge region of its own, so
/// that even a wild pointer tells which argument it came from. Buffers that
/// have an address keep that one.
class AddressSpace {
public:
  explicit AddressSpace(llvm::ArrayRef<BufferRef> buffers)
      : buffers(buffers), placed({buffers.data(), buffers.size()}) {}

  /// Where a buffer lies that has no address of its own.
  static uint64_t getAddress(unsigned buffer) {
    return ((uint64_t{buffer} + 1) << kRegionBits) + kOffsetInRegion;
  }

  /// The buffer in whose region `address` lies, if there are so many.
  static uint64_t getRegion(uint64_t address) {
    return (address >> kRegionBits) - 1;
  }

  /// Where the kernel sees the buffer.
  uint64_t getStart(unsigned buffer) const {
    return buffers[buffer].address.value_or(getAddress(buffer));
  }

  struct Place {
    const BufferRef &buffer;
    uint64_t offset;
  };

  /// Nothing unless all `size` bytes at `address` are inside one buffer.
  std::optional<Place> find(uint64_t address, unsigned size) const {
    uint64_t index = placed.isEmpty()
                         ? getRegion(address)
                         : placed.find(address).value_or(buffers.size());
    if (index >= buffers.size())
      return std::nullopt;
    uint64_t bytes = buffers[index].bytes.size();
    uint64_t offset = address - getStart(index);
    if (offset >= bytes || size > bytes - offset)
      return std::nullopt;
    return Place{buffers[index], offset};
  }

  void write(Place place, const void *data, unsigned size);
  /// While this stays the same, so does every buffer.
  uint64_t countChanges() const { return changes; }

  /// Says where `address` lies: "index 8 of 'out', which has 8 elements".
  std::string describe(uint64_t address) const;

private:
  static constexpr unsigned kRegionBits = 44;
  static constexpr uint64_t kOffsetInRegion = uint64_t{1} << (kRegionBits - 1);

  llvm::ArrayRef<BufferRef> buffers;
  AddressIndex placed;
  uint64_t changes = 0;
};

} // namespace tilewright::interpreter
