#include "dialects/tt/IR/ScalarTypes.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;

namespace tilewright {
namespace {

struct FloatTypeRow {
  ScalarType type;
  APFloat::Semantics semantics;
  Type (*getType)(MLIRContext *);
};

template <typename IRType>
constexpr FloatTypeRow relate(ScalarType type, APFloat::Semantics semantics) {
  return {type, semantics,
          [](MLIRContext *context) -> Type { return IRType::get(context); }};
}

constexpr FloatTypeRow kFloatTypes[] = {
    relate<Float16Type>(ScalarType::Fp16, APFloat::S_IEEEhalf),
    relate<BFloat16Type>(ScalarType::Bf16, APFloat::S_BFloat),
    relate<Float32Type>(ScalarType::Fp32, APFloat::S_IEEEsingle),
    relate<Float64Type>(ScalarType::Fp64, APFloat::S_IEEEdouble),
    relate<Float8E4M3FNType>(ScalarType::Fp8E4nv, APFloat::S_Float8E4M3FN),
    relate<Float8E5M2Type>(ScalarType::Fp8E5, APFloat::S_Float8E5M2),
    relate<Float8E4M3FNUZType>(ScalarType::Fp8E4b8, APFloat::S_Float8E4M3FNUZ),
    relate<Float8E5M2FNUZType>(ScalarType::Fp8E5b16, APFloat::S_Float8E5M2FNUZ),
};

} // namespace

const llvm::fltSemantics *getFloatSemantics(ScalarType type) {
  for (const FloatTypeRow &row : kFloatTypes)
    if (row.type == type)
      return &APFloat::EnumToSemantics(row.semantics);
  return nullptr;
}

Type getIRType(ScalarType type, MLIRContext *context) {
  for (const FloatTypeRow &row : kFloatTypes)
    if (row.type == type)
      return row.getType(context);
  return IntegerType::get(context, getBitWidth(type));
}

std::optional<ScalarType> findScalarType(Type type) {
  for (const ScalarTypeInfo &info : getScalarTypes())
    if (getIRType(info.type, type.getContext()) == type)
      return info.type;
  return std::nullopt;
}

} // namespace tilewright
