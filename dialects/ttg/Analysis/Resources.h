// Estimates what GPU IR will cost, long before the register allocator could
// tell, so that two forms of one kernel can be compared.

#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tilewright::ttg {

struct Resources {
  /// 32-bit registers in a lane.
  int64_t registers = 0;

  int64_t sharedBytes = 0;

  /// The registers if narrow elements take one each, as they do once they are
  /// loaded or computed one by one.
  int64_t unpackedRegisters = 0;

  /// The largest ratio of a need to its limit. Up to 1, everything fits.
  double getLoad(const Resources &limits) const;

  /// For needs that do not fit: what exceeds its limit, as in "about 310
  /// registers a lane, of 256".
  std::string describeExcess(const Resources &limits) const;
};

/// The most that is live at any point of any function, which must have layouts.
Resources estimateResources(mlir::ModuleOp module, int64_t sharedCapacity);

/// Roughly the instructions that a lane executes. Tensors must have layouts.
double estimateWork(mlir::ModuleOp module);

} // namespace tilewright::ttg
