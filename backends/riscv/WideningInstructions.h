// Passes over LLVM IR for the widening instructions that LLVM 22 overlooks.

#pragma once

#include "llvm/IR/Function.h"

namespace tilewright::riscv {

/// Gets Zvbb's `vwsll` for `zext(x) << n` where the shift drops all the new
/// bits, as it does in widening bf16. LLVM weakens such an extension to one
/// with undefined bits, which its pattern then misses. It leaves `vp.zext`
/// alone.
void keepWideningShifts(llvm::Function &function);

/// Gets Zvfbfwma's `vfwmaccbf16.vf` for a multiply-add of a bf16 scalar. LLVM
/// would first copy the scalar to a vector, which doubles a dot's time.
void useScalarBf16Factors(llvm::Function &function);

} // namespace tilewright::riscv
