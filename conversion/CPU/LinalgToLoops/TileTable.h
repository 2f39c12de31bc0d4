// The place of each tensor of a function, while it is being lowered.

#pragma once

#include "conversion/CPU/LinalgToLoops/Tile.h"

#include "llvm/ADT/MapVector.h"

namespace tilewright::cpu {

/// Operations must be lowered in program order, and stay in place until the
/// end: the table reads lifetimes from their uses.
class TileTable {
public:
  Tile lookup(mlir::Value tensor) const { return tiles.at(tensor); }
  void define(mlir::Value tensor, const Tile &tile) { tiles[tensor] = tile; }

  /// Defines the result of `op`, which stays in the caller's memory if only
  /// view stores can come between it and its uses.
  void defineView(Builder &builder, LoadViewOp op);

  /// Moves aside each view that `store` may overwrite while it is needed.
  /// `first` is the store, or the nest that writes in its place. That nest may
  /// update a view in place if `readsInStep` accepts all its uses of the view.
  void protectViews(Builder &builder, StoreViewOp store, mlir::Operation *first,
                    llvm::function_ref<bool(mlir::OpOperand &)> readsInStep);

  /// Whether the owner of `use` may overwrite the dense buffer behind it.
  bool canOverwrite(mlir::OpOperand &use) const;

  /// A dense buffer with the content of `use`, for its owner to overwrite.
  Tile takeOrCopy(Builder &builder, mlir::OpOperand &use) const;

  /// Notes that two tensors live in this buffer, so that neither gives it away.
  void share(const Tile &tile) { sharedBuffers.insert(tile.base); }

private:
  llvm::DenseMap<mlir::Value, Tile> tiles;
  /// Tensors that may still be in the caller's memory, with their last users.
  llvm::MapVector<mlir::Value, mlir::Operation *> views;
  llvm::DenseSet<mlir::Value> sharedBuffers;
};

} // namespace tilewright::cpu
