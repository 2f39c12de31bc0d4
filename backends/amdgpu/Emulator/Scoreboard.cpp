#include "backends/amdgpu/Emulator/Scoreboard.h"

#include "backends/amdgpu/Emulator/Wave.h"

#include "llvm/ADT/STLExtras.h"

namespace tilewright::amdgpu::emulator {

/// A wave stalls rather than let a counter overflow, and none holds more.
constexpr uint64_t kMostInFlight = 63;

Ticket Scoreboard::issue(const Instruction &instruction, Queue queue,
                         LaneMask lanes) {
  Ticket ticket{.queue = queue, .number = ++issued[queue]};
  last = ticket;
  if (queue != Queue::Scalar &&
      issued[queue] - completed[queue] > kMostInFlight)
    completed[queue] = issued[queue] - kMostInFlight;
  for (RegisterRange range : instruction.writes) {
    for (unsigned reg = range.first; reg < range.end(); ++reg) {
      PendingLoad load{ticket, &instruction, lanes, instruction.writtenBits};
      // Loads under different masks often fill one register between them.
      const PendingLoad *earlier = pending(reg);
      if (earlier && earlier->bits == load.bits &&
          earlier->ticket.queue == queue)
        load.lanes |= earlier->lanes;
      loads[reg] = load;
    }
  }
  return ticket;
}

void Scoreboard::wait(const WaitCounts &counts) {
  for (Queue queue : kAllQueues) {
    uint64_t left = counts[queue];
    if (left != WaitCounts::kNoWait && issued[queue] - completed[queue] > left)
      completed[queue] = issued[queue] - left;
  }
}

bool Scoreboard::conflictsWith(const Instruction &instruction) const {
  auto isPending = [&](RegisterRange range) {
    for (unsigned reg = range.first; reg < range.end(); ++reg)
      if (pending(reg))
        return true;
    return false;
  };
  return !isIdle() && (llvm::any_of(instruction.reads, isPending) ||
                       llvm::any_of(instruction.writes, isPending));
}

namespace {

/// Some bits of some lanes of a register, and the content of the whole.
struct RegisterPart {
  unsigned reg;
  LaneMask lanes;
  uint32_t bits;
  PerLane<uint32_t> content;
};

llvm::MutableArrayRef<uint32_t> wordsOf(Wave &wave, unsigned reg) {
  if (reg >= kFirstVector)
    return wave.vector(reg);
  return wave.scalars[reg];
}

RegisterPart capturePart(Wave &wave, unsigned reg, LaneMask lanes,
                         uint32_t bits) {
  RegisterPart part{reg, reg >= kFirstVector ? lanes : 1, bits, {}};
  llvm::copy(wordsOf(wave, reg), part.content.begin());
  return part;
}

void spoilPart(Wave &wave, const RegisterPart &part) {
  llvm::MutableArrayRef<uint32_t> words = wordsOf(wave, part.reg);
  forEachLane(part.lanes, [&](unsigned lane) {
    uint32_t stray = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
      stray |= uint32_t(wave.hazards().replace(words[lane] >> shift)) << shift;
    words[lane] = (words[lane] & ~part.bits) | (stray & part.bits);
  });
}

/// Undoes `spoilPart`, but for what the instruction has written since.
void restorePart(Wave &wave, const RegisterPart &part,
                 const Instruction &instruction, LaneMask writtenLanes) {
  bool written = llvm::any_of(instruction.writes, [&](RegisterRange range) {
    return range.contains(part.reg);
  });
  llvm::MutableArrayRef<uint32_t> words = wordsOf(wave, part.reg);
  forEachLane(part.lanes, [&](unsigned lane) {
    bool keep =
        written && (part.reg < kFirstVector || hasLane(writtenLanes, lane));
    uint32_t bits = part.bits & ~(keep ? instruction.writtenBits : 0);
    words[lane] = (words[lane] & ~bits) | (part.content[lane] & bits);
  });
}

llvm::SmallVector<RegisterPart, 0>
findEarlyReads(const Instruction &instruction, Wave &wave) {
  llvm::SmallVector<RegisterPart, 0> parts;
  for (RegisterRange range : instruction.reads)
    for (unsigned reg = range.first; reg < range.end(); ++reg)
      if (const PendingLoad *load = wave.scoreboard.pending(reg))
        if (wave.suspect(HazardKind::UseBeforeWait, load->load, reg))
          parts.push_back(capturePart(wave, reg, load->lanes, load->bits));
  return parts;
}

llvm::SmallVector<RegisterPart, 0>
findEarlyWrites(const Instruction &instruction, Wave &wave) {
  llvm::SmallVector<RegisterPart, 0> parts;
  for (RegisterRange range : instruction.writes) {
    for (unsigned reg = range.first; reg < range.end(); ++reg) {
      const PendingLoad *load = wave.scoreboard.pending(reg);
      if (!load || (load->ticket.queue == instruction.queue &&
                    instruction.queue != Queue::Scalar))
        continue;
      LaneMask lanes = reg >= kFirstVector ? load->lanes & wave.exec() : 1;
      uint32_t bits = load->bits & instruction.writtenBits;
      if (lanes != 0 && bits != 0 &&
          wave.suspect(HazardKind::OverwriteBeforeWait, load->load, reg))
        parts.push_back(capturePart(wave, reg, lanes, bits));
    }
  }
  return parts;
}

} // namespace

void executeDespitePendingLoads(const Instruction &instruction, Wave &wave) {
  auto earlyReads = findEarlyReads(instruction, wave);
  auto earlyWrites = findEarlyWrites(instruction, wave);
  LaneMask writtenLanes = wave.exec();
  for (const RegisterPart &part : earlyReads)
    spoilPart(wave, part);
  instruction.execute(wave);
  for (const RegisterPart &part : earlyReads)
    restorePart(wave, part, instruction, writtenLanes);
  for (const RegisterPart &part : earlyWrites)
    spoilPart(wave, part);
}

} // namespace tilewright::amdgpu::emulator
