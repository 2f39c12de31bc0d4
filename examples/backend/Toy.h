// A backend for an imagined GPU, whose warps have one lane each and run as
// threads of this process. See docs/guides/adding-a-backend.md.

#pragma once

#include "conversion/GPUToLLVM/Interfaces.h"
#include "core/execute/Device.h"
#include "dialects/ttg/IR/Dialect.h"

#include "mlir/Pass/Pass.h"

#include "ToyDialect.h.inc"

#define GET_OP_CLASSES
#include "Toy.h.inc"

namespace toy {

/// Replaces each `tt.scan` that the chip's prefix sum can compute.
std::unique_ptr<mlir::Pass> createFormPrefixSums();

/// The chip's special registers. A kernel's last parameter points to them.
struct Warp {
  uint32_t id;
  tilewright::Grid programId;
  tilewright::Grid grid;
  /// Returns once every warp of the program has called it.
  void (*wait)(const Warp *);
  void *barrier;
};

/// What a binary exports, besides the number of its warps as a `uint32_t`.
using Entry = void(const uint64_t *slots, const Warp *);
constexpr llvm::StringLiteral kEntrySymbol = "toy_entry";
constexpr llvm::StringLiteral kNumWarpsSymbol = "toy_num_warps";

const tilewright::Device &getToyDevice();

} // namespace toy
