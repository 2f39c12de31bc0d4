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

/// The place to which the value of a `cpu.store_view` is written.
class StoreDestination {
public:
  StoreDestination(Builder &builder, StoreViewOp op);

  const Tile &getTile() const { return tile; }
  /// Scatters what has been written to the tile, if that went to scratch.
  void finish(Builder &builder);

private:
  StoreViewOp op;
  Tile tile;
  Tile buffer;
};

} // namespace tilewright::cpu
