// What the passes that rebuild views have in common.

#pragma once

#include "dialects/cpu/IR/Builder.h"

namespace tilewright::cpu {

/// The operands of a `cpu.load_view` or a `cpu.store_view` that say where it
/// is.
struct ViewLayout {
  mlir::RankedTensorType type;
  mlir::Value base;
  Values strides;
  Values sizes;
  Values starts;
  /// Null if nothing can wrap.
  mlir::Value wraps;

  static ViewLayout of(LoadViewOp op);
  static ViewLayout of(StoreViewOp op);

  void wrapIf(Builder &builder, mlir::Value condition);
};

struct ViewElement {
  mlir::Value address;
  mlir::Value mask;
};

/// The element at `indices` of a view with that layout and that region, whether
/// it wraps or not.
ViewElement buildElement(Builder &builder, const ViewLayout &layout,
                         mlir::Region &exact, mlir::ValueRange indices);

using ElementBuilder = llvm::function_ref<ViewElement(mlir::ValueRange)>;

/// `element` is called only if the view may wrap.
mlir::Value createLoadView(Builder &builder, const ViewLayout &layout,
                           mlir::Value other, ElementBuilder element);
StoreViewOp createStoreView(Builder &builder, const ViewLayout &layout,
                            mlir::Value tile, ElementBuilder element);

} // namespace tilewright::cpu
