#include "backends/amdgpu/Emulator/GlobalMemory.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilewright::amdgpu::emulator {

uint64_t GlobalMemory::map(std::string name,
                           llvm::MutableArrayRef<uint8_t> bytes, bool writable,
                           uint64_t alignment) {
  uint64_t address = addressOf(allocations.size(), alignment);
  allocations.push_back({std::move(name), address, bytes, writable});
  return address;
}

bool GlobalMemory::beginWriting(Allocation &allocation) {
  if (!allocation.writable)
    return false;
  allocation.original = allocation.bytes.vec();
  allocation.changed = true;
  return true;
}

std::string GlobalMemory::explain(uint64_t address, unsigned size) const {
  uint64_t index = (address >> kWindowBits) - kFirstWindow;
  if (index >= allocations.size())
    return llvm::formatv("at address {0:x} is outside every buffer", address);
  const Allocation &allocation = allocations[index];
  auto offset = static_cast<int64_t>(address - allocation.address);
  if (offset >= 0 && uint64_t(offset) + size <= allocation.bytes.size())
    return "is to " + allocation.name + ", which is read-only";
  return llvm::formatv(
      "at byte offset {0} is out of bounds of {1}, which has {2} bytes", offset,
      allocation.name, allocation.bytes.size());
}

GlobalMemory::Contents GlobalMemory::changes() const {
  Contents contents(allocations.size());
  for (auto [content, allocation] : llvm::zip(contents, allocations))
    if (allocation.changed &&
        !llvm::equal(allocation.bytes, allocation.original))
      content = allocation.bytes.vec();
  return contents;
}

void GlobalMemory::restore(const Contents &changes) {
  for (Allocation &allocation : allocations)
    llvm::copy(allocation.original, allocation.bytes.begin());
  for (auto [content, allocation] : llvm::zip(changes, allocations))
    llvm::copy(content, allocation.bytes.begin());
}

} // namespace tilewright::amdgpu::emulator
