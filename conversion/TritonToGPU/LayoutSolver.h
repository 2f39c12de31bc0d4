// Chooses a layout for every node, by propagation.
//
// A node that has a layout offers it to its neighbours, forward and backward.
// A neighbour that has none takes it, unless it is an access to memory that
// would suffer, or a computation that many lanes would repeat. Layouts that
// came with the input, or that an operation dictates, propagate first. Then the
// largest node that is left gets the layout that suits it best, and propagates
// it in turn. Where two layouts meet, a conversion is needed.
//
// A cheap node takes every layout that a user asks for, and is later copied
// for each. So indices and masks are never converted.

#pragma once

#include "conversion/TritonToGPU/LayoutNodes.h"

#include "llvm/ADT/MapVector.h"

namespace tilewright::ttg {

struct NodeLayouts {
  llvm::SmallVector<mlir::Value, 2> results;
  llvm::SmallVector<mlir::OpOperand *, 3> operands;
  /// One, or for a cheap node several.
  llvm::SmallVector<mlir::Attribute, 1> layouts;
  bool isCheap = false;
  /// Whether the node had its layout from the start.
  bool isGiven = false;
};

/// In program order.
using LayoutSolution = llvm::MapVector<LayoutNode, NodeLayouts>;

LayoutSolution solveLayouts(mlir::Operation *function);

} // namespace tilewright::ttg
