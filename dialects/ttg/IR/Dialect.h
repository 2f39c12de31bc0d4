// The `ttg` dialect: layout attributes, and the operations that move tensors
// between layouts and memories. Layouts.h has the queries on them.

#pragma once

#include "dialects/ttg/IR/Interfaces.h"
#include "dialects/ttg/IR/LinearLayout.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tilewright::ttg {

struct SharedMemory : mlir::SideEffects::Resource::Base<SharedMemory> {
  llvm::StringRef getName() final { return "<SharedMemory>"; }
};

struct PrivateMemory : mlir::SideEffects::Resource::Base<PrivateMemory> {
  llvm::StringRef getName() final { return "<PrivateMemory>"; }
};

/// The module attributes that give the size of a workgroup.
inline constexpr llvm::StringLiteral kNumWarpsAttr = "ttg.num-warps";
inline constexpr llvm::StringLiteral kWarpSizeAttr = "ttg.threads-per-warp";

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

namespace tilewright::ttg {

/// The buffer that `buffer` is, or is a slot of; null if that is not known.
LocalAllocOp getAllocation(mlir::Value buffer);

} // namespace tilewright::ttg
