// Which function of the math library an operation computes. Every target asks
// here, and then decides whether it has an instruction for that function.

#pragma once

#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/MathLibrary.h"

namespace tilewright::tt {

/// The function behind a float operation of `arith`, `math` or `tt`. Plain
/// arithmetic other than division has none.
std::optional<MathFunction> getMathFunction(mlir::Operation *op);

/// The symbol that `call` names. Reports an error if the library has no such
/// symbol, or if the types of the call do not fit it.
mlir::FailureOr<MathSymbol> resolveMathCall(ExternElementwiseOp call);

} // namespace tilewright::tt
