// The `ttg` dialect: layout attributes, and the operations that move tensors
// between layouts and memories. Layouts.h has the queries on them.

#pragma once

#include "dialects/ttg/IR/Interfaces.h"
#include "dialects/ttg/IR/LinearLayout.h"

#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace tilewright::ttg {

struct SharedMemory : mlir::SideEffects::Resource::Base<SharedMemory> {
  llvm::StringRef getName() final { return "<SharedMemory>"; }
};

struct PrivateMemory : mlir::SideEffects::Resource::Base<PrivateMemory> {
  llvm::StringRef getName() final { return "<PrivateMemory>"; }
};

/// The groups of asynchronous copies that have not been waited for.
struct CopyQueue : mlir::SideEffects::Resource::Base<CopyQueue> {
  llvm::StringRef getName() final { return "<CopyQueue>"; }
};

/// In shared memory, `size` unused elements follow every `interval` elements.
struct Padding {
  uint32_t interval = 0;
  uint32_t size = 0;

  bool operator==(const Padding &) const = default;
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM asks for this name.
  friend llvm::hash_code hash_value(Padding padding) {
    return llvm::hash_combine(padding.interval, padding.size);
  }
};

/// The module attributes that give the size of a workgroup.
inline constexpr llvm::StringLiteral kNumWarpsAttr = "ttg.num-warps";
inline constexpr llvm::StringLiteral kWarpSizeAttr = "ttg.threads-per-warp";

/// On a barrier: it does not wait for accesses to global memory.
inline constexpr llvm::StringLiteral kSharedOnlyAttr = "ttg.shared_only";

/// On a dot: the memory accesses before it are for later dots, so its
/// instructions may be spread among them.
inline constexpr llvm::StringLiteral kPrefetchedAttr = "ttg.prefetched";

} // namespace tilewright::ttg

#include "dialects/ttg/IR/Dialect.h.inc"
#include "dialects/ttg/IR/Interfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/ttg/IR/Attributes.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/ttg/IR/Types.h.inc"

#define GET_OP_CLASSES
#include "dialects/ttg/IR/Ops.h.inc"
