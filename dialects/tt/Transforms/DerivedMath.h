#pragma once

#include "mlir/IR/PatternMatch.h"

namespace tilewright::tt {

/// The part of `tt-expand-derived-ops` that rewrites operations of `math`.
void addDerivedMathPatterns(mlir::RewritePatternSet &patterns);

} // namespace tilewright::tt
