// Packing a panel of a right matrix whose columns are contiguous.

#pragma once

#include "dialects/cpu/IR/Microkernel.h"

namespace tilewright::cpu {

/// Does what `ProductBuilder::packRhs` does, but with contiguous loads.
void packTransposed(ProductBuilder &builder, const Panel &source,
                    mlir::Value panel);

} // namespace tilewright::cpu
