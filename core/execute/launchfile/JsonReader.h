// JSON as Python writes it, read into constants.
#pragma once

#include "core/support/Specialization.h"

#include "llvm/Support/JSON.h"

namespace tilewright {

/// Parses JSON that may contain NaN, Infinity and -Infinity. An error gives
/// its position in `path`.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef text,
                                            llvm::StringRef path);

llvm::Expected<llvm::json::Value> readJsonFile(llvm::StringRef path);

/// Reads null, a boolean, number, string or list, {"dtype": NAME}, or
/// {"float": TEXT}, which is how strict JSON can say "inf" or "nan".
llvm::Expected<Constant> readConstant(const llvm::json::Value &value);

} // namespace tilewright
