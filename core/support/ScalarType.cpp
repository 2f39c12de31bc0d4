#include "core/support/ScalarType.h"

#include "core/support/Error.h"
#include "core/support/Spelling.h"
#include "dialects/tt/IR/Types.h"

#include "llvm/ADT/APFloat.h"

using namespace llvm;

namespace tilewright {
namespace {

struct ScalarTypeFacts {
  StringLiteral name;
  unsigned bits;
  std::optional<APFloat::Semantics> semantics;
};

/// In the order of `ScalarType`.
constexpr ScalarTypeFacts kScalarTypes[] = {
    {"i1", 1},
    {"i8", 8},
    {"i16", 16},
    {"i32", 32},
    {"i64", 64},
    {"u8", 8},
    {"u16", 16},
    {"u32", 32},
    {"u64", 64},
    {"fp16", 16, APFloat::S_IEEEhalf},
    {"bf16", 16, APFloat::S_BFloat},
    {"fp32", 32, APFloat::S_IEEEsingle},
    {"fp64", 64, APFloat::S_IEEEdouble},
    {"fp8e4nv", 8, APFloat::S_Float8E4M3FN},
    {"fp8e5", 8, APFloat::S_Float8E5M2},
    {"fp8e4b8", 8, APFloat::S_Float8E4M3FNUZ},
    {"fp8e5b16", 8, APFloat::S_Float8E5M2FNUZ},
};

} // namespace

static const ScalarTypeFacts &getFacts(ScalarType type) {
  return kScalarTypes[static_cast<size_t>(type)];
}

StringRef getName(ScalarType type) { return getFacts(type).name; }

unsigned getBitWidth(ScalarType type) { return getFacts(type).bits; }

unsigned getByteWidth(ScalarType type) {
  return divideCeil(getBitWidth(type), 8);
}

bool isSignedInteger(ScalarType type) {
  return type >= ScalarType::I8 && type <= ScalarType::I64;
}

const fltSemantics *getFloatSemantics(ScalarType type) {
  std::optional<APFloat::Semantics> semantics = getFacts(type).semantics;
  return semantics ? &APFloat::EnumToSemantics(*semantics) : nullptr;
}

Expected<ArgumentType> ArgumentType::parse(StringRef spelling) {
  bool isPointer = spelling.consume_front("*");
  SmallVector<StringRef> names;
  for (auto [index, facts] : enumerate(kScalarTypes)) {
    if (facts.name == spelling)
      return ArgumentType{static_cast<ScalarType>(index), isPointer};
    names.push_back(facts.name);
  }
  return makeError("unknown type '{0}'{1}", spelling,
                   suggestName(spelling, names));
}

std::string ArgumentType::str() const {
  return (isPointer ? "*" : "") + getName(element).str();
}

static mlir::Type getElementIRType(ScalarType type,
                                   mlir::MLIRContext *context) {
  switch (type) {
  case ScalarType::Fp16:
    return mlir::Float16Type::get(context);
  case ScalarType::Bf16:
    return mlir::BFloat16Type::get(context);
  case ScalarType::Fp32:
    return mlir::Float32Type::get(context);
  case ScalarType::Fp64:
    return mlir::Float64Type::get(context);
  case ScalarType::Fp8E4nv:
    return mlir::Float8E4M3FNType::get(context);
  case ScalarType::Fp8E5:
    return mlir::Float8E5M2Type::get(context);
  case ScalarType::Fp8E4b8:
    return mlir::Float8E4M3FNUZType::get(context);
  case ScalarType::Fp8E5b16:
    return mlir::Float8E5M2FNUZType::get(context);
  default:
    return mlir::IntegerType::get(context, getBitWidth(type));
  }
}

mlir::Type ArgumentType::toIR(mlir::MLIRContext &context) const {
  mlir::Type type = getElementIRType(element, &context);
  return isPointer ? tt::PointerType::get(type) : type;
}

} // namespace tilewright
