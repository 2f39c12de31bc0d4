// What a row's loop computes on vectors, and how many registers that takes.

#pragma once

#include "dialects/cpu/Analysis/IndexAnalysis.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilewright::cpu {

class VectorBody {
public:
  explicit VectorBody(mlir::scf::ParallelOp loop);

  IndexAnalysis &getAnalysis() { return analysis; }
  bool varies(mlir::Value value) const { return analysis.dependsOn(value, 0); }

  /// The operations that run for every strip of the row, in order.
  llvm::ArrayRef<mlir::Operation *> getOperations() const { return operations; }
  /// Those of them whose totals can stay in registers: they reduce each row to
  /// one element, or else all the rows to one row.
  llvm::ArrayRef<AccumulateOp> getReductions() const { return reductions; }
  bool reducesColumns() const { return hasColumnTotals; }
  /// The effects whose operands are all the same along the row.
  llvm::ArrayRef<mlir::Operation *> getUniformEffects() const {
    return uniformEffects;
  }

  /// Whether `op` is built from the lane numbers, not from a vector of indices.
  bool readsLaneNumbers(mlir::Operation *op) const;

  /// The width of the widest lane.
  unsigned getLaneBits() const { return laneBits; }

  /// The largest register group that the row fills and that avoids spills.
  unsigned chooseGroup(MachineAttr machine) const;

private:
  void findReductions(bool hasRows);
  llvm::SmallVector<mlir::Value> getVectorOperands(mlir::Operation *op) const;
  mlir::Value getPinnedSplat(mlir::Operation *op) const;
  unsigned countRegisters(MachineAttr machine, unsigned group) const;

  mlir::Value position;
  mlir::Value end;
  IndexAnalysis analysis;
  llvm::SmallVector<mlir::Operation *> operations;
  llvm::SmallVector<AccumulateOp> reductions;
  llvm::SmallVector<mlir::Operation *> uniformEffects;
  llvm::DenseMap<mlir::Value, mlir::Operation *> lastUsers;
  unsigned laneBits = 8;
  bool hasColumnTotals = false;
};

} // namespace tilewright::cpu
