#include "dialects/tt/IR/MathLibrary.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

namespace tilewright::tt {
namespace {

using F = MathFunction;
using enum MathType;

constexpr MathSignature kUnary = {Float, 1, {Float}};
constexpr MathSignature kBinary = {Float, 2, {Float, Float}};
constexpr MathSignature kTernary = {Float, 3, {Float, Float, Float}};
constexpr MathSignature kScale = {Float, 2, {Float, I32}};
constexpr MathSignature kTest = {Flag, 1, {Float}};
constexpr MathSignature kToI32 = {I32, 1, {Float}};
constexpr MathSignature kToI64 = {I64, 1, {Float}};
constexpr MathSignature kFloatToBits = {Int, 1, {Float}};
constexpr MathSignature kBitsToFloat = {Float, 1, {Int}};
constexpr MathSignature kIntUnary = {Int, 1, {Int}};
constexpr MathSignature kCount = {I32, 1, {Int}};

constexpr MathEntry kMathLibrary[] = {
    // Exponentials, logarithms and powers.
    {"exp", F::Exp, kUnary, "exp", "expf", "exp"},
    {"exp2", F::Exp2, kUnary, "exp2", "exp2f", "exp2"},
    {"exp10", F::Exp10, kUnary, "exp10", "exp10f", "exp10"},
    {"expm1", F::Expm1, kUnary, "expm1", "expm1f", "expm1"},
    {"log", F::Log, kUnary, "log", "logf", "log"},
    {"log2", F::Log2, kUnary, "log2", "log2f", "log2"},
    {"log10", F::Log10, kUnary, "log10", "log10f", "log10"},
    {"log1p", F::Log1p, kUnary, "log1p", "log1pf", "log1p"},
    {"sqrt", F::Sqrt, kUnary, "sqrt", "sqrtf", "sqrt"},
    {"rsqrt", F::Rsqrt, kUnary, "rsqrt", "rsqrtf", "rsqrt"},
    {"cbrt", F::Cbrt, kUnary, "cbrt", "cbrtf", "cbrt"},
    {"rcbrt", F::Rcbrt, kUnary, "rcbrt", "rcbrtf", "rcbrt"},
    {"pow", F::Pow, kBinary, "pow", "powf", "pow"},
    {"hypot", F::Hypot, kBinary, "hypot", "hypotf", "hypot"},
    {"rhypot", F::Rhypot, kBinary, "rhypot", "rhypotf", "rhypot"},
    {"pow", F::PowInt, kScale, "pown", "powif", "powi"},
    // Trigonometric and hyperbolic functions.
    {"sin", F::Sin, kUnary, "sin", "sinf", "sin"},
    {"cos", F::Cos, kUnary, "cos", "cosf", "cos"},
    {"tan", F::Tan, kUnary, "tan", "tanf", "tan"},
    {"sinpi", F::Sinpi, kUnary, "sinpi", "sinpif", "sinpi"},
    {"cospi", F::Cospi, kUnary, "cospi", "cospif", "cospi"},
    {"asin", F::Asin, kUnary, "asin", "asinf", "asin"},
    {"acos", F::Acos, kUnary, "acos", "acosf", "acos"},
    {"atan", F::Atan, kUnary, "atan", "atanf", "atan"},
    {"sinh", F::Sinh, kUnary, "sinh", "sinhf", "sinh"},
    {"cosh", F::Cosh, kUnary, "cosh", "coshf", "cosh"},
    {"tanh", F::Tanh, kUnary, "tanh", "tanhf", "tanh"},
    {"asinh", F::Asinh, kUnary, "asinh", "asinhf", "asinh"},
    {"acosh", F::Acosh, kUnary, "acosh", "acoshf", "acosh"},
    {"atanh", F::Atanh, kUnary, "atanh", "atanhf", "atanh"},
    {"atan2", F::Atan2, kBinary, "atan2", "atan2f", "atan2"},
    // Special functions.
    {"erf", F::Erf, kUnary, "erf", "erff", "erf"},
    {"erfc", F::Erfc, kUnary, "erfc", "erfcf", "erfc"},
    {"erfcx", F::Erfcx, kUnary, "erfcx", "erfcxf", "erfcx"},
    {"erfinv", F::Erfinv, kUnary, "erfinv", "erfinvf", "erfinv"},
    {"erfcinv", F::Erfcinv, kUnary, "erfcinv", "erfcinvf", "erfcinv"},
    {"normcdf", F::Normcdf, kUnary, "ncdf", "normcdff", "normcdf"},
    {"normcdfinv", F::Normcdfinv, kUnary, "ncdfinv", "normcdfinvf",
     "normcdfinv"},
    {"lgamma", F::Lgamma, kUnary, "lgamma", "lgammaf", "lgamma"},
    {"tgamma", F::Tgamma, kUnary, "tgamma", "tgammaf", "tgamma"},
    {"j0", F::J0, kUnary, "j0", "j0f", "j0"},
    {"j1", F::J1, kUnary, "j1", "j1f", "j1"},
    {"y0", F::Y0, kUnary, "y0", "y0f", "y0"},
    {"y1", F::Y1, kUnary, "y1", "y1f", "y1"},
    {"cyl_bessel_i0", F::I0, kUnary, "i0", "cyl_bessel_i0f", "cyl_bessel_i0"},
    {"cyl_bessel_i1", F::I1, kUnary, "i1", "cyl_bessel_i1f", "cyl_bessel_i1"},
    // Rounding and remainders.
    {"floor", F::Floor, kUnary, "floor", "floorf", "floor"},
    {"ceil", F::Ceil, kUnary, "ceil", "ceilf", "ceil"},
    {"trunc", F::Trunc, kUnary, "trunc", "truncf", "trunc"},
    {"round", F::Round, kUnary, "round", "roundf", "round"},
    {"rint", F::Rint, kUnary, "rint", "rintf", "rint"},
    {"nearbyint", F::Rint, kUnary, "nearbyint", "nearbyintf", "nearbyint"},
    {"fmod", F::Fmod, kBinary, "fmod", "fmodf", "fmod"},
    {"remainder", F::Remainder, kBinary, "remainder", "remainderf",
     "remainder"},
    {"llrint", F::RintToInt, kToI64, "", "llrintf", "llrint", "llrint"},
    {"llround", F::RoundToInt, kToI64, "", "llroundf", "llround"},
    {"float2int_rn", F::RintToInt, kToI32, "", "float2int_rn", ""},
    {"double2int_rn", F::RintToInt, kToI32, "", "", "double2int_rn"},
    {"float2int_rz", F::TruncToInt, kToI32, "", "float2int_rz", ""},
    {"double2int_rz", F::TruncToInt, kToI32, "", "", "double2int_rz"},
    {"float2int_rd", F::FloorToInt, kToI32, "", "float2int_rd", ""},
    {"double2int_rd", F::FloorToInt, kToI32, "", "", "double2int_rd"},
    {"float2int_ru", F::CeilToInt, kToI32, "", "float2int_ru", ""},
    {"double2int_ru", F::CeilToInt, kToI32, "", "", "double2int_ru"},
    // Parts of a float.
    {"abs", F::Abs, kUnary, "fabs", "fabsf", "fabs", "fabs"},
    {"copysign", F::Copysign, kBinary, "copysign", "copysignf", "copysign"},
    {"nextafter", F::Nextafter, kBinary, "nextafter", "nextafterf",
     "nextafter"},
    {"fdim", F::Fdim, kBinary, "fdim", "fdimf", "fdim"},
    {"logb", F::Logb, kUnary, "logb", "logbf", "logb"},
    {"ilogb", F::Ilogb, kToI32, "ilogb", "ilogbf", "ilogb"},
    {"ldexp", F::Ldexp, kScale, "ldexp", "ldexpf", "ldexp"},
    {"scalbn", F::Ldexp, kScale, "scalbn", "scalbnf", "scalbn"},
    {"signbit", F::Signbit, kToI32, "signbit", "signbitf", "signbitd"},
    {"isnan", F::IsNan, kTest, "isnan", "isnanf", "isnand"},
    {"isinf", F::IsInf, kTest, "isinf", "isinff", "isinfd"},
    {"finitef", F::IsFinite, kTest, "isfinite", "finitef", ""},
    {"isfinited", F::IsFinite, kTest, "isfinite", "", "isfinited"},
    {"saturatef", F::Saturate, kUnary, "", "saturatef", ""},
    {"float_as_int", F::Bitcast, kFloatToBits, "", "float_as_int", ""},
    {"float_as_uint", F::Bitcast, kFloatToBits, "", "float_as_uint", ""},
    {"double_as_longlong", F::Bitcast, kFloatToBits, "", "",
     "double_as_longlong"},
    {"int_as_float", F::Bitcast, kBitsToFloat, "", "int_as_float", ""},
    {"uint_as_float", F::Bitcast, kBitsToFloat, "", "uint_as_float", ""},
    {"longlong_as_double", F::Bitcast, kBitsToFloat, "", "",
     "longlong_as_double"},
    // Correctly rounded arithmetic, which is never contracted.
    {"fma", F::Fma, kTernary, "fma", "fmaf", "fma"},
    {"fma_rn", F::Fma, kTernary, "fma", "fmaf_rn", "fma_rn"},
    {"add_rn", F::Add, kBinary, "", "fadd_rn", "dadd_rn"},
    {"sub_rn", F::Sub, kBinary, "", "fsub_rn", "dsub_rn"},
    {"mul_rn", F::Mul, kBinary, "", "fmul_rn", "dmul_rn"},
    {"div_rn", F::Div, kBinary, "", "fdiv_rn", "ddiv_rn"},
    {"rcp_rn", F::Reciprocal, kUnary, "", "frcp_rn", "drcp_rn"},
    {"sqrt_rn", F::Sqrt, kUnary, "", "fsqrt_rn", "dsqrt_rn"},
    // Approximations, for which the accurate function may stand in.
    {"fast_expf", F::Exp, kUnary, "exp", "fast_expf", "", "fast_expf"},
    {"fast_exp10f", F::Exp10, kUnary, "exp10", "fast_exp10f", ""},
    {"fast_logf", F::Log, kUnary, "log", "fast_logf", ""},
    {"fast_log2f", F::Log2, kUnary, "log2", "fast_log2f", ""},
    {"fast_log10f", F::Log10, kUnary, "log10", "fast_log10f", ""},
    {"fast_sinf", F::Sin, kUnary, "sin", "fast_sinf", ""},
    {"fast_cosf", F::Cos, kUnary, "cos", "fast_cosf", ""},
    {"fast_tanf", F::Tan, kUnary, "tan", "fast_tanf", ""},
    {"fast_tanhf", F::Tanh, kUnary, "tanh", "fast_tanhf", "", "fast_tanhf"},
    {"fast_powf", F::Pow, kBinary, "pow", "fast_powf", ""},
    {"fast_dividef", F::Div, kBinary, "", "fast_fdividef", "", "fast_fdividef"},
    // Integers.
    {"abs", F::AbsInt, kIntUnary, "", "abs", "llabs", "iabs"},
    {"brev", F::ReverseBits, kIntUnary, "", "brev", "brevll"},
    {"clz", F::CountLeadingZeros, kCount, "", "clz", "clzll"},
    {"popc", F::CountOnes, kCount, "", "popc", "popcll"},
    {"ffs", F::FindFirstSet, kCount, "", "ffs", "ffsll"},
};

/// Where rows share a symbol, the first one wins.
llvm::StringMap<MathSymbol> indexMathSymbols() {
  llvm::StringMap<MathSymbol> symbols;
  for (const MathEntry &entry : kMathLibrary) {
    for (unsigned width : {32U, 64U}) {
      if (!entry.hasWidth(width))
        continue;
      MathSymbol symbol{&entry, width};
      symbols.try_emplace(symbol.getNvName(), symbol);
      if (!entry.ocmlStem.empty())
        symbols.try_emplace(symbol.getOcmlName(), symbol);
    }
  }
  return symbols;
}

} // namespace

bool MathEntry::hasWidth(unsigned width) const {
  return (width == 32 && !nvName32.empty()) ||
         (width == 64 && !nvName64.empty());
}

llvm::ArrayRef<MathType> MathSymbol::getOperandTypes() const {
  return {entry->signature.operands.data(), entry->signature.operandCount};
}

unsigned MathSymbol::getBitWidth(MathType type) const {
  if (type == Float || type == Int)
    return width;
  return type == I64 ? 64 : 32;
}

std::string MathSymbol::getNvName() const {
  return ("__nv_" + (width == 32 ? entry->nvName32 : entry->nvName64)).str();
}

std::string MathSymbol::getOcmlName() const {
  if (entry->ocmlStem.empty())
    return {};
  return ("__ocml_" + entry->ocmlStem + "_f" + llvm::Twine(width)).str();
}

llvm::ArrayRef<MathEntry> getMathLibrary() { return kMathLibrary; }

std::optional<MathSymbol> lookupMathSymbol(llvm::StringRef symbol,
                                           unsigned firstOperandWidth) {
  static const llvm::StringMap<MathSymbol> symbols = indexMathSymbols();
  if (auto found = symbols.find(symbol); found != symbols.end())
    return found->second;

  if (!symbol.consume_front("__triton_hip_") || symbol.empty())
    return std::nullopt;
  for (const MathEntry &entry : kMathLibrary)
    if (entry.hipName == symbol && entry.hasWidth(firstOperandWidth))
      return MathSymbol{&entry, firstOperandWidth};
  return std::nullopt;
}

} // namespace tilewright::tt
