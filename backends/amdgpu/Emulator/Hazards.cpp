#include "backends/amdgpu/Emulator/Hazards.h"

namespace tilewright::amdgpu::emulator {

/// Bounds the memory that a thoroughly racy kernel costs.
static constexpr size_t kMostLateBytes = 4 << 20;

bool HazardLog::note(const Suspect &suspect) {
  // A suspect that only shows up once values are replaced is their doing.
  std::pair key(suspect.at, static_cast<unsigned>(suspect.kind));
  if (current().suspects == 0) {
    if (indices.try_emplace(key, found.size()).second)
      found.push_back(suspect);
    return false;
  }
  auto entry = indices.find(key);
  return entry != indices.end() && entry->second < current().suspects;
}

void HazardLog::noteLateWrite(uint64_t program, uint64_t interval,
                              uint32_t address, LateWrites::Write write) {
  if (!isExperimenting() && lateBytes < kMostLateBytes &&
      late[{program, interval}].byAddress.try_emplace(address, write).second)
    ++lateBytes;
}

const LateWrites *HazardLog::lateWrites(uint64_t program,
                                        uint64_t interval) const {
  if (!isExperimenting())
    return nullptr;
  auto entry = late.find({program, interval});
  return entry == late.end() ? nullptr : &entry->second;
}

} // namespace tilewright::amdgpu::emulator
