// The table of lane-wise operations.
//
// An entry says only what one lane computes, and its C++ signature gives the
// types of the operands:
//
//   table.add({"mul_lo_u32"}, [](uint32_t a, uint32_t b) { return a * b; });
//
// Everything else is common to all entries and lives in LaneStep: modifiers,
// SDWA, DPP, EXEC, and the packed, accumulating and dual-issue forms.
#pragma once

#include "backends/amdgpu/Emulator/Floats.h"
#include "backends/amdgpu/Emulator/Registers.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"

#include <type_traits>

namespace tilewright::amdgpu::emulator {

enum class LaneType : uint8_t {
  B8,
  B16,
  B32,
  B64,
  /// Differs from B64 in how a literal is widened.
  I64,
  F16,
  Bf16,
  F32,
  F64,
  PairOfF16,
  PairOfBf16,
  /// A bit of a scalar register.
  Bit,
  // These are not among the operands that the text shows.
  Vcc,
  Immediate,
  Overflow,
  LaneId,
};

// Types for signatures. A function sees the 16-bit floats as doubles, so that
// its result is rounded only once.
struct F16 {};
struct Bf16 {};
template <typename Element>
struct PairOf {};
using RealPair = std::array<double, 2>;
/// The lane's bit of VCC, as a bool.
struct Vcc {};
/// A number that belongs to the entry or comes from a modifier.
struct Immediate {};
/// The `Rounding` that MODE chooses for narrow floats.
struct Overflow {};
struct LaneId {};
/// A result and one more bit, which goes to a scalar register.
template <typename T>
struct WithCarry {
  T value;
  bool carry;
};

/// Converts between the bits of an operand and what a function sees.
template <typename T>
struct Codec {
  static constexpr LaneType kWide =
      std::is_signed_v<T> ? LaneType::I64 : LaneType::B64;
  static constexpr LaneType kType = sizeof(T) == 1   ? LaneType::B8
                                    : sizeof(T) == 2 ? LaneType::B16
                                    : sizeof(T) == 4 ? LaneType::B32
                                                     : kWide;
  static T decode(uint64_t bits) { return T(bits); }
  static uint64_t encode(T value, Rounding) {
    return std::make_unsigned_t<T>(value);
  }
};

template <LaneType Type, typename Seen, typename Bits>
struct BitCastCodec {
  static constexpr LaneType kType = Type;
  static Seen decode(uint64_t bits) { return llvm::bit_cast<Seen>(Bits(bits)); }
  static uint64_t encode(Seen value, Rounding) {
    return llvm::bit_cast<Bits>(value);
  }
};

template <LaneType Type, const FloatFormat &Format>
struct NarrowFloatCodec {
  static constexpr LaneType kType = Type;
  static double decode(uint64_t bits) { return decodeFloat(Format, bits); }
  static uint64_t encode(double value, Rounding rounding) {
    // MODE's overflow bit does not apply to bf16.
    return encodeFloat(Format, value,
                       Type == LaneType::F16 ? rounding : Rounding::Current);
  }
};

template <>
struct Codec<float> : BitCastCodec<LaneType::F32, float, uint32_t> {};
template <>
struct Codec<double> : BitCastCodec<LaneType::F64, double, uint64_t> {};
template <>
struct Codec<bool> : BitCastCodec<LaneType::Bit, bool, uint8_t> {};
template <>
struct Codec<Vcc> : BitCastCodec<LaneType::Vcc, bool, uint8_t> {};
template <>
struct Codec<Immediate>
    : BitCastCodec<LaneType::Immediate, uint32_t, uint32_t> {};
template <>
struct Codec<LaneId> : BitCastCodec<LaneType::LaneId, uint32_t, uint32_t> {};
template <>
struct Codec<Overflow> : BitCastCodec<LaneType::Overflow, Rounding, uint8_t> {};
template <>
struct Codec<F16> : NarrowFloatCodec<LaneType::F16, kF16> {};
template <>
struct Codec<Bf16> : NarrowFloatCodec<LaneType::Bf16, kBf16> {};
template <typename T>
struct Codec<WithCarry<T>> : Codec<T> {};

template <typename Element>
struct Codec<PairOf<Element>> {
  static constexpr LaneType kType =
      std::is_same_v<Element, F16>    ? LaneType::PairOfF16
      : std::is_same_v<Element, Bf16> ? LaneType::PairOfBf16
                                      : LaneType::B64;
  static constexpr unsigned kShift = kType == LaneType::B64 ? 32 : 16;
  static RealPair decode(uint64_t bits) {
    return {Codec<Element>::decode(bits),
            Codec<Element>::decode(bits >> kShift)};
  }
  static uint64_t encode(RealPair pair, Rounding rounding) {
    return Codec<Element>::encode(pair[0], rounding) |
           Codec<Element>::encode(pair[1], rounding) << kShift;
  }
};

constexpr unsigned kMostSources = 4;

/// The operands and results of one operation, for a whole wave.
struct LaneBatch {
  std::array<PerLane<uint64_t>, kMostSources> sources;
  PerLane<uint64_t> results;
  LaneMask carries;
  unsigned lanes;
  Rounding rounding;
};

struct LaneOperation {
  void (*compute)(LaneBatch &batch) = nullptr;
  LaneType result = LaneType::B32;
  llvm::SmallVector<LaneType, kMostSources> sources;
  bool hasCarry = false;
  /// The destination is also the last source, as in `v_fmac_f32`.
  bool accumulates = false;
  /// The value of an `Immediate` source.
  uint32_t immediate = 0;
};

template <typename Result>
constexpr bool kHasCarry = requires(Result result) { result.carry; };

template <typename Function, typename Result, typename... Sources,
          size_t... Index>
void computeLanes(LaneBatch &batch, std::index_sequence<Index...>) {
  LaneMask carries = 0;
  for (unsigned lane = 0, lanes = batch.lanes; lane < lanes; ++lane) {
    auto result =
        Function{}(Codec<Sources>::decode(batch.sources[Index][lane])...);
    if constexpr (kHasCarry<Result>) {
      carries |= LaneMask(result.carry) << lane;
      batch.results[lane] = Codec<Result>::encode(result.value, batch.rounding);
    } else {
      batch.results[lane] = Codec<Result>::encode(result, batch.rounding);
    }
  }
  batch.carries = carries;
}

/// The function that applies `Second` to `First(a, b)` and `c`.
template <typename First, typename Second>
auto chain(First /*first*/, Second /*second*/) {
  return [](auto a, auto b, auto c) { return Second{}(First{}(a, b), c); };
}

/// Names leave out the `v_`. A list has what the generations call one
/// operation. The entry for an integer operation with the `clamp` modifier is
/// named "NAME clamp".
class LaneTable {
public:
  using Names = std::initializer_list<llvm::StringRef>;

