// The local data share of one workgroup, with a race detector.
//
// Barriers cut a program's life into intervals. For each byte we keep the waves
// that have read and written it in the current interval. Accesses by two waves
// in one interval are unordered, whichever the emulator happened to run first.
#pragma once

#include "backends/amdgpu/Emulator/Hazards.h"
#include "backends/amdgpu/Emulator/Scoreboard.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace tilewright::amdgpu::emulator {

class Lds {
public:
  Lds(unsigned size, uint64_t program, HazardLog &hazards);

  void read(Wave &wave, uint32_t address, llvm::MutableArrayRef<uint8_t> data);
  /// The write counts as unfinished until the wave has waited for `ticket`.
  void write(Wave &wave, uint32_t address, llvm::ArrayRef<uint8_t> data,
             Ticket ticket);
  /// An atomic read, `update` and write. Atomics do not race with each other.
  void modify(Wave &wave, uint32_t address, unsigned size, Ticket ticket,
              llvm::function_ref<void(uint8_t *)> update);

  llvm::ArrayRef<uint8_t> getBytes() const { return bytes; }

  /// Call after each wait of the wave.
  void finishWrites(const Wave &wave);
  /// Call when all waves have reached a barrier.
  void beginInterval();

private:
  /// One bit per wave.
  using WaveSet = uint32_t;

  enum class Content : uint8_t {
    Unwritten,
    Valid,
    /// Valid, and changed only by atomics in this interval.
    Atomic,
    /// Two waves wrote different values.
    Contested,
    /// The write may not have landed, even for the wave that issued it.
    InFlight,
  };

  struct UnfinishedWrite {
    Ticket ticket;
    uint32_t address;
    uint32_t size;
  };

  bool checkWritable(Wave &wave, uint32_t address, unsigned size) const;
  bool isPlainRead(WaveSet self, uint32_t address, unsigned size) const;
  uint8_t readByte(Wave &wave, uint32_t address, bool atomically);
  void writeByte(Wave &wave, uint32_t address, uint8_t value);
  void noteAccess(uint32_t address, unsigned size);

  uint64_t program;
  HazardLog &hazards;
  uint64_t interval = 0;
  const LateWrites *lateWrites;

  std::vector<uint8_t> bytes;
  std::vector<Content> contents;
  std::vector<WaveSet> readers;
  std::vector<WaveSet> writers;
  /// For messages: the last instruction to write each 4-byte word.
  std::vector<const Instruction *> lastWrites;
  /// The addresses accessed in this interval lie in [lowest, highest).
  uint32_t lowest = UINT32_MAX;
  uint32_t highest = 0;
  /// By wave.
  std::array<std::vector<UnfinishedWrite>, 32> unfinished;
};

} // namespace tilewright::amdgpu::emulator
