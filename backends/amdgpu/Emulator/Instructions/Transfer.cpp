#include "backends/amdgpu/Emulator/Instructions/Transfer.h"

#include "backends/amdgpu/Emulator/Instructions/LaneOperation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <cstring>

namespace tilewright::amdgpu::emulator {

using llvm::StringRef;

/// Zero if the word names no size.
static unsigned bytesNamedBy(StringRef word) {
  unsigned number = 0;
  if (word.ends_with("byte"))
    return 1;
  if (word.ends_with("short"))
    return 2;
  if (word == "dword")
    return 4;
  if (word.consume_front("dwordx"))
    return word.getAsInteger(10, number) ? 0 : 4 * number;
  if (word.consume_front("b") || word.consume_front("u") ||
      word.consume_front("i"))
    return word.getAsInteger(10, number) ? 0 : number / 8;
  return 0;
}

std::optional<Transfer> Transfer::parse(StringRef suffix,
                                        const Hardware &hardware) {
  Transfer transfer;
  transfer.preservesOtherHalf = hardware.has(Feature::True16);
  for (StringRef word : llvm::split(suffix, '_')) {
    if (word == "d16") {
      transfer.usesHalf = true;
    } else if (word == "hi") {
      transfer.usesHighHalf = true;
    } else {
      transfer.bytes = bytesNamedBy(word);
      transfer.isSigned =
          llvm::is_contained({"sbyte", "sshort", "i8", "i16"}, word);
      if (transfer.bytes == 0)
        return std::nullopt;
    }
  }
  return transfer;
}

uint32_t Transfer::writtenBits() const {
  if (!usesHalf || !preservesOtherHalf)
    return ~0U;
  return usesHighHalf ? 0xffff0000 : 0xffff;
}

uint32_t Transfer::extend(const uint8_t *data) const {
  if (bytes >= 4)
    return llvm::support::endian::read32le(data);
  uint32_t value = bytes == 1 ? data[0] : llvm::support::endian::read16le(data);
  return isSigned ? llvm::SignExtend32(value, 8 * bytes) : value;
}

void Transfer::toRegisters(Wave &wave, unsigned first, unsigned lane,
                           const LaneBytes &data) const {
  if (usesHalf) {
    uint32_t &word = wave.vector(first)[lane];
    word = (word & ~writtenBits()) |
           ((extend(data.data()) & 0xffff) << (usesHighHalf ? 16 : 0));
    return;
  }
  for (size_t word = 0; word < registerCount(); ++word)
    wave.vector(first + word)[lane] = extend(&data[4 * word]);
}

LaneBytes Transfer::fromRegisters(Wave &wave, unsigned first,
                                  unsigned lane) const {
  LaneBytes data = {};
  for (size_t word = 0; word < registerCount(); ++word)
    llvm::support::endian::write32le(&data[4 * word],
                                     wave.vector(first + word)[lane] >>
                                         (usesHighHalf ? 16 : 0));
  return data;
}

void setLane(Wave &wave, RegisterRange registers, unsigned lane,
             uint64_t value) {
  for (unsigned word = 0; word < registers.count; ++word)
    wave.vector(registers.first + word)[lane] = value >> (32 * word);
}

using Combine = decltype(Atomic::combine);

template <typename T, typename Function>
static Combine combineAs(Function /*function*/) {
  return [](uint64_t old, uint64_t data, uint64_t other) {
    return Codec<T>::encode(Function{}(Codec<T>::decode(old),
                                       Codec<T>::decode(data),
                                       Codec<T>::decode(other)),
                            Rounding::Current);
  };
}

template <typename T>
static Combine findIntegerAtomic(StringRef name) {
  using Signed = std::make_signed_t<T>;
  auto least = [](auto old, auto data, auto) { return std::min(old, data); };
  auto greatest = [](auto old, auto data, auto) { return std::max(old, data); };
  auto make = [](auto function) { return combineAs<T>(function); };
  return llvm::StringSwitch<Combine>(name)
      .Case("add", make([](T old, T data, T) { return old + data; }))
      .Case("sub", make([](T old, T data, T) { return old - data; }))
      .Case("rsub", make([](T old, T data, T) { return data - old; }))
      .Case("and", make([](T old, T data, T) { return old & data; }))
      .Case("or", make([](T old, T data, T) { return old | data; }))
      .Case("xor", make([](T old, T data, T) { return old ^ data; }))
      .Case("mskor",
            make([](T old, T mask, T bits) { return (old & ~mask) | bits; }))
      .Cases({"min", "umin"}, make(least))
      .Cases({"max", "umax"}, make(greatest))
      .Case("smin", combineAs<Signed>(least))
      .Case("smax", combineAs<Signed>(greatest))
      .Case("inc",
            make([](T old, T limit, T) { return old >= limit ? 0 : old + 1; }))
      .Case("dec", make([](T old, T limit, T) {
              return old == 0 || old > limit ? limit : old - 1;
            }))
      .Cases({"csub", "sub_clamp"}, make([](T old, T data, T) {
               return old >= data ? old - data : 0;
             }))
      .Case("cond_sub", make([](T old, T data, T) {
              return old >= data ? old - data : old;
            }))
      .Cases({"swap", "wrxchg", "storexchg"},
             make([](T, T data, T) { return data; }))
      .Cases({"cmpswap", "cmpstore"}, make([](T old, T data, T expected) {
               return old == expected ? data : old;
             }))
      // CDNA's LDS takes the two operands the other way round.
      .Case("cmpst", make([](T old, T expected, T data) {
              return old == expected ? data : old;
            }))
      .Default(nullptr);
}

template <typename T>
static Combine findFloatAtomic(StringRef name) {
  name.consume_back("_num");
  return llvm::StringSwitch<Combine>(name)
      .Case("add", combineAs<T>([](T old, T data, T) { return old + data; }))
      .Case("min",
            combineAs<T>([](T old, T data, T) { return std::fmin(old, data); }))
      .Case("max",
            combineAs<T>([](T old, T data, T) { return std::fmax(old, data); }))
      .Default(nullptr);
}

std::optional<Atomic> Atomic::parse(StringRef suffix) {
  auto [name, type] = suffix.rsplit('_');
  name.consume_back("_rtn");
  Atomic atomic;
  atomic.bytes = type == "x2" || type.ends_with("64") ? 8 : 4;
  atomic.hasOther = name.starts_with("cmp") || name == "mskor";
  std::string integerName = (type.starts_with("i") ? "s" : "") + name.str();

  auto addPairs = [](RealPair old, RealPair data, RealPair) {
    return RealPair{old[0] + data[0], old[1] + data[1]};
  };
  if (name == "pk_add")
    atomic.combine = type == "f16" ? combineAs<PairOf<F16>>(addPairs)
                                   : combineAs<PairOf<Bf16>>(addPairs);
  else if (type == "f32")
    atomic.combine = findFloatAtomic<float>(name);
  else if (type == "f64")
    atomic.combine = findFloatAtomic<double>(name);
  else if (atomic.bytes == 8)
    atomic.combine = findIntegerAtomic<uint64_t>(integerName);
  else
    atomic.combine = findIntegerAtomic<uint32_t>(integerName);
  return atomic.combine ? std::optional(atomic) : std::nullopt;
}

uint64_t Atomic::apply(uint8_t *memory, uint64_t data, uint64_t other) const {
  uint64_t old = 0;
  std::memcpy(&old, memory, bytes);
  uint64_t updated = combine(old, data, other);
  std::memcpy(memory, &updated, bytes);
  return old;
}

} // namespace tilewright::amdgpu::emulator
