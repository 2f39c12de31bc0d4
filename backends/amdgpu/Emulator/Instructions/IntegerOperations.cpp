#include "backends/amdgpu/Emulator/Instructions/Bits.h"
#include "backends/amdgpu/Emulator/Instructions/LaneOperation.h"

#include <algorithm>
#include <limits>
#include <string>

namespace tilewright::amdgpu::emulator {
namespace {

using U32 = uint32_t;
using U64 = uint64_t;

template <typename T>
T saturate(int64_t value) {
  return T(std::clamp<int64_t>(value, std::numeric_limits<T>::min(),
                               std::numeric_limits<T>::max()));
}

int64_t signed24(U32 value) { return llvm::SignExtend64<24>(value); }
int64_t unsigned24(U32 value) { return value & 0xffffff; }

/// Adds the wrapping and the saturating form of an exact function.
template <typename Result, typename... Sources, typename Function>
void addSaturable(LaneTable &table, LaneTable::Names names,
                  Function /*function*/) {
  for (llvm::StringRef name : names) {
    table.add<Result(Sources...)>({name}, Function{});
    table.add<Result(Sources...)>({name.str() + " clamp"}, [](auto... sources) {
      return saturate<Result>(Function{}(sources...));
    });
  }
}

template <typename T>
void addArithmeticOf(LaneTable &table, const std::string &type) {
  addSaturable<T, T, T>(table, {"add_" + type, "add_nc_" + type},
                        [](int64_t a, int64_t b) { return a + b; });
  addSaturable<T, T, T>(table, {"sub_" + type, "sub_nc_" + type},
                        [](int64_t a, int64_t b) { return a - b; });
  addSaturable<T, T, T>(table, {"subrev_" + type, "subrev_nc_" + type},
                        [](int64_t a, int64_t b) { return b - a; });
  auto least = [](T a, T b) { return std::min(a, b); };
  auto greatest = [](T a, T b) { return std::max(a, b); };
  table.add<T(T, T)>({"min_" + type}, least);
  table.add<T(T, T)>({"max_" + type}, greatest);
  table.add<T(T, T, T)>({"min3_" + type}, chain(least, least));
  table.add<T(T, T, T)>({"max3_" + type}, chain(greatest, greatest));
  table.add<T(T, T, T)>({"minmax_" + type}, chain(least, greatest));
  table.add<T(T, T, T)>({"maxmin_" + type}, chain(greatest, least));
  table.add({"med3_" + type}, [](T a, T b, T c) {
    return std::clamp(c, std::min(a, b), std::max(a, b));
  });
}

WithCarry<U32> splitCarry(int64_t exact) {
  return {.value = U32(exact), .carry = exact != U32(exact)};
}

WithCarry<U32> saturateOnCarry(int64_t exact) {
  return {.value = saturate<U32>(exact), .carry = exact != U32(exact)};
}

void addCarryArithmetic(LaneTable &table) {
  table.add({"add_co_u32"},
            [](U32 a, U32 b) { return splitCarry(int64_t(a) + b); });
  table.add({"sub_co_u32"},
            [](U32 a, U32 b) { return splitCarry(int64_t(a) - b); });
  table.add({"subrev_co_u32"},
            [](U32 a, U32 b) { return splitCarry(int64_t(b) - a); });
  table.add({"add_co_u32 clamp"},
            [](U32 a, U32 b) { return saturateOnCarry(int64_t(a) + b); });
  table.add({"sub_co_u32 clamp"},
            [](U32 a, U32 b) { return saturateOnCarry(int64_t(a) - b); });
  table.add({"addc_co_u32", "add_co_ci_u32"}, [](U32 a, U32 b, bool carry) {
    return splitCarry(int64_t(a) + b + int(carry));
  });
  table.add({"subb_co_u32", "sub_co_ci_u32"}, [](U32 a, U32 b, bool borrow) {
    return splitCarry(int64_t(a) - b - int(borrow));
  });
  table.add({"subbrev_co_u32", "subrev_co_ci_u32"},
            [](U32 a, U32 b, bool borrow) {
              return splitCarry(int64_t(b) - a - int(borrow));
            });
  table.add({"mad_u64_u32", "mad_co_u64_u32"}, [](U32 a, U32 b, U64 c) {
    U64 sum = (U64(a) * b) + c;
    return WithCarry<U64>{.value = sum, .carry = sum < c};
  });
  // The carry is bit 64 of the exact result, which is its sign.
  table.add(
      {"mad_i64_i32", "mad_co_i64_i32"}, [](int32_t a, int32_t b, int64_t c) {
        int64_t sum = 0;
        bool wrapped = llvm::AddOverflow(int64_t(a) * b, c, sum) != 0;
        return WithCarry<int64_t>{.value = sum, .carry = (sum < 0) != wrapped};
      });
}

void addMultiplications(LaneTable &table) {
  table.add({"mul_lo_u16"},
            [](uint16_t a, uint16_t b) { return uint16_t(U32(a) * b); });
  table.add({"mul_lo_u32"}, [](U32 a, U32 b) { return a * b; });
  table.add({"mul_hi_u32"}, [](U32 a, U32 b) { return U32(U64(a) * b >> 32); });
  table.add({"mul_hi_i32"},
            [](int32_t a, int32_t b) { return U32(int64_t(a) * b >> 32); });
  table.add({"mul_hi_i32_i24"},
            [](U32 a, U32 b) { return U32(signed24(a) * signed24(b) >> 32); });
  table.add({"mul_hi_u32_u24"}, [](U32 a, U32 b) {
    return U32(unsigned24(a) * unsigned24(b) >> 32);
  });
  addSaturable<int32_t, U32, U32>(table, {"mul_i32_i24"}, [](U32 a, U32 b) {
    return signed24(a) * signed24(b);
  });
  addSaturable<U32, U32, U32>(table, {"mul_u32_u24"}, [](U32 a, U32 b) {
    return unsigned24(a) * unsigned24(b);
  });
  addSaturable<int32_t, U32, U32, int32_t>(
      table, {"mad_i32_i24"},
      [](U32 a, U32 b, int64_t c) { return (signed24(a) * signed24(b)) + c; });
  addSaturable<U32, U32, U32, U32>(table, {"mad_u32_u24"},
                                   [](U32 a, U32 b, int64_t c) {
                                     return (unsigned24(a) * unsigned24(b)) + c;
                                   });

  auto mad = [](int64_t a, int64_t b, int64_t c) { return (a * b) + c; };
  addSaturable<uint16_t, uint16_t, uint16_t, uint16_t>(
      table, {"mad_u16", "mad_legacy_u16"}, mad);
  addSaturable<int16_t, int16_t, int16_t, int16_t>(
      table, {"mad_i16", "mad_legacy_i16"}, mad);
  addSaturable<U32, uint16_t, uint16_t, U32>(table, {"mad_u32_u16"}, mad);
  addSaturable<int32_t, int16_t, int16_t, int32_t>(table, {"mad_i32_i16"}, mad);
}

/// Bit 0 of `signs` says that the elements of `a` are signed, bit 1 those of b.
int64_t integerDot(U32 a, U32 b, unsigned width, unsigned signs) {
  auto element = [&](U32 word, unsigned offset, bool isSigned) -> int64_t {
    if (isSigned)
      return extractField(int32_t(word), offset, width);
    return extractField(word, offset, width);
  };
  int64_t sum = 0;
  for (unsigned offset = 0; offset < 32; offset += width)
    sum += element(a, offset, (signs & 1) != 0) *
           element(b, offset, (signs & 2) != 0);
  return sum;
}

template <unsigned Width>
void addIntegerDots(LaneTable &table) {
  std::string dot = "dot" + std::to_string(32 / Width);
  std::string width = std::to_string(Width);
  addSaturable<U32, U32, U32, U32>(
      table, {dot + "_u32_u" + width},
      [](U32 a, U32 b, int64_t c) { return integerDot(a, b, Width, 0) + c; });
  addSaturable<int32_t, U32, U32, int32_t>(
      table, {dot + "_i32_i" + width},
      [](U32 a, U32 b, int64_t c) { return integerDot(a, b, Width, 3) + c; });
  table.derive(dot + "c_i32_i" + width, dot + "_i32_i" + width).accumulates =
      true;

  addSaturable<int32_t, U32, U32, int32_t, Immediate>(
      table, {dot + "_i32_iu" + width}, [](U32 a, U32 b, int64_t c, U32 signs) {
        return integerDot(a, b, Width, signs) + c;
      });
}

U32 applyTruthTable(U32 a, U32 b, U32 c, U32 truthTable) {
  U32 result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if ((truthTable >> row) & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

template <typename T>
void addShiftsOf(LaneTable &table) {
  std::string width = std::to_string(kBitsOf<T>);
  using Amount = std::conditional_t<sizeof(T) == 2, uint16_t, U32>;
  table.add({"lshlrev_b" + width},
            [](Amount amount, T a) { return shiftLeft(a, amount); });
  table.add({"lshrrev_b" + width},
            [](Amount amount, T a) { return shiftRight(a, amount); });
  table.add({"ashrrev_i" + width}, [](Amount amount, std::make_signed_t<T> a) {
    return shiftRight(a, amount);
  });
}

template <typename T>
void addLogicOf(LaneTable &table) {
  std::string type = "_b" + std::to_string(kBitsOf<T>);
  table.add({"mov" + type}, [](T a) { return a; });
  table.add({"not" + type}, [](T a) { return T(~a); });
  table.add({"and" + type}, [](T a, T b) { return T(a & b); });
  table.add({"or" + type}, [](T a, T b) { return T(a | b); });
  table.add({"xor" + type}, [](T a, T b) { return T(a ^ b); });
  table.add({"cndmask" + type},
            [](T a, T b, bool pick) { return pick ? b : a; });
  table.add<T(T, T, T, Immediate)>(
      {"bitop3" + type}, [](T a, T b, T c, U32 truthTable) {
        return T(applyTruthTable(a, b, c, truthTable));
      });
}

void addFusedLogic(LaneTable &table) {
  table.add({"xnor_b32"}, [](U32 a, U32 b) { return ~(a ^ b); });
  table.add({"or3_b32"}, [](U32 a, U32 b, U32 c) { return a | b | c; });
  table.add({"xor3_b32"}, [](U32 a, U32 b, U32 c) { return a ^ b ^ c; });
  table.add({"and_or_b32"}, [](U32 a, U32 b, U32 c) { return (a & b) | c; });
  table.add({"xad_u32"}, [](U32 a, U32 b, U32 c) { return (a ^ b) + c; });
  table.add({"add3_u32"}, [](U32 a, U32 b, U32 c) { return a + b + c; });
  table.add({"lshl_or_b32"},
            [](U32 a, U32 b, U32 c) { return shiftLeft(a, b) | c; });
  table.add({"lshl_add_u32"},
            [](U32 a, U32 b, U32 c) { return shiftLeft(a, b) + c; });
  table.add({"add_lshl_u32"},
            [](U32 a, U32 b, U32 c) { return shiftLeft(a + b, c); });
  table.add({"lshl_add_u64"},
            [](U64 a, U32 b, U64 c) { return (a << (b & 7)) + c; });
}

template <typename T>
void addSumOfDifferences(LaneTable &table) {
  addSaturable<U32, U32, U32, U32>(
      table, {"sad_u" + std::to_string(kBitsOf<T>)},
      [](U32 a, U32 b, int64_t sum) {
        for (unsigned shift = 0; shift < 32; shift += kBitsOf<T>)
          sum += std::abs(int64_t(T(a >> shift)) - T(b >> shift));
        return sum;
      });
}

U32 permuteBytes(U32 high, U32 low, U32 selectors) {
  U64 bytes = llvm::Make_64(high, low);
  U32 result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    unsigned selector = (selectors >> shift) & 0xff;
    U32 byte = selector == 12 ? 0 : 0xff;
    if (selector < 8)
      byte = (bytes >> (8 * selector)) & 0xff;
    else if (selector < 12) // The sign of a 16-bit word.
      byte *= (bytes >> ((16 * (selector - 8)) + 15)) & 1;
    result |= byte << shift;
  }
  return result;
}

void addBitFields(LaneTable &table) {
  table.add({"bfe_u32"}, [](U32 a, U32 offset, U32 width) {
    return extractField(a, offset, width % 32);
  });
  table.add({"bfe_i32"}, [](int32_t a, U32 offset, U32 width) {
    return extractField(a, offset, width % 32);
  });
  table.add({"bfi_b32"},
            [](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); });
  table.add({"bfm_b32"}, [](U32 width, U32 offset) {
    return fieldMask<U32>(width, offset);
  });
  table.add({"alignbit_b32"}, [](U32 high, U32 low, U32 bits) {
    return U32(llvm::Make_64(high, low) >> (bits % 32));
  });
  table.add({"alignbyte_b32"}, [](U32 high, U32 low, U32 bytes) {
    return U32(llvm::Make_64(high, low) >> (8 * (bytes % 4)));
  });
  table.add({"perm_b32"},
            [](U32 a, U32 b, U32 c) { return permuteBytes(a, b, c); });
  table.add({"bfrev_b32"}, [](U32 a) { return llvm::reverseBits(a); });
  table.add({"bcnt_u32_b32"},
            [](U32 a, U32 b) { return llvm::popcount(a) + b; });
  table.add({"ffbl_b32", "ctz_i32_b32"},
            [](U32 a) { return findLowestOne(a); });
  table.add({"ffbh_u32", "clz_i32_u32"},
            [](U32 a) { return findHighestOne(a); });
  table.add({"ffbh_i32", "cls_i32"},
            [](int32_t a) { return findFirstUnlikeSign(a); });
  table.add<U32(U32, U32, LaneId)>(
      {"mbcnt_lo_u32_b32"}, [](U32 mask, U32 sum, U32 lane) {
        return llvm::popcount(mask & fieldMask<U64>(lane, 0)) + sum;
      });
  table.add<U32(U32, U32, LaneId)>(
      {"mbcnt_hi_u32_b32"}, [](U64 mask, U32 sum, U32 lane) {
        return llvm::popcount((mask << 32) & fieldMask<U64>(lane, 0)) + sum;
      });
}

template <typename Byte>
uint16_t packSaturatedBytes(int64_t low, int64_t high) {
  return uint8_t(saturate<Byte>(low)) | (uint8_t(saturate<Byte>(high)) << 8);
}

void addIntegerPacking(LaneTable &table) {
  table.add({"cvt_u32_u16"}, [](uint16_t a) { return U32(a); });
  table.add({"cvt_i32_i16"}, [](int16_t a) { return int32_t(a); });
  table.add({"cvt_pk_u16_u32"}, [](U32 a, U32 b) {
    return packHalves(saturate<uint16_t>(a), saturate<uint16_t>(b));
  });
  table.add({"cvt_pk_i16_i32"}, [](int32_t a, int32_t b) {
    return packHalves(saturate<int16_t>(a), saturate<int16_t>(b));
  });
  table.add({"sat_pk_u8_i16"}, [](U32 a) {
    return packSaturatedBytes<uint8_t>(int16_t(a), int16_t(a >> 16));
  });
  table.add({"ashr_pk_i8_i32"}, [](int32_t a, int32_t b, U32 by) {
    return packSaturatedBytes<int8_t>(shiftRight(a, by), shiftRight(b, by));
  });
  table.add({"ashr_pk_u8_i32"}, [](int32_t a, int32_t b, U32 by) {
    return packSaturatedBytes<uint8_t>(shiftRight(a, by), shiftRight(b, by));
  });
}

} // namespace

void addIntegerOperations(LaneTable &table) {
  addArithmeticOf<uint16_t>(table, "u16");
  addArithmeticOf<int16_t>(table, "i16");
  addArithmeticOf<U32>(table, "u32");
  addArithmeticOf<int32_t>(table, "i32");
  addCarryArithmetic(table);
  addMultiplications(table);
  addIntegerDots<4>(table);
  addIntegerDots<8>(table);
  addIntegerDots<16>(table);
  addShiftsOf<uint16_t>(table);
  addShiftsOf<U32>(table);
  addShiftsOf<U64>(table);
  addLogicOf<uint16_t>(table);
  addLogicOf<U32>(table);
  addFusedLogic(table);
  addSumOfDifferences<uint8_t>(table);
  addSumOfDifferences<uint16_t>(table);
  addSumOfDifferences<U32>(table);
  addBitFields(table);
  addIntegerPacking(table);
  table.add({"mov_b64"}, [](U64 a) { return a; });
  for (llvm::StringRef move :
       {"accvgpr_read_b32", "accvgpr_write_b32", "accvgpr_mov_b32",
        "movrels_b32", "movreld_b32", "movrelsd_b32"})
    table.derive(move, "mov_b32");
}

} // namespace tilewright::amdgpu::emulator
