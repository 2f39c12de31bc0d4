#include "backends/amdgpu/Emulator/GlobalMemory.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilewright::amdgpu::emulator {

GlobalMemory::Allocation::Allocation(std::string name, uint64_t address,
                                     const BufferRef &buffer)
    : name(std::move(name)), address(address), bytes(buffer.bytes),
      isReadOnly(buffer.isReadOnly), callersJournal(buffer.journal),
      ownJournal(buffer.bytes) {}

void GlobalMemory::map(std::string name, std::span<uint8_t> bytes,
                       bool writable) {
  windows.emplace_back(std::move(name), addressOf(windows.size()),
                       BufferRef{.bytes = bytes, .isReadOnly = !writable});
}

std::vector<uint64_t> GlobalMemory::map(std::span<const BufferRef> buffers) {
  std::vector<BufferRef> withAddresses;
  std::vector<uint64_t> addresses;
  for (const BufferRef &buffer : buffers) {
    addresses.push_back(
        buffer.address.value_or(addressOf(windows.size(), buffer.alignment)));
    (buffer.address ? placed : windows)
        .emplace_back("'" + buffer.name + "'", addresses.back(), buffer);
    if (buffer.address)
      withAddresses.push_back(buffer);
  }
  placedIndex = AddressIndex(withAddresses);
  return addresses;
}

std::string GlobalMemory::explain(uint64_t address, unsigned size) const {
  const Allocation *allocation = nullptr;
  if (getWindow(address) < windows.size())
    allocation = &windows[getWindow(address)];
  else if (std::optional<size_t> nearest = placedIndex.findNearest(address))
    allocation = &placed[*nearest];
  else
    return llvm::formatv("at address {0:x} is {1}", address,
                         placed.empty()
                             ? "outside every buffer"
                             : "out of bounds of every live allocation");

  auto offset = static_cast<int64_t>(address - allocation->address);
  if (offset >= 0 && uint64_t(offset) + size <= allocation->bytes.size())
    return "is to " + allocation->name + ", which is read-only";
  return llvm::formatv(
      "at byte offset {0} is out of bounds of {1}, which has {2} bytes", offset,
      allocation->name, allocation->bytes.size());
}

GlobalMemory::Contents GlobalMemory::changes() {
  Contents contents;
  for (Allocation &allocation : llvm::concat<Allocation>(windows, placed))
    contents.push_back(allocation.journal().getChanges());
  return contents;
}

void GlobalMemory::restore(Contents changes) {
  changes.resize(windows.size() + placed.size());
  auto next = changes.begin();
  for (Allocation &allocation : llvm::concat<Allocation>(windows, placed))
    allocation.journal().restore(*next++);
}

} // namespace tilewright::amdgpu::emulator
