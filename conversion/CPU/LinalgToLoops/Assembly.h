// Loops around `tt.elementwise_inline_asm`. docs/reference/cpu.md has the
// rules.

#pragma once

#include "conversion/CPU/LinalgToLoops/Collectives.h"
#include "dialects/tt/IR/Dialect.h"

namespace tilewright::cpu {

/// The options of `convert-linalg-to-loops` that describe the assembly
/// language.
struct AssemblySyntax {
  llvm::ArrayRef<std::string> scalarConstraints;
  llvm::ArrayRef<std::string> vectorConstraints;
  llvm::StringRef vectorSetup;
};

/// Gives the results of `op`, or reports its mistake. Scalar results are tiles
/// of rank zero.
mlir::FailureOr<Tiles> lowerAssembly(tt::ElementwiseInlineAsmOp op,
                                     const TileTable &tiles,
                                     const AssemblySyntax &syntax);

} // namespace tilewright::cpu
