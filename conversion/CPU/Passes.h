// The conversions of the CPU pipeline, from Triton IR to the LLVM dialect.
// Passes.td documents them.

#pragma once

#include "dialects/cpu/IR/Dialect.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace tilewright::cpu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "conversion/CPU/Passes.h.inc"

} // namespace tilewright::cpu
