#include "backends/amdgpu/Emulator/Instructions/Dpp.h"

#include "backends/amdgpu/Emulator/Instructions/Builder.h"

#include <functional>

namespace tilewright::amdgpu::emulator {
namespace {

constexpr int kRow = 16;
constexpr int kNoLane = -1;

int withinRow(int lane, int position) {
  return position >= 0 && position < kRow ? (lane / kRow * kRow) + position
                                          : kNoLane;
}

/// `row_bcast:15` feeds each row from the one before, `row_bcast:31` the upper
/// half of the wave from the lower.
int broadcastSource(int lane, int from) {
  int size = from + 1;
  return (lane / size * size) - 1;
}

struct DppPattern {
  const char *modifier;
  int (*sourceOf)(int lane, int amount);
};

constexpr auto kDppPatterns = std::to_array<DppPattern>({
    {"row_shl", [](int l, int n) { return withinRow(l, (l % kRow) + n); }},
    {"row_shr", [](int l, int n) { return withinRow(l, (l % kRow) - n); }},
    {"row_ror",
     [](int l, int n) { return withinRow(l, (l - n) & (kRow - 1)); }},
    {"row_share", withinRow},
    {"row_newbcast", withinRow},
    {"row_xmask", [](int l, int n) { return l ^ n; }},
    {"row_mirror", [](int l, int) { return l ^ 15; }},
    {"row_half_mirror", [](int l, int) { return l ^ 7; }},
    {"row_bcast", broadcastSource},
    {"wave_shl", [](int l, int) { return l == 63 ? kNoLane : l + 1; }},
    {"wave_shr", [](int l, int) { return l - 1; }},
    {"wave_rol", [](int l, int) { return (l + 1) & 63; }},
    {"wave_ror", [](int l, int) { return (l - 1) & 63; }},
});

std::function<int(int)> findDppPattern(Builder &builder) {
  for (const char *name : {"quad_perm", "dpp8"})
    if (auto choices = builder.list(name); !choices.empty())
      return [choices](int lane) {
        int position = lane % int(choices.size());
        return lane - position + int(choices[position]);
      };
  for (const DppPattern &pattern : kDppPatterns) {
    if (std::optional<llvm::StringRef> value =
            builder.modifier(pattern.modifier)) {
      int amount = value->empty() ? 0 : int(builder.integer(pattern.modifier));
      return [=](int lane) { return pattern.sourceOf(lane, amount); };
    }
  }
  return nullptr;
}

} // namespace

std::optional<Dpp> Dpp::decode(Builder &builder) {
  std::function<int(int)> sourceOf = findDppPattern(builder);
  if (!sourceOf)
    return std::nullopt;
  Dpp dpp;
  dpp.readsZero = builder.integer("bound_ctrl") != 0 || builder.flag("dpp8");
  dpp.fetchesInactive = builder.integer("fi") != 0;
  uint64_t rows = builder.integer("row_mask", 0xf);
  uint64_t banks = builder.integer("bank_mask", 0xf);
  for (unsigned lane = 0; lane < builder.waveSize(); ++lane) {
    dpp.sourceLanes[lane] = int8_t(sourceOf(int(lane)));
    dpp.enabledLanes |=
        ((rows >> (lane / kRow)) & (banks >> (lane / 4 % 4)) & 1) << lane;
  }
  return dpp;
}

LaneMask Dpp::apply(PerLane<uint64_t> &values, LaneMask exec) const {
  PerLane<uint64_t> original = values;
  LaneMask written = exec & enabledLanes;
  forEachLane(written, [&](unsigned lane) {
    auto source = static_cast<uint8_t>(sourceLanes[lane]);
    bool valid =
        source < kMostLanes && (fetchesInactive || hasLane(exec, source));
    values[lane] = valid ? original[source] : 0;
    if (!valid && !readsZero)
      written &= ~(LaneMask(1) << lane);
  });
  return written;
}

} // namespace tilewright::amdgpu::emulator
