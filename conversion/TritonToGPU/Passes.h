// The pass that gives Triton IR its layouts. Passes.td describes it.

#pragma once

#include "dialects/ttg/IR/Dialect.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tilewright::ttg {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "conversion/TritonToGPU/Passes.h.inc"

} // namespace tilewright::ttg
