#include "runtime/bundle/Elements.h"

#include <algorithm>
#include <cmath>

namespace tilewright {

bool isCloseEnough(double got, double want, bool isFloat,
                   double relativeTolerance, double absoluteTolerance) {
  if (!std::isfinite(got) || !std::isfinite(want))
    return std::isnan(got) && std::isnan(want);
  // Distinct integers are at least 1 apart, even where doubles merge them.
  double leastError = isFloat ? 0 : 1;
  return std::max(std::abs(got - want), leastError) <=
         absoluteTolerance + (relativeTolerance * std::abs(want));
}

} // namespace tilewright
