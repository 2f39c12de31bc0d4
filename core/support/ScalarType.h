// The types of a kernel's arguments. Unlike IR types, they know their sign.
#pragma once

#include "dialects/tt/IR/ScalarTypes.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace tilewright {

/// A scalar, or a pointer to scalars.
struct ArgumentType {
  ScalarType element = ScalarType::I32;
  bool isPointer = false;

  /// Reads a signature's spelling, such as "*fp32".
  static llvm::Expected<ArgumentType> parse(llvm::StringRef spelling);
  std::string str() const;
  mlir::Type toIR(mlir::MLIRContext &context) const;
};

} // namespace tilewright
