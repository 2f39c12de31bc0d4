// How many registers a row's loop takes, and what to do with those that it has.

#pragma once

#include "conversion/CPU/LoopsToVector/VectorBody.h"

namespace tilewright::cpu {

class RegisterPressure {
public:
  /// With `keepsShared`, the vectors that the rows share stay in registers.
  RegisterPressure(const VectorBody &body, MachineAttr machine,
                   bool keepsShared)
      : body(body), machine(machine), keepsShared(keepsShared) {}

  /// The largest register group that a row of up to `length` elements fills,
  /// and that avoids spills.
  unsigned chooseGroup(std::optional<int64_t> length) const;

  /// The operations in an order in which a processor that issues in order waits
  /// less for their results, as far as spare registers allow.
  llvm::SmallVector<mlir::Operation *> schedule(unsigned group) const;

private:
  using Order = llvm::ArrayRef<mlir::Operation *>;

  mlir::Value getPinnedSplat(mlir::Operation *op) const;
  unsigned getSize(mlir::Type type, unsigned group) const;
  unsigned countReserved(unsigned group) const;
  unsigned countTemporaries(mlir::Operation *op, unsigned group) const;
  unsigned countRegisters(Order operations, unsigned group) const;
  bool fitsAccesses(unsigned group) const;
  llvm::SmallVector<mlir::Operation *> interleave(unsigned chains) const;

  const VectorBody &body;
  MachineAttr machine;
  bool keepsShared;
};

} // namespace tilewright::cpu
