// Conversions that involve a float.
#include "backends/amdgpu/Emulator/Instructions/Bits.h"
#include "backends/amdgpu/Emulator/Instructions/LaneOperation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

namespace tilewright::amdgpu::emulator {
namespace {

/// Rounds toward zero and saturates. NaN gives 0.
template <typename Integer>
Integer toInteger(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value))
    return 0;
  return Integer(std::clamp<double>(value, Limits::min(), Limits::max()));
}

template <typename Float, typename Integer>
void addBothWays(LaneTable &table, const std::string &real,
                 const std::string &integer) {
  table.add<Float(Integer)>({"cvt_" + real + "_" + integer},
                            [](double a) { return a; });
  table.add<Integer(Float)>({"cvt_" + integer + "_" + real},
                            [](double a) { return toInteger<Integer>(a); });
}

void addIntegerConversions(LaneTable &table) {
  addBothWays<F16, int16_t>(table, "f16", "i16");
  addBothWays<F16, uint16_t>(table, "f16", "u16");
  addBothWays<float, int32_t>(table, "f32", "i32");
  addBothWays<float, uint32_t>(table, "f32", "u32");
  addBothWays<double, int32_t>(table, "f64", "i32");
  addBothWays<double, uint32_t>(table, "f64", "u32");
  table.add({"cvt_flr_i32_f32", "cvt_floor_i32_f32"},
            [](float a) { return toInteger<int32_t>(std::floor(a)); });
  table.add({"cvt_rpi_i32_f32", "cvt_nearest_i32_f32"},
            [](float a) { return toInteger<int32_t>(std::floor(a + 0.5)); });
  table.add({"cvt_pk_i16_f32"}, [](float a, float b) {
    return packHalves(toInteger<int16_t>(a), toInteger<int16_t>(b));
  });
  table.add({"cvt_pk_u16_f32"}, [](float a, float b) {
    return packHalves(toInteger<uint16_t>(a), toInteger<uint16_t>(b));
  });

  table.add<float(uint32_t, Immediate)>(
      {"cvt_f32_ubyte0"}, [](uint32_t a, uint32_t byte) {
        return float((a >> (8 * byte)) & 0xff);
      });
  for (uint32_t byte = 1; byte < 4; ++byte)
    table.derive("cvt_f32_ubyte" + std::to_string(byte), "cvt_f32_ubyte0")
        .immediate = byte;
}

void addFloatConversions(LaneTable &table) {
  auto same = [](double a) { return a; };
  table.add<float(double)>({"cvt_f32_f64"}, same);
  table.add<double(float)>({"cvt_f64_f32"}, same);
  table.add<F16(float)>({"cvt_f16_f32"}, same);
  table.add<float(F16)>({"cvt_f32_f16"}, same);
  table.add<float(Bf16)>({"cvt_f32_bf16"}, same);
  table.add<float(PairOf<F16>)>({"cvt_hi_f32_f16"},
                                [](RealPair a) { return a[1]; });

  auto pair = [](double a, double b) { return RealPair{a, b}; };
  table.add<PairOf<F16>(float, float)>({"cvt_pk_f16_f32"}, pair);
  table.add<PairOf<Bf16>(float, float)>({"cvt_pk_bf16_f32"}, pair);
  table.add({"cvt_pkrtz_f16_f32", "cvt_pk_rtz_f16_f32"}, [](float a, float b) {
    return packHalves(encodeFloat(kF16, a, Rounding::TowardZero),
                      encodeFloat(kF16, b, Rounding::TowardZero));
  });
  table.add({"pack_b32_f16"},
            [](uint16_t a, uint16_t b) { return packHalves(a, b); });
  // These functions work on bits, but their modifiers apply to floats.
  table.at("pack_b32_f16").sources = {LaneType::F16, LaneType::F16};
  for (llvm::StringRef name :
       {"pack_b32_f16", "cvt_pkrtz_f16_f32", "cvt_pk_rtz_f16_f32"})
    table.at(name).result = LaneType::PairOfF16;
}

