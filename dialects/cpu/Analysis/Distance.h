// The distance between two integers, where their definitions show it.

#pragma once

#include "dialects/cpu/Analysis/IndexAnalysis.h"

namespace tilewright::cpu {

/// `to - from`, modulo the size of their type, if that is a constant. For
/// `p + 4 * i` and `p + 4 * (i + 1)` it is 4. With `Extensions::Linear` the
/// answer is a guess, which is wrong if a narrower integer wraps around.
std::optional<int64_t>
getConstantDistance(mlir::Value from, mlir::Value to,
                    Extensions extensions = Extensions::Opaque);

} // namespace tilewright::cpu
