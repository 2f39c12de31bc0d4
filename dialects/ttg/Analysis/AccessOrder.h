// Which accesses to global memory must keep their order within a program.
//
// Accesses through one pointer argument keep it, whatever they overlap. Through
// two arguments, which may alias, a write follows the loads before it. The one
// exception keeps elementwise kernels free of barriers: where tiles would meet
// only at equal positions if the arguments were equal, only those are ordered.
// What follows a write through another argument is ordered if the arguments are
// equal and the accesses start alike, as when a kernel works in place.
//
// Nothing here depends on layouts. Barriers keep this order between threads,
// and spill buffers between the parts of a tile.

#pragma once

#include "dialects/ttg/Analysis/AddressForm.h"

#include "llvm/ADT/DenseSet.h"

#include <memory>

namespace tilewright::ttg {

/// Whether `op` declares an effect on global memory through an operand. Unless
/// it has `tt::AccessOpInterface`, it may then reach any address.
bool accessesGlobalMemory(mlir::Operation *op);

/// Whether `op` is an access through pointers that changes nothing.
bool onlyReads(mlir::Operation *op);

/// Answers for IR that does not change while it lives, apart from barriers.
class AccessOrder {
public:
  /// The elements of `later` that must wait for elements of `earlier`. See
  /// `OverlapQuery` for `crossedLoop`.
  Overlap findDependence(mlir::Operation *earlier, mlir::Operation *later,
                         mlir::Operation *crossedLoop = nullptr);

  /// The further elements that must wait if the two have equal arguments.
  Overlap findInPlaceDependence(mlir::Operation *earlier,
                                mlir::Operation *later,
                                mlir::Operation *crossedLoop = nullptr);

  /// The arguments that `access` may go through; empty if that is not known.
  llvm::ArrayRef<mlir::Value> getArguments(mlir::Operation *access) {
    return getFacts(access).arguments;
  }

  /// Whether two accesses may go through the same pointer argument.
  bool mayShareArgument(mlir::Operation *first, mlir::Operation *second);

private:
  struct Facts {
    AddressForm form;
    /// The arguments that the pointers come from; empty if that is not known.
    llvm::SmallVector<mlir::Value, 1> arguments;
    /// What reaches the access through a dot, a reduction or a scan.
    std::optional<llvm::DenseSet<mlir::Value>> combined;
  };

  Facts &getFacts(mlir::Operation *access);
  bool isCombinedInto(mlir::Operation *load, mlir::Operation *write);

  llvm::DenseMap<mlir::Operation *, std::unique_ptr<Facts>> facts;
};

} // namespace tilewright::ttg
