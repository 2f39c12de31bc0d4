// Views whose offsets or masks wrap around at run time. Their elements pass
// through scratch, where strides and sizes do describe them, so only the scalar
// loop that moves them is extra code.

#pragma once

#include "conversion/CPU/LinalgToLoops/Tile.h"

namespace tilewright::cpu {

/// The view that `op` loads: in the caller's memory, or gathered to scratch.
Tile getLoadedTile(Builder &builder, LoadViewOp op);

/// The view of the caller's memory that `op` stores to, unless it wraps.
Tile getStoredView(StoreViewOp op);

/// Has `write` fill the view that `op` stores to, or scratch that is then
/// scattered.
void writeStoredView(Builder &builder, StoreViewOp op,
                     llvm::function_ref<void(const Tile &)> write);

} // namespace tilewright::cpu
