// Matrix products. library/triton/language/_dot.py has checked their operands.

#include "core/frontend/native/Native.h"
#include "dialects/tt/IR/Dialect.h"

namespace tilewright::frontend {
namespace {

Tensor dot(TensorBuilder &builder, Tensor a, Tensor b, Tensor accumulator,
           StringRef precision, int64_t impreciseSums) {
  return builder.emit<tt::DotOp>(
      accumulator.dtype, accumulator.getShape(), a, b, accumulator,
      requireChoice(builder, tt::symbolizeInputPrecision(precision.lower()),
                    precision,
                    "'tf32', 'tf32x3', 'ieee', 'bf16x3' or 'bf16x6'"),
      static_cast<uint32_t>(impreciseSums));
}

tt::ScaleDotElemType parseScaledFormat(TensorBuilder &builder,
                                       StringRef format) {
  return requireChoice(builder, tt::symbolizeScaleDotElemType(format), format,
                       "a microscaling format");
}

Tensor dotScaled(TensorBuilder &builder, Tensor a, std::optional<Tensor> aScale,
                 StringRef aFormat, Tensor b, std::optional<Tensor> bScale,
                 StringRef bFormat, Tensor accumulator, bool fastMath,
                 bool aPacksK, bool bPacksK) {
  return builder.emit<tt::DotScaledOp>(
      accumulator.dtype, accumulator.getShape(), a, b, accumulator,
      aScale.value_or(Tensor()), bScale.value_or(Tensor()),
      parseScaledFormat(builder, aFormat), parseScaledFormat(builder, bFormat),
      fastMath, aPacksK, bPacksK);
}

} // namespace

void addDotNatives(NativeTable &natives) {
  natives["dot(input, other, acc, input_precision, max_num_imprecise_acc)"] =
      adapt<dot>;
  natives["dot_scaled(lhs, lhs_scale, lhs_format, rhs, rhs_scale, rhs_format, "
          "acc, fast_math, lhs_k_pack, rhs_k_pack)"] = adapt<dotScaled>;
}

} // namespace tilewright::frontend
