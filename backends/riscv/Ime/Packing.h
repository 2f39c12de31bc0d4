// Packing for panels of bytes whose depth groups are whole 64-bit words. The
// shared packing would move one group, or one byte, at a time.

#pragma once

#include "dialects/cpu/IR/Microkernel.h"

namespace tilewright::riscv {

void packLhsByWords(cpu::ProductBuilder &builder, mlir::ValueRange rows,
                    mlir::Value panel);

/// The padding repeats the last row, as it only meets the left panel's zeros.
void packRhsByWords(cpu::ProductBuilder &builder, const cpu::Panel &source,
                    mlir::Value panel);

} // namespace tilewright::riscv
