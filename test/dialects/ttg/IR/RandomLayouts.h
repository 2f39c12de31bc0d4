#pragma once

#include "dialects/ttg/IR/LinearLayout.h"

#include "llvm/ADT/STLExtras.h"

#include <random>

namespace tilewright::ttg {

/// Spreads the bits of `shape` at random over 64 lanes, 4 warps and registers.
inline LinearLayout makeRandomLayout(llvm::ArrayRef<int64_t> shape,
                                     std::mt19937 &random) {
  Bases bits(random() % 3, 0);
  for (int64_t bit = 1; bit < llvm::product_of(shape); bit *= 2)
    bits.push_back(bit);
  bits.resize(std::max<size_t>(bits.size(), 8));
  llvm::shuffle(bits.begin(), bits.end(), random);
  llvm::ArrayRef<uint32_t> all = bits;
  return LinearLayout::inRegisters(shape, all.drop_front(8), all.take_front(6),
                                   all.slice(6, 2));
}

struct Place {
  uint32_t reg = 0;
  uint32_t lane = 0;
  uint32_t warp = 0;
};

inline uint32_t getElementAt(const LinearLayout &layout, Place place) {
  return layout.apply(Input::Register, place.reg) ^
         layout.apply(Input::Lane, place.lane) ^
         layout.apply(Input::Warp, place.warp);
}

inline Place makeRandomPlace(const LinearLayout &layout, std::mt19937 &random) {
  auto pick = [&](Input input) -> uint32_t {
    return random() % layout.getSize(input);
  };
  return {pick(Input::Register), pick(Input::Lane), pick(Input::Warp)};
}

} // namespace tilewright::ttg
