#include "core/execute/launchfile/Fill.h"

#include "core/support/Elements.h"
#include "core/support/FloatBits.h"

#include <cmath>
#include <cstring>
#include <numbers>
#include <random>

using namespace llvm;

namespace tilewright {

/// The standard fixes this engine's output, but not that of its distributions.
using Engine = std::mt19937_64;

template <typename Element, typename Generator>
static void generateAs(Buffer &buffer, Generator next) {
  for (size_t at = 0; at < buffer.bytes.size(); at += sizeof(Element)) {
    auto element = static_cast<Element>(next());
    std::memcpy(&buffer.bytes[at], &element, sizeof(Element));
  }
}

template <typename Generator>
static void generate(Buffer &buffer, Generator next) {
  switch (getByteWidth(buffer.element)) {
  case 1:
    return generateAs<uint8_t>(buffer, next);
  case 2:
    return generateAs<uint16_t>(buffer, next);
  case 4:
    return generateAs<uint32_t>(buffer, next);
  default:
    return generateAs<uint64_t>(buffer, next);
  }
}

/// The Box-Muller transform.
static double drawNormal(Engine &engine) {
  uint64_t bits = engine();
  double radius = (static_cast<double>(bits >> 32) + 1) * 0x1p-32;
  double turn = static_cast<uint32_t>(bits) * 0x1p-32;
  return std::sqrt(-2 * std::log(radius)) *
         std::cos(2 * std::numbers::pi * turn);
}

static void fillNormal(Buffer &buffer, Engine &engine) {
  const fltSemantics &format = *getFloatSemantics(buffer.element);
  auto draw = [&] { return encodeFloatBits(drawNormal(engine), format); };
  constexpr size_t kPoolSize = size_t{1} << 16;
  if (getByteWidth(buffer.element) > 2 || getElementCount(buffer) <= kPoolSize)
    return generate(buffer, draw);

  // Rounding to a narrow type is slow and leaves few distinct values, so a
  // large buffer samples from a pool.
  std::vector<uint16_t> pool(kPoolSize);
  std::ranges::generate(pool, draw);
  generate(buffer, [&] { return pool[engine() % kPoolSize]; });
}

void fillBuffer(Buffer &buffer, Fill fill, uint64_t seed) {
  if (fill)
    return generate(buffer, [bits = *fill] { return bits; });
  Engine engine(seed);
  if (isFloat(buffer.element))
    return fillNormal(buffer, engine);
  uint64_t mask = maskTrailingOnes<uint64_t>(getBitWidth(buffer.element));
  generate(buffer, [&] { return engine() & mask; });
}

} // namespace tilewright
