// Whether the integers of a loop nest wrap around between its iterations.

#pragma once

#include "dialects/cpu/Analysis/IndexAnalysis.h"

#include "llvm/ADT/SetVector.h"

namespace tilewright::cpu {

/// Adds the extensions of narrower integers through which `value`, which is
/// linear along `dim`, depends on `dim`.
void findExtensions(const IndexAnalysis &analysis, mlir::Value value,
                    unsigned dim,
                    llvm::SetVector<mlir::Operation *> &extensions);

/// Builds the conditions under which an analysis with `Extensions::Linear` is
/// wrong. Each is the constant `false` if value ranges rule it out, and else
/// takes a few scalar instructions.
///
/// Wrapping arithmetic on indices always gives `first + sum(stride * index)`
/// modulo 2^32. So it does no harm if a step on the way wraps, as long as that
/// sum itself stays within the 32-bit range.
class WrapCheck {
public:
  /// Each index runs from zero to its extent. `atOrigin` is as `known` in
  /// `IndexAnalysis::buildCopy`.
  WrapCheck(Builder &builder, IndexAnalysis &analysis, mlir::ValueRange extents,
            mlir::IRMapping &atOrigin)
      : builder(builder), analysis(analysis), extents(extents),
        atOrigin(atOrigin) {}

  /// Whether an integer wraps before it is extended into the affine `value`.
  mlir::Value buildForExtensions(mlir::Value value);

  /// Whether that happens, or `value` itself passes the largest signed integer.
  /// It must grow by one with each step along `dim`, which has a constant
  /// extent.
  mlir::Value buildForCounter(mlir::Value value, unsigned dim);

private:
  mlir::Value buildForExtension(mlir::Operation *extension);

  Builder &builder;
  IndexAnalysis &analysis;
  Values extents;
  mlir::IRMapping &atOrigin;
};

} // namespace tilewright::cpu
