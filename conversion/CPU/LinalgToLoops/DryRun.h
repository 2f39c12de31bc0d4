// A copy of a loop with only its scalar code, which finds out at run time what
// the views of its trips have in common.

#pragma once

#include "dialects/cpu/IR/Builder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace tilewright::cpu {

/// Whether `op` has to do with no tile, and may run once more without harm.
bool isScalarCode(mlir::Operation &op);

/// Builds the copy, which also carries the loop's values in `scalars`. After
/// the code of each trip, `inspect` gives the next `state`. It finds the values
/// of that trip in `copies`. The result is the last state.
Values buildDryRun(Builder &builder, mlir::scf::ForOp loop,
                   llvm::ArrayRef<mlir::BlockArgument> scalars, Values state,
                   mlir::IRMapping &copies,
                   llvm::function_ref<Values(mlir::ValueRange)> inspect);

/// Lets `loop` make no trip if `isDone`.
void skipIf(Builder &builder, mlir::scf::ForOp loop, mlir::Value isDone);

} // namespace tilewright::cpu
