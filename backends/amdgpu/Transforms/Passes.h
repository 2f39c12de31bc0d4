// AMD's own passes on GPU IR. Passes.td describes them.

#pragma once

#include "backends/amdgpu/IR/Dialect.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tilewright::amdgpu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "backends/amdgpu/Transforms/Passes.h.inc"

} // namespace tilewright::amdgpu
