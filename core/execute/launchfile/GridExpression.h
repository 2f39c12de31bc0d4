#pragma once

#include "core/support/Specialization.h"

namespace tilewright {

/// Evaluates integer arithmetic such as "cdiv(M, BLOCK_M) * SPLIT_K". It has
/// +, -, *, //, %, parentheses, cdiv, min and max, with Python's meanings.
llvm::Expected<int64_t> evaluateGridExpression(llvm::StringRef text,
                                               const Constants &names);

} // namespace tilewright