RealPair decodePair(const FloatFormat &format, uint32_t bits, double scale) {
  return {decodeFloat(format, bits) * scale,
          decodeFloat(format, bits >> format.width()) * scale};
}

uint32_t encodePair(const FloatFormat &format, RealPair pair, double scale,
                    Rounding rounding) {
  return encodeFloat(format, pair[0] / scale, rounding) |
         (encodeFloat(format, pair[1] / scale, rounding) << format.width());
}

/// CDNA 3 means the FNUZ formats by `fp8` and `bf8`: its entries end in "fnuz".
template <const FloatFormat &Format>
void addByteFloat(LaneTable &table, const std::string &name,
                  const std::string &variant) {
  table.add({"cvt_f32_" + name + variant},
            [](uint8_t a) { return float(decodeFloat(Format, a)); });
  table.add<PairOf<float>(uint16_t)>(
      {"cvt_pk_f32_" + name + variant},
      [](uint16_t a) { return decodePair(Format, a, 1); });
  table.add<uint16_t(float, float, Overflow)>(
      {"cvt_pk_" + name + "_f32" + variant},
      [](float a, float b, Rounding rounding) {
        return encodePair(Format, {a, b}, 1, rounding);
      });
}

/// Only the exponent of a scale counts.
double scaleOf(float scale) {
  return decodeScale(llvm::bit_cast<uint32_t>(scale) >> 23);
}

/// CDNA 4's conversions with a scale. `Packed` holds two narrow values.
template <const FloatFormat &Format, typename Packed>
void addScaledWidening(LaneTable &table, const std::string &name) {
  auto widen = [](Packed a, float scale) {
    return decodePair(Format, a, scaleOf(scale));
  };
  table.add<PairOf<float>(Packed, float)>({"cvt_scalef32_pk_f32_" + name},
                                          widen);
  table.add<PairOf<F16>(Packed, float)>({"cvt_scalef32_pk_f16_" + name}, widen);
  table.add<PairOf<Bf16>(Packed, float)>({"cvt_scalef32_pk_bf16_" + name},
                                         widen);
}

template <const FloatFormat &Format>
void addScaledByteFloat(LaneTable &table, const std::string &name) {
  addScaledWidening<Format, uint16_t>(table, name);
  auto widen = [](uint8_t a, float scale) {
    return decodeFloat(Format, a) * scaleOf(scale);
  };
  table.add<float(uint8_t, float)>({"cvt_scalef32_f32_" + name}, widen);
  table.add<F16(uint8_t, float)>({"cvt_scalef32_f16_" + name}, widen);

  std::string narrowing = "cvt_scalef32_pk_" + name;
  auto narrow = [](RealPair a, float scale, Rounding rounding) {
    return encodePair(Format, a, scaleOf(scale), rounding);
  };
  table.add<uint16_t(PairOf<F16>, float, Overflow)>({narrowing + "_f16"},
                                                    narrow);
  table.add<uint16_t(PairOf<Bf16>, float, Overflow)>({narrowing + "_bf16"},
                                                     narrow);
  table.add<uint16_t(float, float, float, Overflow)>(
      {narrowing + "_f32"},
      [](float a, float b, float scale, Rounding rounding) {
        return encodePair(Format, {a, b}, scaleOf(scale), rounding);
      });
}

} // namespace

void addConversions(LaneTable &table) {
  addIntegerConversions(table);
  addFloatConversions(table);
  addByteFloat<kFp8>(table, "fp8", "");
  addByteFloat<kBf8>(table, "bf8", "");
  addByteFloat<kFp8Fnuz>(table, "fp8", " fnuz");
  addByteFloat<kBf8Fnuz>(table, "bf8", " fnuz");
  addScaledByteFloat<kFp8>(table, "fp8");
  addScaledByteFloat<kBf8>(table, "bf8");
  addScaledWidening<kFp4, uint8_t>(table, "fp4");
}

} // namespace tilewright::amdgpu::emulator
