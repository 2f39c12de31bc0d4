// Lets the vectors of a nest span several of its rows.

#pragma once

#include "conversion/CPU/LinalgToLoops/Tile.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilewright::cpu {

/// A tile, and the element of it that each iteration of a nest accesses.
struct NestOperand {
  Tile tile;
  mlir::AffineMap map;
};

/// Rows that are too short to fill a vector are run as one long row, if they
/// follow each other in every operand. Where only a few inputs stand in the way
/// of that, this copies them to scratch in the layout that is needed.
void packShortRows(Builder &builder, mlir::linalg::GenericOp nest,
                   mlir::ValueRange extents,
                   llvm::MutableArrayRef<NestOperand> inputs,
                   llvm::ArrayRef<NestOperand> outputs);

} // namespace tilewright::cpu
