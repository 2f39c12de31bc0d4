// Loads, stores and atomics on global, flat, scratch and buffer addresses.
#include "backends/amdgpu/Emulator/Instructions/Addressing.h"
#include "backends/amdgpu/Emulator/Instructions/Families.h"
#include "backends/amdgpu/Emulator/Instructions/Transfer.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilewright::amdgpu::emulator {
namespace {

using llvm::StringRef;
using Segment = Addressing::Segment;

bool isInAperture(uint64_t address, uint64_t aperture) {
  return llvm::Hi_32(address) == llvm::Hi_32(aperture);
}

/// One execution of a memory instruction: routes the access of each lane to
/// global memory, scratch or LDS, and accounts for it.
class WaveAccess {
public:
  WaveAccess(Wave &wave, const Addressing &addressing, unsigned size)
      : wave(wave), size(size) {
    addressing.compute(wave, lanes);
    LaneMask exec = wave.exec();
    uint64_t first = exec == 0 ? 0 : lanes.addresses[llvm::countr_zero(exec)];
    ticket = wave.issue(isInAperture(first, kSharedAperture)
                            ? Queue::Lds
                            : wave.instruction->queue);
    if (exec == 0 || isInAperture(first, kPrivateAperture) ||
        lanes.bytesInRange[llvm::countr_zero(exec)] == 0)
      return;
    if (wave.instruction->kind == InstructionClass::GlobalStore)
      wave.spinDetector.noteProgress();
    else
      wave.spinDetector.noteRead(wave.instruction->address, first);
  }

  ~WaveAccess() {
    llvm::sort(lines);
    size_t count = llvm::unique(lines) - lines.begin();
    // Scratch interleaves the lanes, so equal offsets fill whole lines.
    count += llvm::divideCeil(scratchBytes, wave.hardware().cacheLineBytes);
    wave.device.memoryTransactions += count;
    wave.charge(count);
  }

  LaneBytes load(unsigned lane) {
    LaneBytes data = {};
    if (isInAperture(lanes.addresses[lane], kSharedAperture))
      wave.lds.read(wave, lanes.addresses[lane], {data.data(), size});
    else if (overhangs(lane))
      wave.readOverhanging(lanes.addresses[lane], {data.data(), size});
    else if (auto bytes = locate(lane, "load"); !bytes.empty())
      llvm::copy(bytes, data.begin());
    return data;
  }

  void store(unsigned lane, const LaneBytes &data) {
    if (isInAperture(lanes.addresses[lane], kSharedAperture))
      wave.lds.write(wave, lanes.addresses[lane], {data.data(), size}, ticket);
    else if (auto bytes = locate(lane, "store"); !bytes.empty())
      overwrite(bytes, data.data());
  }

  void modify(unsigned lane, llvm::function_ref<void(uint8_t *)> update) {
    if (lanes.bytesInRange[lane] < size)
      return;
    if (lanes.addresses[lane] % size != 0)
      wave.fail(llvm::formatv(
          "an atomic of {0} bytes is not aligned to its size", size));
    else if (isInAperture(lanes.addresses[lane], kSharedAperture))
      wave.lds.modify(wave, lanes.addresses[lane], size, ticket, update);
    else if (overhangs(lane))
      modifyOverhanging(lane, update);
    else if (auto bytes = locate(lane, "read-modify-write"); !bytes.empty())
      modifyInside(bytes, update);
  }

  Ticket ticket;

private:
  void failOutside(StringRef what, uint64_t address, unsigned length) {
    wave.fail(llvm::formatv("a {0} of {1} bytes {2}", what, length,
                            wave.device.memory.explain(address, length)));
  }

  void overwrite(llvm::MutableArrayRef<uint8_t> bytes, const uint8_t *data) {
    if (!std::equal(bytes.begin(), bytes.end(), data))
      ++wave.device.memoryChanges;
    std::copy_n(data, bytes.size(), bytes.begin());
  }

  void modifyInside(llvm::MutableArrayRef<uint8_t> bytes,
                    llvm::function_ref<void(uint8_t *)> update) {
    LaneBytes data = {};
    llvm::copy(bytes, data.begin());
    update(data.data());
    overwrite(bytes, data.data());
  }

  bool overhangs(unsigned lane) const;
  void modifyOverhanging(unsigned lane,
                         llvm::function_ref<void(uint8_t *)> update);
  llvm::MutableArrayRef<uint8_t> locate(unsigned lane, StringRef what);
  llvm::MutableArrayRef<uint8_t> locateScratch(unsigned lane, StringRef what);

