// NVIDIA's own passes on GPU IR. Passes.td describes them.

#pragma once

#include "backends/nvptx/IR/Dialect.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tilewright::nvptx {

inline constexpr llvm::StringLiteral kResidentProgramsAttr =
    "nvg.resident_programs";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "backends/nvptx/Transforms/Passes.h.inc"

} // namespace tilewright::nvptx
