// The vector code for one strip of a row.

#pragma once

#include "conversion/CPU/LoopsToVector/VectorBody.h"

namespace tilewright::cpu {

/// What all the strips of a row share.
struct Row {
  VectorBody &body;
  /// The number of lanes, in the form of any vector that has them.
  mlir::VectorType shape;
  /// Values at index zero, and so the uniform ones, as computed before the
  /// loop.
  mlir::IRMapping scalars;
  /// The stride of each linear address, and of each other linear integer.
  mlir::IRMapping strides;
  /// The vectors that all the rows share, if they were computed ahead of them.
  mlir::IRMapping sharedVectors;

  /// Computes the scalars and the strides at `builder`.
  void prepare(Builder &builder);
};

/// Runs the row's operations on the elements from `start`: a whole vector of
/// them if `length` is null. `totals` are the partial results of the
/// reductions, as scalars, as vectors or null, or else the carried vectors, and
/// their next values are returned.
Values buildStrip(Builder &builder, Row &row, mlir::Value start,
                  mlir::Value length, mlir::ValueRange totals);

/// Computes `sharedVectors` for that strip.
void buildSharedVectors(Builder &builder, Row &row, mlir::Value start,
                        mlir::Value length);

/// The vector of `scalar` for that strip, with none of the row's effects.
mlir::Value buildVectorOf(mlir::Value scalar, Builder &builder, Row &row,
                          mlir::Value start, mlir::Value length);

} // namespace tilewright::cpu
