// The address space of a launch. Every allocation lies in the middle of a
// window of its own, so even a wild address tells which one it was meant for.
#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tilewright::amdgpu::emulator {

/// Flat addresses with these upper 32 bits mean LDS and a lane's own scratch.
constexpr uint64_t kSharedAperture = uint64_t(1) << 48;
constexpr uint64_t kPrivateAperture = uint64_t(2) << 48;

class GlobalMemory {
public:
  /// The address of the allocation that is mapped `index`th. It lies just below
  /// a multiple of 2^32, which exposes address arithmetic that drops a carry.
  static constexpr uint64_t addressOf(unsigned index, uint64_t alignment = 1) {
    constexpr uint64_t kPageBytes = 4096;
    return ((kFirstWindow + index) << kWindowBits) +
           (uint64_t(1) << (kWindowBits - 1)) - std::max(alignment, kPageBytes);
  }

  /// As many as fit below 2^47.
  static constexpr unsigned kMostAllocations = 448;

  /// `name` is what messages call it. Returns the address.
  uint64_t map(std::string name, llvm::MutableArrayRef<uint8_t> bytes,
               bool writable, uint64_t alignment = 1);

  /// Null unless one allocation holds all the bytes and allows the access.
  uint8_t *find(uint64_t address, unsigned size, bool forWriting) {
    uint64_t index = (address >> kWindowBits) - kFirstWindow;
    if (index >= allocations.size())
      return nullptr;
    Allocation &allocation = allocations[index];
    uint64_t offset = address - allocation.address;
    if (offset >= allocation.bytes.size() ||
        size > allocation.bytes.size() - offset)
      return nullptr;
    if (forWriting && !allocation.changed && !beginWriting(allocation))
      return nullptr;
    return allocation.bytes.data() + offset;
  }

  /// Why `find` refused, worded to follow "a load of 4 bytes ".
  std::string explain(uint64_t address, unsigned size) const;

  /// The content of every allocation written so far; empty for the others.
  using Contents = std::vector<std::vector<uint8_t>>;
  Contents changes() const;
  /// Undoes all writes, then applies `changes`.
  void restore(const Contents &changes = {});

private:
  static constexpr unsigned kWindowBits = 38;
  static constexpr uint64_t kFirstWindow = 64;

  struct Allocation {
    std::string name;
    uint64_t address = 0;
    llvm::MutableArrayRef<uint8_t> bytes;
    bool writable = false;
    bool changed = false;
    std::vector<uint8_t> original;
  };

  static bool beginWriting(Allocation &allocation);

  std::vector<Allocation> allocations;
};

/// The allocations that every launch maps before its buffers.
constexpr uint64_t kImageAddress = GlobalMemory::addressOf(0);
constexpr uint64_t kArgumentsAddress = GlobalMemory::addressOf(1);
constexpr uint64_t kDispatchPacketAddress = GlobalMemory::addressOf(2);

} // namespace tilewright::amdgpu::emulator
