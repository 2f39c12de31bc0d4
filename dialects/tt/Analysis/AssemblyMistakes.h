// Checks of inline assembly that hold for every target. LLVM ends the process
// on most of these mistakes.

#pragma once

#include "dialects/tt/IR/Dialect.h"

namespace tilewright::tt {

/// How many of a pack's elements of `bits` make one operand. Narrow elements
/// reach the assembly packed into words of 32 bits, and leave it so.
unsigned getElementsPerAssemblyOperand(unsigned bits, unsigned pack);

/// What is wrong with `op`, as the rest of a sentence that starts with "inline
/// assembly", or nothing. Its constraints are `constraints`, and its types must
/// make that many operands.
std::string findAssemblyMistake(ElementwiseInlineAsmOp op,
                                llvm::StringRef constraints, uint64_t outputs,
                                uint64_t inputs);

} // namespace tilewright::tt
