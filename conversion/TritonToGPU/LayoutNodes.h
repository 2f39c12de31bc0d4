// The graph that the layout solver works on.
//
// Each layout choice belongs to a *node*. Most nodes are operations, but a
// value that control flow passes along is a node too. The layouts of the values
// that a node defines and uses follow from its own, and often the other way
// around. For an operation, its LayoutRuleOpInterface says how.

#pragma once

#include "dialects/ttg/IR/Layouts.h"

#include "llvm/ADT/PointerUnion.h"

namespace tilewright::ttg {

using LayoutNode = llvm::PointerUnion<mlir::Operation *, mlir::Value>;

LayoutNode getDefiningNode(mlir::Value tensor);
LayoutNode getUsingNode(mlir::OpOperand &use);

/// The shape that a node's layout describes.
llvm::ArrayRef<int64_t> getNodeShape(LayoutNode node);

/// The layout of `tensor` when the node that defines it has `layout`.
mlir::Attribute getResultLayout(mlir::Value tensor, mlir::Attribute layout);

/// The layout that `use` needs when its node has `layout`. Null if any will do.
mlir::Attribute getOperandLayout(mlir::OpOperand &use, mlir::Attribute layout);

/// The inverses of the two above: the node's layout that would give `tensor` or
/// `use` this one. Null if there is none, or no reason to prefer one.
mlir::Attribute inferFromResult(mlir::Value tensor, mlir::Attribute layout);
mlir::Attribute inferFromOperand(mlir::OpOperand &use, mlir::Attribute layout);

} // namespace tilewright::ttg
