// Which dimension of a loop nest should run across the vector lanes.

#pragma once

#include "dialects/cpu/Analysis/IndexAnalysis.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilewright::cpu {

/// The address of a `cpu.load`, `cpu.store` or `cpu.accumulate`, and the type
/// of what lies there.
struct Access {
  mlir::Value address;
  mlir::Type type;
};

std::optional<Access> getAccess(mlir::Operation *op);

/// An operation in the body of `nest` that has no vector form, or null.
mlir::Operation *findScalarOnlyOp(mlir::scf::ParallelOp nest,
                                  const IndexAnalysis &analysis);

/// The first store of `nest` that passes a value to the next row, or null.
StoreOp findCarriedStore(mlir::scf::ParallelOp nest);

/// Whether `nest` has any iteration, at run time.
mlir::Value buildIsNotEmpty(Builder &builder, mlir::scf::ParallelOp nest);

/// Whether a store's address is irregular, so that iterations may share it.
bool scatters(mlir::scf::ParallelOp nest, const IndexAnalysis &analysis);

/// Whether the rows of `outer` follow each other without a gap in every
/// access, and nothing but addresses depends on the two indices.
bool areRowsAdjacent(mlir::scf::ParallelOp nest, unsigned outer,
                     unsigned inner);

/// How many neighbours one strided store should write, where it can.
constexpr int64_t kStridedFields = 4;

/// Whether the loads of `nest` are contiguous along `from`, and its one store
/// along `to`.
bool transposes(mlir::scf::ParallelOp nest, IndexAnalysis &analysis,
                unsigned from, unsigned to);

/// The dimension with the least estimated cost for each element: long, and
/// with contiguous accesses. Scattered stores keep their row-major order.
unsigned chooseLaneDimension(mlir::scf::ParallelOp nest,
                             IndexAnalysis &analysis, MachineAttr machine);

} // namespace tilewright::cpu
