// The address space of a launch. Every allocation lies in the middle of a
// window of its own, so even a wild address tells which one it was meant for.
// The exception is a buffer that must keep an address of the host's.
#pragma once

#include "runtime/AddressIndex.h"
#include "runtime/WriteJournal.h"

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

  /// Maps `bytes` in the next window. `name` is what messages call them.
  void map(std::string name, std::span<uint8_t> bytes, bool writable);
  /// Maps all of a launch's buffers, and returns their addresses.
  std::vector<uint64_t> map(std::span<const BufferRef> buffers);

  /// Null unless one allocation holds all the bytes and allows the access.
  uint8_t *find(uint64_t address, unsigned size, bool forWriting) {
    Allocation *allocation = findAllocation(address);
    if (!allocation)
      return nullptr;
    uint64_t offset = address - allocation->address;
    if (offset >= allocation->bytes.size() ||
        size > allocation->bytes.size() - offset)
      return nullptr;
    if (forWriting) {
      if (allocation->isReadOnly)
        return nullptr;
      allocation->journal().note(offset, size);
    }
    return allocation->bytes.data() + offset;
  }

  /// Why `find` refused, worded to follow "a load of 4 bytes ".
  std::string explain(uint64_t address, unsigned size) const;

  /// What has changed in each allocation.
  using Contents = std::vector<WriteJournal::Changes>;
  Contents changes();
  /// Undoes all writes, then applies `changes`.
  void restore(Contents changes = {});

private:
  static constexpr unsigned kWindowBits = 38;
  static constexpr uint64_t kFirstWindow = 64;

  struct Allocation {
    Allocation(std::string name, uint64_t address, const BufferRef &buffer);

    WriteJournal &journal() {
      return callersJournal ? *callersJournal : ownJournal;
    }

    std::string name;
    uint64_t address;
    std::span<uint8_t> bytes;
    bool isReadOnly;
    WriteJournal *callersJournal;
    WriteJournal ownJournal;
  };

  static uint64_t getWindow(uint64_t address) {
    return (address >> kWindowBits) - kFirstWindow;
  }

  Allocation *findAllocation(uint64_t address) {
    if (getWindow(address) < windows.size())
      return &windows[getWindow(address)];
    std::optional<size_t> index = placedIndex.find(address);
    return index ? &placed[*index] : nullptr;
  }

  std::vector<Allocation> windows;
  /// Linux gives a process addresses far above the few windows beside these.
  std::vector<Allocation> placed;
  AddressIndex placedIndex;
};

/// The allocations that every launch maps before its buffers.
constexpr uint64_t kImageAddress = GlobalMemory::addressOf(0);
constexpr uint64_t kArgumentsAddress = GlobalMemory::addressOf(1);
constexpr uint64_t kDispatchPacketAddress = GlobalMemory::addressOf(2);

} // namespace tilewright::amdgpu::emulator
