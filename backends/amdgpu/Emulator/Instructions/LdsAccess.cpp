// The `ds_` instructions that read or write LDS.
#include "backends/amdgpu/Emulator/Instructions/Families.h"
#include "backends/amdgpu/Emulator/Instructions/Transfer.h"
#include "backends/amdgpu/Emulator/LdsBanks.h"

namespace tilewright::amdgpu::emulator {
namespace {

using llvm::StringRef;
using LdsOffsets = llvm::SmallVector<uint32_t, 2>;

/// Adds `offset` to each lane's address, and accounts for the access.
PerLane<uint32_t> beginLdsAccess(Wave &wave, PerLane<uint32_t> addresses,
                                 uint32_t offset, unsigned size, bool isRead) {
  for (uint32_t &address : addresses)
    address += offset;
  LdsCycles cycles =
      countLdsCycles(wave.hardware(), addresses, wave.exec(), size, isRead);
  wave.device.ldsBankConflicts += cycles.conflicts;
  wave.charge(cycles.total);
  return addresses;
}

/// Parses what follows `ds_read` or `ds_write`. A form with two addresses
/// scales its two offsets by the size of an element, or of 64 of them.
std::optional<Transfer> parseLdsTransfer(Builder &builder, StringRef suffix,
                                         LdsOffsets &offsets) {
  bool hasTwo = suffix.consume_front("2") || suffix.consume_front("_2addr");
  bool isStrided =
      suffix.consume_front("st64") || suffix.consume_front("_stride64");
  std::optional<Transfer> transfer =
      Transfer::parse(suffix.drop_front(), builder.hardware());
  if (!transfer)
    return std::nullopt;
  if (hasTwo)
    for (StringRef name : {"offset0", "offset1"})
      offsets.push_back(builder.integer(name) * transfer->bytes *
                        (isStrided ? 64 : 1));
  else
    offsets.push_back(builder.integer("offset"));
  builder.instruction.bytesPerLane = offsets.size() * transfer->bytes;
  return transfer;
}

Action decodeLdsRead(Builder &builder, StringRef suffix) {
  LdsOffsets offsets;
  std::optional<Transfer> transfer = parseLdsTransfer(builder, suffix, offsets);
  if (!transfer)
    return nullptr;
  RegisterRange result =
      builder.writeVector(0, offsets.size() * transfer->registerCount());
  RegisterRange address = builder.readVector(1, 1);
  builder.instruction.writtenBits = transfer->writtenBits();
  return [=, transfer = *transfer](Wave &wave) {
    PerLane<uint32_t> bases = wave.vector(address.first);
    unsigned first = result.first;
    for (uint32_t offset : offsets) {
      auto addresses =
          beginLdsAccess(wave, bases, offset, transfer.bytes, true);
      forEachLane(wave.exec(), [&](unsigned lane) {
        LaneBytes data;
        wave.lds.read(wave, addresses[lane], {data.data(), transfer.bytes});
        transfer.toRegisters(wave, first, lane, data);
      });
      first += transfer.registerCount();
    }
    wave.issue(Queue::Lds);
  };
}

/// CDNA 4. The 64 bits of 16 lanes, in order, are the rows of a matrix with 16
/// columns. Each of those lanes receives one column.
Action decodeTransposingRead(Builder &builder, unsigned width) {
  builder.instruction.bytesPerLane = sizeof(uint64_t);
  RegisterRange result = builder.writeVector(0, 2);
  RegisterRange address = builder.readVector(1, 1);
  uint32_t offset = builder.integer("offset");
  return [=](Wave &wave) {
    if (~wave.exec() != 0)
      return wave.fail("a transposing LDS read needs all lanes active");
    auto addresses =
        beginLdsAccess(wave, wave.vector(address.first), offset, 8, true);
    PerLane<uint64_t> loaded;
    for (auto [bits, from] : llvm::zip(loaded, addresses)) {
      LaneBytes data;
      wave.lds.read(wave, from, {data.data(), sizeof(bits)});
      bits = llvm::support::endian::read64le(data.data());
    }
    unsigned perLane = 64 / width;
    for (unsigned lane = 0; lane < kMostLanes; ++lane) {
      uint64_t column = 0;
      for (unsigned row = 0; row < perLane; ++row) {
        unsigned bit = ((16 * row) + (lane % 16)) * width;
        uint64_t element = loaded[(lane & ~15U) + (bit / 64)] >> (bit % 64);
        column |= (element & llvm::maskTrailingOnes<uint64_t>(width))
                  << (row * width);
      }
      setLane(wave, result, lane, column);
    }
    wave.issue(Queue::Lds);
  };
}

Action decodeLdsWrite(Builder &builder, StringRef suffix) {
  LdsOffsets offsets;
  std::optional<Transfer> transfer = parseLdsTransfer(builder, suffix, offsets);
  if (!transfer)
    return nullptr;
  RegisterRange address = builder.readVector(0, 1);
  llvm::SmallVector<RegisterRange, 2> sources;
  for (unsigned i = 0; i < offsets.size(); ++i)
    sources.push_back(builder.readVector(1 + i, transfer->registerCount()));
  return [=, transfer = *transfer](Wave &wave) {
    Ticket ticket = wave.issue(Queue::Lds);
    for (auto [offset, source] : llvm::zip(offsets, sources)) {
      auto addresses = beginLdsAccess(wave, wave.vector(address.first), offset,
                                      transfer.bytes, false);
      forEachLane(wave.exec(), [&](unsigned lane) {
        LaneBytes data = transfer.fromRegisters(wave, source.first, lane);
        wave.lds.write(wave, addresses[lane], {data.data(), transfer.bytes},
                       ticket);
      });
    }
  };
}

Action decodeLdsAtomic(Builder &builder, StringRef suffix) {
  std::optional<Atomic> atomic = Atomic::parse(suffix);
  if (!atomic)
    return nullptr;
  unsigned words = atomic->bytes / 4;
  unsigned next = 0;
  RegisterRange result;
  if (suffix.contains("_rtn_"))
    result = builder.writeVector(next++, words);
  RegisterRange address = builder.readVector(next++, 1);
  Value data{.registers = builder.readVector(next++, words)};
  Value other{.registers = atomic->hasOther ? builder.readVector(next, words)
                                            : RegisterRange{}};
  uint32_t offset = builder.integer("offset");
  return [=, atomic = *atomic](Wave &wave) {
    auto addresses = beginLdsAccess(wave, wave.vector(address.first), offset,
                                    atomic.bytes, false);
    Ticket ticket = wave.issue(Queue::Lds);
    forEachLane(wave.exec(), [&](unsigned lane) {
      wave.lds.modify(wave, addresses[lane], atomic.bytes, ticket,
                      [&](uint8_t *memory) {
                        setLane(wave, result, lane,
                                atomic.apply(memory, data.get(wave, lane),
                                             other.get(wave, lane)));
                      });
    });
  };
}

} // namespace

Action decodeLdsAccess(Builder &builder) {
  StringRef name = builder.mnemonic();
  if (!name.consume_front("ds_"))
    return nullptr;
  builder.instruction.queue = Queue::Lds;
  builder.instruction.kind = InstructionClass::LdsRead;
  unsigned width = 0;
  if (name.consume_front("read_b64_tr_b") && !name.getAsInteger(10, width))
    return decodeTransposingRead(builder, width);
  if (name.consume_front("read") || name.consume_front("load"))
    return decodeLdsRead(builder, name);

  builder.instruction.kind = InstructionClass::LdsWrite;
  if (!name.contains("xchg") &&
      (name.consume_front("write") || name.consume_front("store")))
    return decodeLdsWrite(builder, name);
  builder.instruction.kind = InstructionClass::LdsOther;
  return decodeLdsAtomic(builder, name);
}

} // namespace tilewright::amdgpu::emulator
