// The `ttg` dialect: layout attributes, and the operations that move tensors
// between layouts and memories. Layouts.h has the queries on them.

#pragma once

#include "dialects/tt/IR/Dialect.h"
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

/// In bytes. With less than `best`, the operation works in rounds.
struct ScratchNeed {
  static ScratchNeed exactly(unsigned bytes) { return {bytes, bytes, bytes}; }

  unsigned best = 0;
  /// Costs only a few more barriers.
  unsigned good = 0;
  unsigned least = 0;
};

template <typename Op>
// NOLINTNEXTLINE(*-crtp-constructor-accessibility): mlir::Op derives from it.
class AnyOperandLayout : public mlir::OpTrait::TraitBase<Op, AnyOperandLayout> {
};

/// The shape of the first tensor among the results of `op`, or else among its
/// operands.
llvm::ArrayRef<int64_t> getFirstTensorShape(mlir::Operation *op);

/// The shape that the layout of `op` describes.
llvm::ArrayRef<int64_t> getLayoutShape(mlir::Operation *op);

/// The default layout rule, in both directions: `layout` if the operand has the
/// shape of its operation's layout, and otherwise null.
mlir::Attribute shareLayout(mlir::OpOperand &use, mlir::Attribute layout);

} // namespace tilewright::ttg

#include "dialects/ttg/IR/Dialect.h.inc"
#include "dialects/ttg/IR/Interfaces.h.inc"
#include "dialects/ttg/IR/OpInterfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/ttg/IR/Attributes.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/ttg/IR/Types.h.inc"

#define GET_OP_CLASSES
#include "dialects/ttg/IR/Ops.h.inc"
