// What a row's loop computes on vectors.

#pragma once

#include "conversion/CPU/LoopsToVector/Bundles.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilewright::cpu {

class VectorBody {
public:
  VectorBody(mlir::scf::ParallelOp loop, MachineAttr machine);

  IndexAnalysis &getAnalysis() const { return analysis; }
  bool varies(mlir::Value value) const { return analysis.dependsOn(value, 0); }

  /// The operations that run for every strip of the row, in order.
  llvm::ArrayRef<mlir::Operation *> getOperations() const { return operations; }
  /// Those of them whose totals can stay in registers: they reduce each row to
  /// one element, or else all the rows to one row.
  llvm::ArrayRef<AccumulateOp> getReductions() const { return reductions; }
  bool reducesColumns() const { return hasColumnTotals; }
  /// The loads of values that pass from row to row, and can stay in registers.
  llvm::ArrayRef<LoadOp> getCarriedLoads() const { return carriedLoads; }
  /// Whether totals or carried values stay in registers down the columns.
  bool keepsColumns() const { return hasColumnTotals || !carriedLoads.empty(); }
  /// The effects whose operands are all the same along the row.
  llvm::ArrayRef<mlir::Operation *> getUniformEffects() const {
    return uniformEffects;
  }

  /// The segment, or the divisions, that `op` is built together with; or null.
  const Bundle *getBundle(mlir::Operation *op) const;
  /// The operands of `op` that have to be vectors.
  llvm::SmallVector<mlir::Value> getVectorOperands(mlir::Operation *op) const;

  /// Whether `op` gives an integer that is linear along the row, or tests one
  /// against a size. It is then built from the lane numbers, not from vectors.
  bool readsLaneNumbers(mlir::Operation *op) const;

  /// If the loop only looks for the first index at which a condition holds:
  /// that condition. Otherwise null.
  mlir::Value getSoughtCondition() const;

  /// Whether `op` is one of the operations that give the same vector in all
  /// the rows.
  bool isShared(mlir::Operation *op) const;
  bool hasSharedLoads() const;

  /// The width of the widest lane.
  unsigned getLaneBits() const { return laneBits; }

  /// Takes the operations in another order, apart from their bundles.
  void reorder(llvm::SmallVector<mlir::Operation *> order);

private:
  void findOperations(mlir::Block &block);
  void findReductions();
  void findCarriedLoads();

  mlir::Value position;
  bool hasRows;
  mutable IndexAnalysis analysis;
  llvm::SmallVector<mlir::Operation *> operations;
  llvm::SmallVector<AccumulateOp> reductions;
  llvm::SmallVector<mlir::Operation *> uniformEffects;
  llvm::SmallVector<LoadOp> carriedLoads;
  llvm::SmallVector<Bundle> segments;
  llvm::SmallVector<Bundle> divisions;
  unsigned laneBits = 8;
  bool hasColumnTotals = false;
};

} // namespace tilewright::cpu
