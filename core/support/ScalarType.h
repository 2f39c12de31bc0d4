// The types of a kernel's arguments. Unlike IR types, they know their sign.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace mlir {
class MLIRContext;
class Type;
} // namespace mlir

namespace tilewright {

enum class ScalarType : uint8_t {
  I1,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  Fp16,
  Bf16,
  Fp32,
  Fp64,
  Fp8E4nv,
  Fp8E5,
  Fp8E4b8,
  Fp8E5b16,
};

/// The name in Triton's signatures, such as "fp32".
llvm::StringRef getName(ScalarType type);
unsigned getBitWidth(ScalarType type);
/// The bytes that an element takes in memory. An i1 takes one.
unsigned getByteWidth(ScalarType type);
bool isSignedInteger(ScalarType type);
/// Null for an integer type.
const llvm::fltSemantics *getFloatSemantics(ScalarType type);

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
