#include "backends/amdgpu/Emulator/Lds.h"

#include "backends/amdgpu/Emulator/Wave.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilewright::amdgpu::emulator {

/// What unwritten LDS holds: large and negative in every float format.
static constexpr uint8_t kUnwrittenByte = 0xfb;

Lds::Lds(unsigned size, uint64_t program, HazardLog &hazards)
    : program(program), hazards(hazards),
      lateWrites(hazards.lateWrites(program, 0)), bytes(size, kUnwrittenByte),
      contents(size, Content::Unwritten), readers(size), writers(size),
      lastWrites(llvm::divideCeil(size, 4)) {}

void Lds::noteAccess(uint32_t address, unsigned size) {
  lowest = std::min(lowest, address);
  highest = std::max(highest, address + size);
}

bool Lds::isPlainRead(WaveSet self, uint32_t address, unsigned size) const {
  if (lateWrites || uint64_t(address) + size > bytes.size())
    return false;
  bool plain = true;
  for (size_t i = address; i < size_t(address) + size; ++i)
    plain &= contents[i] == Content::Valid && (writers[i] & ~self) == 0;
  return plain;
}

uint8_t Lds::readByte(Wave &wave, uint32_t address, bool atomically) {
  if (address >= bytes.size())
    return wave.suspect(HazardKind::LdsOutOfBounds, nullptr, address)
               ? hazards.replace(0)
               : 0;

  WaveSet self = WaveSet(1) << wave.index;
  Content content = contents[address];
  const Instruction *other = lastWrites[address / 4];
  // Waves that wrote the same value can each rely on their own write.
  bool foreign = content == Content::Atomic
                     ? !atomically && (writers[address] & ~self) != 0
                     : writers[address] != 0 && (writers[address] & self) == 0;
  std::optional<HazardKind> kind;
  if (content == Content::Contested)
    kind = HazardKind::WriteAfterWrite;
  else if (content == Content::InFlight)
    kind = HazardKind::UnfinishedLdsWrite;
  else if (foreign)
    kind = HazardKind::ReadAfterWrite;
  else if (content == Content::Unwritten)
    kind = HazardKind::UnwrittenLds;

  if (lateWrites && !atomically) {
    auto late = lateWrites->byAddress.find(address);
    if (late != lateWrites->byAddress.end() && !foreign &&
        late->second.wave != wave.index) {
      // An unwritten byte that is about to be written lacks a barrier, too.
      if (wave.suspect(HazardKind::WriteAfterRead, late->second.by, address))
        return hazards.replace(bytes[address]);
      kind.reset();
    }
  }
  if (!atomically)
    readers[address] |= self;
  noteAccess(address, 1);
  bool spoiled = kind && wave.suspect(*kind, other, address);
  return spoiled ? hazards.replace(bytes[address]) : bytes[address];
}

void Lds::read(Wave &wave, uint32_t address,
               llvm::MutableArrayRef<uint8_t> data) {
  WaveSet self = WaveSet(1) << wave.index;
  if (!isPlainRead(self, address, data.size())) {
    for (auto [offset, byte] : llvm::enumerate(data))
      byte = readByte(wave, address + offset, /*atomically=*/false);
    return;
  }
  std::copy_n(&bytes[address], data.size(), data.begin());
  for (WaveSet &set : llvm::MutableArrayRef(&readers[address], data.size()))
    set |= self;
  noteAccess(address, data.size());
}

bool Lds::checkWritable(Wave &wave, uint32_t address, unsigned size) const {
  if (uint64_t(address) + size <= bytes.size())
    return true;
  wave.fail(llvm::formatv("a write of {0} bytes at address {1} is out of "
                          "bounds of the workgroup's {2} bytes of LDS",
                          size, address, bytes.size()));
  return false;
}

