#include "runtime/bundle/Results.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

namespace tilewright {

std::string formatElement(uint64_t bits, ScalarType type) {
  if (isSignedInteger(type)) {
    uint64_t sign = uint64_t{1} << (getBitWidth(type) - 1);
    return std::to_string(static_cast<int64_t>((bits ^ sign) - sign));
  }
  if (!isFloat(type))
    return std::to_string(bits);
  std::ostringstream text;
  text.precision(type == ScalarType::Fp64
                     ? std::numeric_limits<double>::max_digits10
                     : std::numeric_limits<float>::max_digits10);
  text << decodeElement(bits, type);
  return text.str();
}

static bool isClose(uint64_t gotBits, uint64_t wantBits, ScalarType type,
                    const ExpectedResult &result) {
  if (gotBits == wantBits)
    return true;
  double got = decodeElement(gotBits, type);
  double want = decodeElement(wantBits, type);
  if (!std::isfinite(got) || !std::isfinite(want))
    return std::isnan(got) && std::isnan(want);
  // Distinct integers are at least 1 apart, even where doubles merge them.
  double leastError = isFloat(type) ? 0 : 1;
  return std::max(std::abs(got - want), leastError) <=
         result.absoluteTolerance + (result.relativeTolerance * std::abs(want));
}

static MaybeFailure checkResult(const Buffer &buffer,
                                const ExpectedResult &result) {
  ScalarType type = buffer.element;
  uint64_t count = getElementCount(buffer);
  uint64_t wrong = 0;
  std::string first;
  for (uint64_t index = 0; index < count; ++index) {
    uint64_t got = readElement(buffer, index);
    uint64_t want = readElement(result.bytes, type, index);
    if (!isClose(got, want, type, result) && wrong++ == 0)
      first = "element " + std::to_string(index) + " is " +
              formatElement(got, type) + ", but " + formatElement(want, type) +
              " was expected";
  }
  if (wrong == 0)
    return std::nullopt;
  return LaunchFailure{"argument '" + result.name +
                       "': " + std::to_string(wrong) + " of " +
                       std::to_string(count) + " elements are wrong; " + first};
}

MaybeFailure checkResults(const KernelCall &call,
                          std::span<const ExpectedResult> results) {
  for (const ExpectedResult &result : results)
    if (MaybeFailure failure = checkResult(call.buffers[result.buffer], result))
      return failure;
  return std::nullopt;
}

std::string describeRightResults(size_t count) {
  if (count == 0)
    return "the launch expects no results";
  return std::to_string(count) + " of " + std::to_string(count) +
         " results are right";
}

} // namespace tilewright
