// Comparisons that only say where a part of a loop's range ends.

#pragma once

#include "dialects/cpu/Analysis/IndexAnalysis.h"

namespace tilewright::cpu {

/// `position < limit`, or `<=` if inclusive; or the negation of that. The
/// position rises by one with each step along `dim`, and nothing else changes.
struct Bound {
  mlir::Value position;
  mlir::Value limit;
  unsigned dim;
  bool isInclusive;
  bool isNegated;
};

std::optional<Bound> matchBound(mlir::arith::CmpIOp op,
                                IndexAnalysis &analysis);

/// How many of `first, first + 1, ...` are below `limit`, or at most `limit`
/// if `isInclusive`, up to `extent`.
mlir::Value countBelow(Builder &builder, mlir::Value first, mlir::Value limit,
                       bool isInclusive, int64_t extent);

} // namespace tilewright::cpu