void Lds::writeByte(Wave &wave, uint32_t address, uint8_t value) {
  WaveSet self = WaveSet(1) << wave.index;
  Content &content = contents[address];
  bool changes = bytes[address] != value || content == Content::Unwritten;
  bool shared = (writers[address] & ~self) != 0;
  // Writing what has been there since an earlier interval affects nobody.
  if (!changes && content == Content::Valid && writers[address] == 0)
    return;
  if (changes && (readers[address] & ~self) != 0)
    hazards.noteLateWrite(program, interval, address,
                          {wave.instruction, wave.index});
  bool contested = shared && (changes || content == Content::Contested);
  content = contested ? Content::Contested : Content::Valid;
  bytes[address] = value;
  writers[address] |= self;
  lastWrites[address / 4] = wave.instruction;
}

void Lds::write(Wave &wave, uint32_t address, llvm::ArrayRef<uint8_t> data,
                Ticket ticket) {
  if (!checkWritable(wave, address, data.size()))
    return;
  for (auto [offset, byte] : llvm::enumerate(data)) {
    writeByte(wave, address + offset, byte);
    // Only data from global memory can be overtaken by the wave's own reads.
    if (ticket.queue != Queue::Lds && writers[address + offset] != 0 &&
        contents[address + offset] == Content::Valid)
      contents[address + offset] = Content::InFlight;
  }
  noteAccess(address, data.size());
  unfinished[wave.index].push_back({ticket, address, uint32_t(data.size())});
}

void Lds::modify(Wave &wave, uint32_t address, unsigned size, Ticket ticket,
                 llvm::function_ref<void(uint8_t *)> update) {
  if (!checkWritable(wave, address, size))
    return;
  std::array<uint8_t, sizeof(uint64_t)> data = {};
  for (unsigned i = 0; i < size; ++i)
    data[i] = readByte(wave, address + i, /*atomically=*/true);
  update(data.data());

  WaveSet self = WaveSet(1) << wave.index;
  for (uint32_t i = address; i < address + size; ++i) {
    if (bytes[i] != data[i - address] && (readers[i] & ~self) != 0)
      hazards.noteLateWrite(program, interval, i,
                            {wave.instruction, wave.index});
    // A plain write in this interval still races with other waves' atomics.
    if (writers[i] == 0)
      contents[i] = Content::Atomic;
    bytes[i] = data[i - address];
    if (contents[i] == Content::Atomic)
      writers[i] |= self;
    lastWrites[i / 4] = wave.instruction;
  }
  unfinished[wave.index].push_back({ticket, address, size});
}

void Lds::finishWrites(const Wave &wave) {
  llvm::erase_if(unfinished[wave.index], [&](const UnfinishedWrite &write) {
    if (!wave.scoreboard.isComplete(write.ticket))
      return false;
    for (uint32_t i = write.address; i < write.address + write.size; ++i) {
      if (contents[i] != Content::InFlight)
        continue;
      // The write lands now, so other waves need one more barrier.
      contents[i] = Content::Valid;
      writers[i] |= WaveSet(1) << wave.index;
      noteAccess(i, 1);
    }
    return true;
  });
}

void Lds::beginInterval() {
  // A barrier does not wait for memory: a write that its wave has not waited
  // for belongs to the next interval as well.
  struct CarriedByte {
    uint32_t address;
    WaveSet writer;
    Content content;
  };
  std::vector<CarriedByte> carried;
  for (auto [index, writes] : llvm::enumerate(unfinished))
    for (const UnfinishedWrite &write : writes)
      for (uint32_t i = write.address; i < write.address + write.size; ++i)
        carried.push_back({i, writers[i] & (WaveSet(1) << index), contents[i]});

  if (lowest < highest) {
    std::fill(&readers[lowest], readers.data() + highest, 0);
    std::fill(&writers[lowest], writers.data() + highest, 0);
    std::replace(&contents[lowest], contents.data() + highest, Content::Atomic,
                 Content::Valid);
  }
  lowest = UINT32_MAX;
  highest = 0;
  for (const CarriedByte &byte : carried) {
    writers[byte.address] |= byte.writer;
    contents[byte.address] = byte.content;
    noteAccess(byte.address, 1);
  }
  lateWrites = hazards.lateWrites(program, ++interval);
}

} // namespace tilewright::amdgpu::emulator
