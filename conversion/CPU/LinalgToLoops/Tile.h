// Where the elements of a tensor are, and loops over them.

#pragma once

#include "dialects/cpu/IR/Builder.h"

namespace tilewright::cpu {

/// Element `i` is at `base + sum(i[d] * strides[d])` if it lies within `sizes`,
/// and is `other` if not. A uniform tile has no base, and is `other`
/// throughout.
struct Tile {
  mlir::RankedTensorType type;
  mlir::Value base;
  Values strides;
  /// Empty if every element is in memory.
  Values sizes;
  mlir::Value other;
  /// If not empty, the elements below these indices are `other` too.
  Values starts;

  static Tile uniform(mlir::Type type, mlir::Value element);
  /// A new row-major buffer in the scratch area.
  static Tile allocate(Builder &builder, mlir::Type type);
  static Tile rowMajor(Builder &builder, mlir::Type type, mlir::Value base);

  /// Whether every element is in memory, in row-major order without gaps.
  bool isDense() const;
  /// Whether `other` has no place along `dim` below `extent`, by their forms.
  bool isWholeAlong(unsigned dim, mlir::Value extent) const;
  Values getExtents(Builder &builder) const {
    return builder.indices(type.getShape());
  }

  /// Whether the element at `indices` is in memory.
  mlir::Value contains(Builder &builder, mlir::ValueRange indices) const;
  mlir::Value getAddress(Builder &builder, mlir::ValueRange indices) const;
  mlir::Value read(Builder &builder, mlir::ValueRange indices) const;
  /// Writes nothing outside `sizes`.
  void write(Builder &builder, mlir::ValueRange indices,
             mlir::Value element) const;

  /// The tile that starts `count` elements further along `dim`.
  Tile shifted(Builder &builder, unsigned dim, mlir::Value count) const;
};

using Tiles = llvm::SmallVector<Tile, 2>;

/// The sizes of a `DemandAnalysis::Demand`, or of `shape` where it has none.
Values getExtents(Builder &builder, llvm::ArrayRef<mlir::Value> demand,
                  llvm::ArrayRef<int64_t> shape);

/// The element that `map` gives for the iteration at `indices`.
Values applyMap(Builder &builder, mlir::AffineMap map,
                mlir::ValueRange indices);

/// An `scf.parallel` from zero to `extents`, or just its body if there are
/// none. Then the result is null.
mlir::Operation *
buildNest(Builder &builder, mlir::ValueRange extents,
          llvm::function_ref<void(mlir::ValueRange indices)> body);

/// Copies the elements below `extents`, in the nest that it gives.
mlir::Operation *copyTile(Builder &builder, const Tile &from, const Tile &to,
                          mlir::ValueRange extents);

/// A dense copy in the scratch area.
Tile copyToScratch(Builder &builder, const Tile &tile);

/// `view` in a new buffer. That is contiguous along the same dimension, and has
/// no stride where `isBroadcast` says so, which keeps those strides constant
/// when the two are selected between.
Tile allocateLike(Builder &builder, const Tile &view,
                  llvm::function_ref<bool(unsigned dim)> isBroadcast);

/// One of two tiles that differ only in their bases and strides.
Tile selectTile(Builder &builder, mlir::Value condition, const Tile &ifTrue,
                const Tile &ifFalse);

/// `view`, moved to the scratch area if `condition` holds at run time.
Tile snapshotIf(Builder &builder, const Tile &view, mlir::Value condition);

/// False only if no two elements of `view` share an address.
mlir::Value mayRepeatAddresses(Builder &builder, const Tile &view);

/// The lowest address of a view, and the distance from there to its last byte.
std::pair<mlir::Value, mlir::Value> buildFootprint(Builder &builder,
                                                   const Tile &view);

/// Whether the address ranges of two views meet.
mlir::Value mayOverlap(Builder &builder, const Tile &first, const Tile &second);

} // namespace tilewright::cpu