  template <typename Signature, typename Function>
  void add(Names names, Function /*function*/) {
    addLoop<Function>(names, static_cast<Signature *>(nullptr));
  }

  /// Takes the signature from a lambda.
  template <typename Function>
    requires(!std::is_function_v<Function>)
  void add(Names names, Function function) {
    addLoop<Function>(names, +function);
  }

  /// Enters `name` as another name of `existing`, to be adjusted by the caller.
  LaneOperation &derive(llvm::StringRef name, llvm::StringRef existing);

  LaneOperation &at(llvm::StringRef name);
  const LaneOperation *find(llvm::StringRef name) const;

  static const LaneTable &get();

private:
  template <typename Function, typename Result, typename... Sources>
  void addLoop(Names names, Result (* /*signature*/)(Sources...)) {
    auto compute = [](LaneBatch &batch) {
      computeLanes<Function, Result, Sources...>(
          batch, std::index_sequence_for<Sources...>());
    };
    insert(names, compute, Codec<Result>::kType, {Codec<Sources>::kType...},
           kHasCarry<Result>);
  }

  void insert(Names names, void (*compute)(LaneBatch &), LaneType result,
              std::initializer_list<LaneType> sources, bool hasCarry);

  llvm::StringMap<LaneOperation> operations;
};

void addIntegerOperations(LaneTable &table);
void addFloatOperations(LaneTable &table);
void addComparisons(LaneTable &table);
void addConversions(LaneTable &table);

} // namespace tilewright::amdgpu::emulator
