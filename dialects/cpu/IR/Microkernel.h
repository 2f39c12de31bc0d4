// The interface between a matrix product and the instructions that compute it.
//
// Shared code cuts the result into *blocks*, and a *microkernel* computes one
// block from one *panel* of each operand: some rows of the left matrix, and
// some columns of the right one. Each panel spans the *depth*, K, or as much
// of it as fits in the cache; the microkernel then sees a shallower product.
//
//   for each panel of the left matrix:     packLhs, if the plan asks for it
//   for each panel of the right matrix:    packRhs, if the plan asks for it
//     for each panel of the left matrix:   emit
//
// *Packing* copies a panel to scratch, in the order in which the microkernel
// reads it. The depth is cut into groups, and the panel holds the first group
// of each of its rows or columns, then the second group of each, and so on.
// With a `depthGroup` of 2, three columns of the right matrix become:
//
//   a0 b0 c0
//   a1 b1 c1    ->    a0 a1 b0 b1 c0 c1    a2 a3 b2 b3 c2 c3
//   a2 b2 c2
//   a3 b3 c3
//
// A microkernel that needs more memory creates a `cpu.scratch`.

#pragma once

#include "dialects/cpu/IR/Builder.h"

namespace tilewright::cpu {

/// The static shape and the types of a product.
struct Product {
  int64_t rows;
  int64_t columns;
  int64_t depth;
  mlir::Type operandType;
  mlir::Type resultType;
};

struct Packing {
  /// Operands are extended to this type, or keep their bits if it is as wide.
  mlir::Type element;
  /// How many neighbours along the depth stay together.
  int64_t depthGroup = 1;
};

/// A microkernel's answer to a product. An operand with no packing is read in
/// place, with contiguous rows.
struct BlockPlan {
  /// The height of a block. If the left matrix is not packed, the blocks at the
  /// bottom of the result may be lower.
  int64_t rows;
  /// One row of a block, which gives its width.
  mlir::VectorType rowType;
  /// Zeros pad a packed panel's depth to a multiple of this, which must itself
  /// be a multiple of each `depthGroup`.
  int64_t depthStep = 1;
  std::optional<Packing> lhs;
  std::optional<Packing> rhs;
  /// Whether the right matrix should stay in place when, at run time, only one
  /// block would read each of its panels.
  bool isRhsPackingOptional = false;
  /// Whether it extends a right matrix that is narrower than the left one.
  /// Otherwise such a matrix is always packed.
  bool extendsRhs = false;
  /// How many right panels of a fixed width to pack at a time. Each left panel
  /// then meets them all in turn, and so is fetched less often. Several panels
  /// with no groups always get the shared packing.
  int64_t rhsPanels = 1;
};

/// Columns of the right matrix, in place or packed.
struct Panel {
  mlir::Value address;
  /// The bytes from one row to the next, or from one packed group to the next.
  mlir::Value stride;
  mlir::Type element;
  /// How many columns may be read. Null means all that a block has.
  mlir::Value length;
  /// The bytes from one column to the next. In each panel that a microkernel
  /// gets this is null, and the columns are neighbours.
  mlir::Value columnStride;
};

/// One block of the result, and where its operands are.
struct ResultBlock {
  /// Its rows in the result. If the left matrix is packed, there are always
  /// `BlockPlan::rows`, and the last valid row repeats to fill the block.
  Values rows;
  mlir::Value firstColumn;
  /// How many of its columns are valid. Null means all.
  mlir::Value length;
  /// The address of the first element of each row of the left matrix, in place
  /// or packed.
  Values lhsRows;
  Panel rhs;
  /// Whether it runs so rarely that small code matters more than speed.
  bool isCold = false;
};

/// Builds the code that replaces one `cpu.matmul`.
class ProductBuilder : public Builder {
public:
  ProductBuilder(MatmulOp op, MachineAttr machine, const BlockPlan &plan)
      : Builder(op), op(op), machine(machine), plan(plan) {}

  /// The address of a block's `row` in `op`'s `init` or `out`.
  Value locate(Value matrix, const ResultBlock &block, Value row);
  /// The initial value of each row of a block, as a `BlockPlan::rowType`.
  Values loadSums(const ResultBlock &block);
  /// Stores the valid columns of each row.
  void storeSums(const ResultBlock &block, mlir::ValueRange sums);

  /// Converts exactly to a wider `element`, or keeps the bits if it is as wide.
  Value widen(Value vector, mlir::Type element);
  /// The row at `address` in a panel with no groups, extended to `element`.
  Value loadRow(const Panel &panel, Value address, mlir::Type element);

  /// `sum + lhs * rhs` in the first `length` lanes, or in all if that is null.
  /// The factors may be narrower than `sum`.
  Value multiplyAdd(Value lhs, Value rhs, Value sum, Value length);

  /// The bytes from one group of a packed right panel to the next.
  Value getPackedStride();

  /// The packing that a microkernel gets unless it has a faster way.
  void packLhs(mlir::ValueRange rows, Value panel);
  void packRhs(const Panel &source, Value panel);

  /// Calls `accesses` with `length`. Where masks are slow, whole rows get a
  /// call of their own, with a null length.
  Values withLength(Value length, llvm::function_ref<Values(Value)> accesses);

  MatmulOp op;
  MachineAttr machine;
  BlockPlan plan;
};

} // namespace tilewright::cpu

#include "dialects/cpu/IR/Microkernel.h.inc"

namespace tilewright::cpu {

/// The first of the machine's microkernels that takes `product`, and its plan.
std::optional<std::pair<MicrokernelAttr, BlockPlan>>
selectMicrokernel(MachineAttr machine, const Product &product);

/// Makes `#cpu.vector_fma` a microkernel.
void attachVectorFmaModel(mlir::MLIRContext &context);

} // namespace tilewright::cpu
