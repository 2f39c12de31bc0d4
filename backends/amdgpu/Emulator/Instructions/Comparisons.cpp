// Two values stand in one of four relations, and a comparison is the set of
// relations for which it holds. So one function per type serves them all.
#include "backends/amdgpu/Emulator/Instructions/LaneOperation.h"

#include <cmath>
#include <string>

namespace tilewright::amdgpu::emulator {
namespace {

constexpr uint32_t kLess = 1;
constexpr uint32_t kEqual = 2;
constexpr uint32_t kGreater = 4;
constexpr uint32_t kUnordered = 8;

struct Predicate {
  const char *name;
  uint32_t relations;
};

constexpr auto kPredicates = std::to_array<Predicate>({
    {"f", 0},
    {"lt", kLess},
    {"eq", kEqual},
    {"le", kLess | kEqual},
    {"gt", kGreater},
    {"lg", kLess | kGreater},
    {"ne", kLess | kGreater},
    {"ge", kGreater | kEqual},
    {"o", ~kUnordered},
    {"u", kUnordered},
    {"nge", kLess | kUnordered},
    {"nlg", kEqual | kUnordered},
    {"ngt", ~kGreater},
    {"nle", kGreater | kUnordered},
    {"neq", ~kEqual},
    {"nlt", ~kLess},
    {"t", ~0U},
    {"tru", ~0U},
});

template <typename T>
void addComparisonsOf(LaneTable &table, const std::string &type) {
  table.add<bool(T, T, Immediate)>({"cmp_f_" + type}, [](auto a, auto b,
                                                         uint32_t relations) {
    uint32_t relation =
        (a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0);
    return ((relation == 0 ? kUnordered : relation) & relations) != 0;
  });
  for (const Predicate &predicate : kPredicates)
    table
        .derive("cmp_" + std::string(predicate.name) + "_" + type,
                "cmp_f_" + type)
        .immediate = predicate.relations;
}

/// Numbers the classes as `v_cmp_class` does: signalling and quiet NaN, then
/// from negative infinity up to positive infinity.
template <unsigned Width, unsigned MantissaBits>
unsigned classOf(uint64_t bits) {
  constexpr uint64_t kSign = uint64_t(1) << (Width - 1);
  constexpr uint64_t kSmallestNormal = uint64_t(1) << MantissaBits;
  constexpr uint64_t kInfinity = kSign - kSmallestNormal;
  uint64_t magnitude = bits & (kSign - 1);
  if (magnitude > kInfinity)
    return (magnitude & (kSmallestNormal / 2)) != 0 ? 1 : 0;
  unsigned rank = unsigned(magnitude > 0) +
                  unsigned(magnitude >= kSmallestNormal) +
                  unsigned(magnitude == kInfinity);
  return (bits & kSign) != 0 ? 5 - rank : 6 + rank;
}

template <typename Bits, unsigned MantissaBits>
void addClassTest(LaneTable &table, LaneType type) {
  constexpr unsigned kWidth = 8 * sizeof(Bits);
  using Classes = std::conditional_t<kWidth == 16, uint16_t, uint32_t>;
  std::string name = "cmp_class_f" + std::to_string(kWidth);
  table.add({name}, [](Bits bits, Classes classes) {
    return ((classes >> classOf<kWidth, MantissaBits>(bits)) & 1) != 0;
  });
  // The function needs the bits, but constants and modifiers are a float's.
  table.at(name).sources.front() = type;
}

} // namespace

void addComparisons(LaneTable &table) {
  addComparisonsOf<F16>(table, "f16");
  addComparisonsOf<float>(table, "f32");
  addComparisonsOf<double>(table, "f64");
  addComparisonsOf<int16_t>(table, "i16");
  addComparisonsOf<uint16_t>(table, "u16");
  addComparisonsOf<int32_t>(table, "i32");
  addComparisonsOf<uint32_t>(table, "u32");
  addComparisonsOf<int64_t>(table, "i64");
  addComparisonsOf<uint64_t>(table, "u64");
  addClassTest<uint16_t, 10>(table, LaneType::F16);
  addClassTest<uint32_t, 23>(table, LaneType::F32);
  addClassTest<uint64_t, 52>(table, LaneType::F64);
}

} // namespace tilewright::amdgpu::emulator