  Wave &wave;
  unsigned size;
  LaneAddresses lanes;
  llvm::SmallVector<uint64_t, 2 * kMostLanes> lines;
  unsigned scratchBytes = 0;
};

/// Whether the lane accesses the word in which a buffer ends. There are no
/// narrower atomics, so an 8-bit or 16-bit atomic has to.
bool WaveAccess::overhangs(unsigned lane) const {
  uint64_t address = lanes.addresses[lane];
  GlobalMemory &memory = wave.device.memory;
  return size == 4 && address % 4 == 0 && lanes.bytesInRange[lane] >= size &&
         !memory.find(address, size, /*forWriting=*/false) &&
         memory.find(address, 1, /*forWriting=*/false);
}

void WaveAccess::modifyOverhanging(unsigned lane,
                                   llvm::function_ref<void(uint8_t *)> update) {
  uint64_t address = lanes.addresses[lane];
  std::array<uint8_t, 4> before = {};
  unsigned inside = wave.readOverhanging(address, before);
  std::array<uint8_t, 4> after = before;
  update(after.data());
  // An experiment puts NaN there, whose bits an addition need not keep.
  bool spills = !wave.hazards().isExperimenting() &&
                !std::equal(before.begin() + inside, before.end(),
                            after.begin() + inside);

  uint8_t *bytes =
      wave.device.memory.find(address, inside, /*forWriting=*/true);
  if (bytes && !spills)
    overwrite({bytes, inside}, after.data());
  else
    failOutside("read-modify-write", address, size);
}

llvm::MutableArrayRef<uint8_t> WaveAccess::locateScratch(unsigned lane,
                                                         StringRef what) {
  uint64_t offset = llvm::Lo_32(lanes.addresses[lane]);
  if (offset + size > wave.scratchPerLane) {
    wave.fail(llvm::formatv("a {0} of {1} bytes at offset {2} is out of bounds "
                            "of the lane's {3} bytes of scratch memory",
                            what, size, offset, wave.scratchPerLane));
    return {};
  }
  scratchBytes += size;
  return {&wave.scratch[(size_t(lane) * wave.scratchPerLane) + offset], size};
}

/// The bytes that pass the range check; none after a fault.
llvm::MutableArrayRef<uint8_t> WaveAccess::locate(unsigned lane,
                                                  StringRef what) {
  uint64_t address = lanes.addresses[lane];
  if (isInAperture(address, kPrivateAperture))
    return locateScratch(lane, what);
  // The range check drops whole words.
  unsigned length = size;
  if (lanes.bytesInRange[lane] < size)
    length = llvm::alignDown(lanes.bytesInRange[lane], 4);
  if (length == 0)
    return {};

  GlobalMemory &memory = wave.device.memory;
  uint8_t *bytes = memory.find(address, length, what != "load");
  if (!bytes) {
    failOutside(what, address, length);
    return {};
  }
  unsigned lineShift = llvm::Log2_32(wave.hardware().cacheLineBytes);
  for (uint64_t line :
       {address >> lineShift, (address + length - 1) >> lineShift})
    if (lines.empty() || lines.back() != line)
      lines.push_back(line);
  return {bytes, length};
}

Queue storeQueue(const Hardware &hardware) {
  return hardware.has(Feature::StoreCounter) ? Queue::Store : Queue::Load;
}

/// Each lane's data goes to LDS, at M0 plus its place in the wave.
Action decodeLoadToLds(Builder &builder, Segment segment, Transfer transfer) {
  // Some chips print a data register that the instruction does not use.
  unsigned address =
      segment == Segment::Buffer && builder.operandCount() == 4 ? 1 : 0;
  Addressing addressing(builder, segment, address, address + 1);
  builder.readImplicit({kM0, 1});
  unsigned stride = transfer.bytes > 4 ? kWidestAccess : 4;
  return [=](Wave &wave) {
    WaveAccess access(wave, addressing, transfer.bytes);
    uint32_t start =
        (wave.scalars[kM0] & 0x3ffff) + addressing.immediateOffset();
    forEachLane(wave.exec(), [&](unsigned lane) {
      LaneBytes data = access.load(lane);
      llvm::support::endian::write32le(data.data(),
                                       transfer.extend(data.data()));
      wave.lds.write(wave, start + (lane * stride),
                     {data.data(), std::max(transfer.bytes, 4U)},
                     access.ticket);
    });
  };
}

Action decodeLoad(Builder &builder, Segment segment, StringRef suffix) {
  bool toLds = suffix.consume_front("lds_") || builder.flag("lds");
  std::optional<Transfer> transfer =
      Transfer::parse(suffix, builder.hardware());
  if (!transfer)
    return nullptr;
  builder.instruction.kind = segment == Segment::Scratch
                                 ? InstructionClass::ScratchLoad
                                 : InstructionClass::GlobalLoad;
  builder.instruction.queue = Queue::Load;
  builder.instruction.bytesPerLane = transfer->bytes;
  if (toLds)
    return decodeLoadToLds(builder, segment, *transfer);

  RegisterRange result = builder.writeVector(0, transfer->registerCount());
  builder.instruction.writtenBits = transfer->writtenBits();
  Addressing addressing(builder, segment, 1, 2);
  return [=, transfer = *transfer](Wave &wave) {
    WaveAccess access(wave, addressing, transfer.bytes);
    forEachLane(wave.exec(), [&](unsigned lane) {
      transfer.toRegisters(wave, result.first, lane, access.load(lane));
    });
  };
}

Action decodeStore(Builder &builder, Segment segment, StringRef suffix) {
  std::optional<Transfer> transfer =
      Transfer::parse(suffix, builder.hardware());
  if (!transfer)
    return nullptr;
  builder.instruction.kind = segment == Segment::Scratch
                                 ? InstructionClass::ScratchStore
                                 : InstructionClass::GlobalStore;
  builder.instruction.queue = storeQueue(builder.hardware());
  builder.instruction.bytesPerLane = transfer->bytes;
  // Buffer instructions name the data first, the others the address.
  unsigned dataOperand = segment == Segment::Buffer ? 0 : 1;
  RegisterRange data =
      builder.readVector(dataOperand, transfer->registerCount());
  Addressing addressing(builder, segment, 1 - dataOperand, 2);
  return [=, transfer = *transfer](Wave &wave) {
    WaveAccess access(wave, addressing, transfer.bytes);
    forEachLane(wave.exec(), [&](unsigned lane) {
      access.store(lane, transfer.fromRegisters(wave, data.first, lane));
    });
  };
}

Action decodeAtomic(Builder &builder, Segment segment, StringRef suffix) {
  std::optional<Atomic> atomic = Atomic::parse(suffix);
  if (!atomic)
    return nullptr;
  bool returns = builder.flag("glc") || builder.flag("sc0") ||
                 builder.modifier("th").value_or("").contains("RETURN");
  builder.instruction.kind = InstructionClass::GlobalAtomic;
  builder.instruction.bytesPerLane = atomic->bytes;
  builder.instruction.queue =
      returns ? Queue::Load : storeQueue(builder.hardware());

  // A buffer atomic returns into its data; the others name a result first.
  bool isBuffer = segment == Segment::Buffer;
  unsigned address = isBuffer || returns ? 1 : 0;
  unsigned words = atomic->bytes / 4;
  RegisterRange operands = builder.readVector(
      isBuffer ? 0 : address + 1, atomic->hasOther ? 2 * words : words);
  Value data{.registers = {operands.first, words}};
  Value other{.registers = {operands.end() - words, words}};
  RegisterRange result;
  if (returns)
    result = isBuffer ? builder.writeImplicit(data.registers)
                      : builder.writeVector(0, words);
  Addressing addressing(builder, segment, address, isBuffer ? 2 : address + 2);

  return [=, atomic = *atomic](Wave &wave) {
    WaveAccess access(wave, addressing, atomic.bytes);
    forEachLane(wave.exec(), [&](unsigned lane) {
      uint64_t old = 0;
      access.modify(lane, [&](uint8_t *memory) {
        old = atomic.apply(memory, data.get(wave, lane), other.get(wave, lane));
      });
      setLane(wave, result, lane, old);
    });
  };
}

/// The emulator's memory has no caches, but these still take a turn in a queue.
Action decodeCacheControl(Builder &builder, StringRef name) {
  if (!name.starts_with("wb") && !name.contains("inv"))
    return nullptr;
  Queue queue =
      name.starts_with("wb") ? storeQueue(builder.hardware()) : Queue::Load;
  builder.instruction.kind = InstructionClass::Cache;
  if (builder.hardware().has(Feature::UncountedCacheControl))
    return [](Wave &) {};
  return [=](Wave &wave) { wave.issue(queue); };
}

} // namespace

Action decodeVectorMemory(Builder &builder) {
  auto [prefix, name] = builder.mnemonic().split('_');
  auto segment = llvm::StringSwitch<std::optional<Segment>>(prefix)
                     .Case("flat", Segment::Flat)
                     .Case("global", Segment::Global)
                     .Case("scratch", Segment::Scratch)
                     .Case("buffer", Segment::Buffer)
                     .Default(std::nullopt);
  if (!segment)
    return nullptr;
  builder.ignoreCachePolicy();
  if (name.consume_front("load_"))
    return decodeLoad(builder, *segment, name);
  if (name.consume_front("store_"))
    return decodeStore(builder, *segment, name);
  if (name.consume_front("atomic_"))
    return decodeAtomic(builder, *segment, name);
  return decodeCacheControl(builder, name);
}

} // namespace tilewright::amdgpu::emulator
