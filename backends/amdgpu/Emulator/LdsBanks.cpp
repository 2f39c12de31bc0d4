#include "backends/amdgpu/Emulator/LdsBanks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"

namespace tilewright::amdgpu::emulator {

static constexpr unsigned kMostBanks = 64;

static llvm::SmallVector<LaneMask, 8> laneGroups(const Hardware &hardware,
                                                 unsigned banks, unsigned words,
                                                 bool isRead) {
  llvm::SmallVector<LaneMask, 8> groups;
  if (hardware.has(Feature::ScatteredLdsReads) && isRead && words == 4) {
    if (banks == kMostBanks)
      groups = {0x0ff0f00f, 0xf00f0ff0};
    else
      groups = {0x00f0000f, 0x000f00f0, 0xf0000f00, 0x0f00f000};
    for (size_t i = 0, half = groups.size(); i < half; ++i)
      groups.push_back(groups[i] << 32);
    return groups;
  }
  unsigned size = banks / words;
  for (unsigned first = 0; first < kMostLanes; first += size)
    groups.push_back(llvm::maskTrailingOnes<LaneMask>(size) << first);
  return groups;
}

/// `words` is a power of two. An access counts as if it were aligned to it.
static unsigned cyclesOfGroup(const PerLane<uint32_t> &addresses,
                              LaneMask lanes, unsigned banks, unsigned words) {
  std::array<uint8_t, kMostBanks> depths = {};
  std::array<PerLane<uint32_t>, kMostBanks> requested;
  unsigned shift = llvm::Log2_32(words * 4);
  unsigned lastBank = (banks / words) - 1;
  unsigned cycles = 0;
  forEachLane(lanes, [&](unsigned lane) {
    uint32_t unit = addresses[lane] >> shift;
    unsigned bank = unit & lastBank;
    if (llvm::is_contained(llvm::ArrayRef(requested[bank].data(), depths[bank]),
                           unit))
      return;
    requested[bank][depths[bank]++] = unit;
    cycles = std::max<unsigned>(cycles, depths[bank]);
  });
  return cycles;
}

LdsCycles countLdsCycles(const Hardware &hardware,
                         const PerLane<uint32_t> &addresses, LaneMask lanes,
                         unsigned size, bool isRead) {
  unsigned words = llvm::PowerOf2Ceil(llvm::divideCeil(size, 4));
  bool wide = hardware.has(Feature::WideLdsReads) && isRead && words > 1;
  unsigned banks = wide ? kMostBanks : 32;
  LdsCycles cycles;
  for (LaneMask group : laneGroups(hardware, banks, words, isRead)) {
    if ((group & lanes) == 0)
      continue;
    unsigned needed = cyclesOfGroup(addresses, group & lanes, banks, words);
    cycles.total += needed;
    cycles.conflicts += needed - 1;
  }
  return cycles;
}

} // namespace tilewright::amdgpu::emulator
