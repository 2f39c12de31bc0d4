// The loops around a microkernel. dialects/cpu/IR/Microkernel.h has the terms.

#pragma once

#include "dialects/cpu/IR/Microkernel.h"

namespace tilewright::cpu {

/// Builds the code for `op` before it. Its depth must be within its shape, and
/// its left operand of the type for which `microkernel` made the `plan`.
void tileMatmul(MatmulOp op, MachineAttr machine, MicrokernelAttr microkernel,
                const BlockPlan &plan);

} // namespace tilewright::cpu
