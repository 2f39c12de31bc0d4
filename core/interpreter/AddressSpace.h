#pragma once

#include "runtime/Launch.h"

#include "llvm/ADT/ArrayRef.h"

namespace tilewright::interpreter {

/// Gives each buffer an address in the middle of a huge region of its own, so
/// that even a wild pointer tells which argument it came from.
class AddressSpace {
public:
  explicit AddressSpace(llvm::ArrayRef<BufferRef> buffers) : buffers(buffers) {}

  static uint64_t getAddress(unsigned buffer) {
    return ((uint64_t{buffer} + 1) << kRegionBits) + kOffsetInRegion;
  }

  /// The buffer in whose region `address` lies, if there are so many.
  static uint64_t getRegion(uint64_t address) {
    return (address >> kRegionBits) - 1;
  }

  /// The `size` bytes at `address`, or null unless all are inside one buffer.
  uint8_t *find(uint64_t address, unsigned size) const {
    uint64_t buffer = getRegion(address);
    if (buffer >= buffers.size())
      return nullptr;
    std::span<uint8_t> bytes = buffers[buffer].bytes;
    uint64_t offset = address - getAddress(buffer);
    bool isInside = offset < bytes.size() && size <= bytes.size() - offset;
    return isInside ? &bytes[offset] : nullptr;
  }

  void noteChange() { ++changes; }
  /// While this stays the same, so does every buffer.
  uint64_t countChanges() const { return changes; }

  /// Says where `address` lies: "index 8 of 'out', which has 8 elements".
  std::string describe(uint64_t address) const;

private:
  static constexpr unsigned kRegionBits = 44;
  static constexpr uint64_t kOffsetInRegion = uint64_t{1} << (kRegionBits - 1);

  llvm::ArrayRef<BufferRef> buffers;
  uint64_t changes = 0;
};

} // namespace tilewright::interpreter
