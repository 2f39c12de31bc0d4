// Floating-point arithmetic. Where the hardware promises 1 ulp, as for `v_exp`
// and `v_rcp`, the emulator rounds correctly.
#include "backends/amdgpu/Emulator/Instructions/LaneOperation.h"

#include "llvm/ADT/APInt.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <string>

namespace tilewright::amdgpu::emulator {
namespace {

/// IEEE 754 `minimumNumber`: ignores a NaN, and puts -0 below +0.
constexpr auto leastNumber = [](auto a, auto b) {
  if (std::isnan(a))
    return std::isnan(b) ? a + b : b;
  return b < a || (b == a && std::signbit(b)) ? b : a;
};

constexpr auto greatestNumber = [](auto a, auto b) {
  return -leastNumber(-a, -b);
};

constexpr auto leastOrNan = [](auto a, auto b) {
  return std::isunordered(a, b) ? a + b : leastNumber(a, b);
};

constexpr auto greatestOrNan = [](auto a, auto b) {
  return std::isunordered(a, b) ? a + b : greatestNumber(a, b);
};

constexpr auto medianNumber = [](auto a, auto b, auto c) {
  if (std::isunordered(a, b) || std::isnan(c))
    return leastNumber(leastNumber(a, b), c);
  return greatestNumber(leastNumber(a, b),
                        leastNumber(greatestNumber(a, b), c));
};

template <typename T>
void addThreeWayExtremesOf(LaneTable &table, const std::string &type) {
  auto add = [&](const std::string &name, auto function) {
    table.add<T(T, T, T)>({name + type, name + "_num" + type}, function);
  };
  add("med3", medianNumber);
  add("min3", chain(leastNumber, leastNumber));
  add("max3", chain(greatestNumber, greatestNumber));
  add("minmax", chain(leastNumber, greatestNumber));
  add("maxmin", chain(greatestNumber, leastNumber));
  add("minimum3", chain(leastOrNan, leastOrNan));
  add("maximum3", chain(greatestOrNan, greatestOrNan));
  add("minimummaximum", chain(leastOrNan, greatestOrNan));
  add("maximumminimum", chain(greatestOrNan, leastOrNan));
}

/// Independent of the rounding mode.
template <typename T>
T roundHalfToEven(T a) {
  return std::isfinite(a) ? std::copysign(a - std::remainder(a, T(1)), a) : a;
}

template <typename T>
int binaryExponent(T a) {
  int exponent = 0;
  std::frexp(a, &exponent);
  return std::isfinite(a) ? exponent : 0;
}

/// `v_div_fixup`: supplies the special cases of `numerator / denominator`.
template <typename T>
T fixUpQuotient(T quotient, T denominator, T numerator) {
  T exact = numerator / denominator;
  if (exact == 0 || !std::isfinite(exact))
    return exact;
  return std::copysign(quotient, exact);
}

template <typename T, typename Exponent, int Digits>
void addArithmeticOfFloat(LaneTable &table, const std::string &type) {
  table.add<T(T, T)>({"add" + type}, [](auto a, auto b) { return a + b; });
  table.add<T(T, T)>({"sub" + type}, [](auto a, auto b) { return a - b; });
  table.add<T(T, T)>({"subrev" + type}, [](auto a, auto b) { return b - a; });
  table.add<T(T, T)>({"mul" + type}, [](auto a, auto b) { return a * b; });
  table.add<T(T, T, T)>(
      {"fma" + type, "fmaak" + type, "fmamk" + type, "fma_legacy" + type},
      [](auto a, auto b, auto c) { return std::fma(a, b, c); });
  table.derive("fmac" + type, "fma" + type).accumulates = true;

  table.add<T(T)>({"floor" + type}, [](auto a) { return std::floor(a); });
  table.add<T(T)>({"ceil" + type}, [](auto a) { return std::ceil(a); });
  table.add<T(T)>({"trunc" + type}, [](auto a) { return std::trunc(a); });
  table.add<T(T)>({"rndne" + type}, [](auto a) { return roundHalfToEven(a); });
  table.add<T(T)>({"fract" + type}, [](auto a) {
    auto belowOne = 1 - std::ldexp(decltype(a)(1), -Digits);
    return std::min(a - std::floor(a), belowOne);
  });

  table.add<T(T, Exponent)>({"ldexp" + type}, [](auto a, int exponent) {
    // Keeps an f16 that overflows finite until it is rounded.
    constexpr int kLimit = std::is_same_v<T, F16> ? 100 : 4096;
    return std::ldexp(a, std::clamp(exponent, -kLimit, kLimit));
  });
  table.add<T(T)>({"frexp_mant" + type},
                  [](auto a) { return std::ldexp(a, -binaryExponent(a)); });
  table.add<Exponent(T)>({"frexp_exp_i32" + type, "frexp_exp_i16" + type},
                         [](auto a) { return binaryExponent(a); });
  table.add<T(T, T, T)>(
      {"div_fixup" + type, "div_fixup_legacy" + type},
      [](auto a, auto b, auto c) { return fixUpQuotient(a, b, c); });
  table.add<T(T, T)>({"min" + type, "min_num" + type}, leastNumber);
  table.add<T(T, T)>({"max" + type, "max_num" + type}, greatestNumber);
  table.add<T(T, T)>({"minimum" + type}, leastOrNan);
  table.add<T(T, T)>({"maximum" + type}, greatestOrNan);
}

/// The fp32 transcendental unit flushes denormals whatever MODE says.
template <typename T>
double flushIfSingle(double value) {
  if (std::is_same_v<T, float> &&
      std::fabs(float(value)) < std::numeric_limits<float>::min())
    return std::copysign(0.0, value);
  return value;
}

template <typename T, typename Function>
void addTranscendental(LaneTable &table, LaneTable::Names names,
                       Function /*function*/) {
  table.add<T(T)>(names, [](double a) {
    return flushIfSingle<T>(Function{}(flushIfSingle<T>(a)));
  });
}

/// The angle is in turns.
double sineOfTurns(double turns) {
  double reduced = std::remainder(turns, 1.0);
  if (std::fabs(reduced) > 0.25)
    reduced = std::copysign(0.5, reduced) - reduced;
  return std::sin(2 * std::numbers::pi * reduced);
}

template <typename T>
void addTranscendentalsOf(LaneTable &table, const std::string &type) {
  addTranscendental<T>(table, {"rcp" + type, "rcp_iflag" + type},
                       [](double a) { return 1 / a; });
  addTranscendental<T>(table, {"sqrt" + type},
                       [](double a) { return std::sqrt(a); });
  addTranscendental<T>(table, {"rsq" + type},
                       [](double a) { return 1 / std::sqrt(a); });
  addTranscendental<T>(table, {"exp" + type},
                       [](double a) { return std::exp2(a); });
  addTranscendental<T>(table, {"log" + type},
                       [](double a) { return std::log2(a); });
  table.add<T(T)>({"sin" + type}, [](double a) { return sineOfTurns(a); });
  table.add<T(T)>({"cos" + type}, [](double a) {
    return sineOfTurns(0.25 - std::fabs(std::remainder(a, 1.0)));
  });
}

/// What `v_div_scale` and `v_div_fmas` scale by, as a power of two.
template <typename T>
constexpr int kDivisionScale = std::is_same_v<T, float> ? 64 : 128;

/// Scales `value`, the numerator or the denominator, so that the Newton steps
/// of a division meet no denormal. The carry asks to scale the quotient back.
template <typename T>
WithCarry<T> scaleForDivision(T value, T denominator, T numerator) {
  using Limits = std::numeric_limits<T>;
  constexpr int kHugeQuotient = Limits::max_exponent * 3 / 4;
  auto biasedExponent = [](T a) {
    return std::max(binaryExponent(a) - Limits::min_exponent + 1, 0);
  };
  auto isTiny = [](T a) { return std::fabs(a) < Limits::min(); };
  T up = std::ldexp(value, kDivisionScale<T>);
  T down = std::ldexp(value, -kDivisionScale<T>);

  if (numerator == 0 || denominator == 0)
    return {Limits::quiet_NaN(), false};
  if (biasedExponent(numerator) - biasedExponent(denominator) >= kHugeQuotient)
    return {value == denominator ? up : value, true};
  if (isTiny(denominator))
    return {up, false};
  if (isTiny(1 / denominator) && isTiny(numerator / denominator))
    return {value == denominator ? down : value, true};
  if (isTiny(1 / denominator))
    return {down, false};
  if (isTiny(numerator / denominator))
    return {value == numerator ? up : value, true};
  return {biasedExponent(numerator) < Limits::digits ? up : value, false};
}

template <typename T>
void addDivisionStepsOf(LaneTable &table, const std::string &type) {
  table.add({"div_scale" + type},
            [](T a, T b, T c) { return scaleForDivision(a, b, c); });
  table.add<T(T, T, T, Vcc)>({"div_fmas" + type}, [](T a, T b, T c,
                                                     bool scale) {
    if (!scale)
      return std::fma(a, b, c);
    // Scaling before rounding: a denormal quotient must be rounded only once.
    using Wide = long double;
    int exponent = std::fabs(c) >= 1 ? kDivisionScale<T> : -kDivisionScale<T>;
    return T(std::ldexp(std::fma(Wide(a), Wide(b), Wide(c)), exponent));
  });
}

/// `v_trig_preop_f64`: the `segment`th 53 bits of 2/pi that matter for
/// reducing `angle`.
double segmentOfTwoOverPi(double angle, uint32_t segment) {
  constexpr int kBits = 1216;
  constexpr int kDigits = 53;
  static const llvm::APInt fraction(
      kBits,
      "a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a"
      "424dd2e006492eea09d1921cfe1deb1cb129a73ee88235f52ebb4484e99c7026b45f7e41"
      "3991d639835339f49c845f8bbdf9283b1ff897ffde05980fef2f118b5a0a6d1f6d367ecf"
      "27cb09b74f463f669e5fea2d7527bac7ebe5f17b3d0739f78a5292ea6bfb5fb11f8d5d08"
      "56033046fc7b6bab",
      16);
  int exponent = int((llvm::bit_cast<uint64_t>(angle) >> 52) & 0x7ff);
  int skipped = (int(segment % 32) * kDigits) + std::max(exponent - 1077, 0);
  if (skipped + kDigits > kBits)
    return 0;
  uint64_t bits =
      fraction.extractBitsAsZExtValue(kDigits, kBits - skipped - kDigits);
  return std::ldexp(double(bits),
                    -kDigits - skipped + (exponent >= 1968 ? 128 : 0));
}

double flushHalf(double value) {
  return std::fabs(value) < 0x1p-14 ? std::copysign(0.0, value) : value;
}

/// The unfused multiply-adds, which always flush denormals.
void addUnfusedMultiplyAdds(LaneTable &table) {
  table.add({"mad_f32", "madak_f32", "madmk_f32"},
            [](float a, float b, float c) {
              auto flush = [](double value) {
                return float(flushIfSingle<float>(value));
              };
              return flush(flush(flush(a) * flush(b)) + flush(c));
            });
  table.add<F16(F16, F16, F16)>(
      {"mad_f16", "madak_f16", "madmk_f16", "mad_legacy_f16"},
      [](double a, double b, double c) {
        double product =
            decodeFloat(kF16, encodeFloat(kF16, flushHalf(a) * flushHalf(b)));
        return flushHalf(flushHalf(product) + flushHalf(c));
      });
  table.derive("mac_f32", "mad_f32").accumulates = true;
  table.derive("mac_f16", "mad_f16").accumulates = true;
  table.add({"mul_legacy_f32", "mul_dx9_zero_f32"},
            [](float a, float b) { return a == 0 || b == 0 ? 0.0F : a * b; });
}

void addFloatDots(LaneTable &table) {
  auto dot = [](RealPair a, RealPair b, double c) {
    return (a[0] * b[0]) + (a[1] * b[1]) + c;
  };
  table.add<float(PairOf<F16>, PairOf<F16>, float)>({"dot2_f32_f16"}, dot);
  table.add<float(PairOf<Bf16>, PairOf<Bf16>, float)>({"dot2_f32_bf16"}, dot);
  table.add<F16(PairOf<F16>, PairOf<F16>, F16)>({"dot2_f16_f16"}, dot);
  table.add<Bf16(PairOf<Bf16>, PairOf<Bf16>, Bf16)>({"dot2_bf16_bf16"}, dot);
  for (std::string type : {"_f32_f16", "_f32_bf16"})
    for (std::string name : {"dot2c", "dot2acc"})
      table.derive(name + type, "dot2" + type).accumulates = true;

  table.add<float(PairOf<F16>, PairOf<F16>, float)>(
      {"dot2_f32_f16 flushing"}, [](RealPair a, RealPair b, double c) {
        auto flush = [](double x) { return std::abs(x) < 0x1p-14 ? 0 : x; };
        return (flush(a[0]) * flush(b[0])) + (flush(a[1]) * flush(b[1])) + c;
      });
  table.derive("dot2c_f32_f16 flushing", "dot2_f32_f16 flushing").accumulates =
      true;
}

} // namespace

void addFloatOperations(LaneTable &table) {
  addArithmeticOfFloat<F16, int16_t, 11>(table, "_f16");
  addArithmeticOfFloat<float, int32_t, 24>(table, "_f32");
  addArithmeticOfFloat<double, int32_t, 53>(table, "_f64");
  addThreeWayExtremesOf<F16>(table, "_f16");
  addThreeWayExtremesOf<float>(table, "_f32");
  addTranscendentalsOf<F16>(table, "_f16");
  addTranscendentalsOf<float>(table, "_f32");
  addTranscendentalsOf<double>(table, "_f64");
  addDivisionStepsOf<float>(table, "_f32");
  addDivisionStepsOf<double>(table, "_f64");
  addUnfusedMultiplyAdds(table);
  addFloatDots(table);
  table.add({"trig_preop_f64"}, [](double angle, uint32_t segment) {
    return segmentOfTwoOverPi(angle, segment);
  });
  table.derive("fma_mix_f32", "fma_f32");
  table.add<F16(float, float, float)>(
      {"fma_mixlo_f16", "fma_mixhi_f16"},
      [](float a, float b, float c) { return std::fma(a, b, c); });
}

} // namespace tilewright::amdgpu::emulator
