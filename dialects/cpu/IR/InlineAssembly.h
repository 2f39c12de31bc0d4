#pragma once

#include "dialects/cpu/IR/Builder.h"

namespace tilewright::cpu {

/// Creates an `llvm.inline_asm`, and gives its outputs, of which there must be
/// at least one.
Values createInlineAssembly(Builder &builder, llvm::StringRef text,
                            llvm::ArrayRef<std::string> constraints,
                            mlir::TypeRange outputs, mlir::ValueRange inputs,
                            bool isPure);

} // namespace tilewright::cpu
