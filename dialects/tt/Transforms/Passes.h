// Passes from Triton IR to Triton IR. Passes.td describes each.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"

namespace tilewright::tt {

class DotScaledOp;

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dialects/tt/Transforms/Passes.h.inc"

struct TritonPipelineOptions {
  /// Without this, nothing is unrolled, folded, hoisted or merged.
  bool optimize = true;
  /// Whether descriptors are left to the target's own stages.
  bool keepDescriptors = false;
};

/// The `ttir` stage. It leaves one function of one block, with structured
/// control flow and tensors of plain pointers: the form every backend expects.
void addTritonPasses(mlir::OpPassManager &passes,
                     const TritonPipelineOptions &options);

/// The canonicalization patterns of the wanted dialects, corrected where MLIR's
/// would change a result.
mlir::RewritePatternSet
getCanonicalizations(mlir::MLIRContext *context,
                     llvm::function_ref<bool(mlir::Dialect *)> isWanted);

/// What `tt-expand-dot-scaled` does, for one operation.
void expandDotScaled(mlir::RewriterBase &rewriter, DotScaledOp op);

} // namespace tilewright::tt
