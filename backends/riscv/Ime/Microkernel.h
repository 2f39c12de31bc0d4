// Products of int8 on SpacemiT's integrated matrix extension, IME.

#pragma once

#include "mlir/IR/DialectRegistry.h"

namespace tilewright::riscv {

/// The microkernel. Its code needs a VLEN of exactly the `registerBits` of the
/// `#cpu.machine`, and asserts that.
constexpr llvm::StringLiteral kImeMicrokernel = "#riscv.ime";

/// Whether the extension is defined for this vector length.
constexpr bool hasImeTiles(unsigned vlen) {
  return vlen == 256 || vlen == 1024;
}

void registerImeMicrokernel(mlir::DialectRegistry &registry);

} // namespace tilewright::riscv
