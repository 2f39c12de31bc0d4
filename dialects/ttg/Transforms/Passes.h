// The vendor-neutral passes on GPU IR. Passes.td describes them.

#pragma once

#include "dialects/tt/Transforms/Passes.h"
#include "dialects/ttg/IR/Dialect.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace tilewright::ttg {

/// `ttg-fit-tiles` puts this on a module that still needs several times the
/// registers that there are.
inline constexpr llvm::StringLiteral kOverloadedAttr = "ttg.overloaded";

/// `tt-carry-offsets`, with the options that suit a GPU.
inline std::unique_ptr<mlir::Pass> createCarryOffsets() {
  return tt::createCarryOffsets({.tilesInRegisters = true});
}

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dialects/ttg/Transforms/Passes.h.inc"

} // namespace tilewright::ttg
