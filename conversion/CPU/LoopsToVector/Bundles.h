// Operations of a row that become vector code together.

#pragma once

#include "dialects/cpu/Analysis/IndexAnalysis.h"

namespace tilewright::cpu {

using Bundle = llvm::SmallVector<mlir::Operation *, 4>;

/// The *segments* among `operations`, which run along dimension zero. Each has
/// the loads, or the stores, of all the fields of one record, from first to
/// last. None of them has a mask. Only records that are stored may have gaps
/// between them.
llvm::SmallVector<Bundle>
findSegments(llvm::ArrayRef<mlir::Operation *> operations,
             IndexAnalysis &analysis, MachineAttr machine);

/// The divisions that are faster with one reciprocal: those by a value that is
/// the same along the row, and several by the same vector.
llvm::SmallVector<Bundle>
findSharedDivisions(llvm::ArrayRef<mlir::Operation *> operations,
                    const IndexAnalysis &analysis, MachineAttr machine);

/// Moves the members of `bundle` up to the first, or down to the last if they
/// are stores.
void gatherBundle(llvm::SmallVector<mlir::Operation *> &operations,
                  const Bundle &bundle);

} // namespace tilewright::cpu
