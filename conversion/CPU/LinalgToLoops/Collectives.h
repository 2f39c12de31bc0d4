// Loops for the operations on whole tiles that have no Linalg form.

#pragma once

#include "conversion/CPU/LinalgToLoops/Tile.h"
#include "dialects/tt/IR/Dialect.h"

namespace tilewright::cpu {

using Tiles = llvm::SmallVector<Tile, 2>;

/// Both take the operands in dense buffers, which they overwrite, and give the
/// results. A reduction to scalars gives tiles of rank zero.
Tiles lowerReduce(Builder &builder, tt::ReduceOp op, const Tiles &operands);
Tiles lowerScan(Builder &builder, tt::ScanOp op, const Tiles &operands);

/// `operands` are the values, then the mask if there is one.
Tile lowerHistogram(Builder &builder, tt::HistogramOp op,
                    const Tiles &operands);

} // namespace tilewright::cpu
