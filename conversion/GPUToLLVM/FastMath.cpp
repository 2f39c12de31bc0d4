// Exponentials and roots of f32 in fewer instructions than LLVM's own
// expansions. All keep NaN, infinities and denormals.

#include "conversion/GPUToLLVM/Elementwise.h"

#include "llvm/IR/MDBuilder.h"

#include <numbers>

namespace tilewright::simt {

/// Below this many elements, a test for denormals does not pay for itself.
static constexpr size_t kMinTestedElements = 8;
static constexpr double kLeastNormalExponent = -126;

static Values multiplyAll(KernelEmitter &e, const Values &lhs,
                          const Values &rhs) {
  return mapArithmetic(e, llvm::Instruction::FMul, lhs, rhs);
}

static Values mapFlushingExp2(KernelEmitter &e, const Values &exponents) {
  return mapElements(exponents, [&](ArrayRef<Value *> x) {
    return e.target.emitFlushingExp2(e.b, x[0]);
  });
}

/// The square of exp(x / 2), which is normal wherever exp(x) is not zero.
static Values emitExp(KernelEmitter &e, const Values &x) {
  Values roots = mapFlushingExp2(
      e, multiplyAll(e, x, {e.b.getFloat(std::numbers::log2e / 2)}));
  return multiplyAll(e, roots, roots);
}

/// Powers of two must come out exact, which rules out squaring. Keeping
/// denormals then costs five times the bare instruction, so a warp first checks
/// whether it has any.
static Values emitExp2(KernelEmitter &e, const Values &x) {
  Builder &b = e.b;
  auto keepDenormals = [&] {
    return mapElements(x, [&](ArrayRef<Value *> one) {
      Value *isTiny = b.CreateFCmpOLT(one[0], b.getFloat(kLeastNormalExponent));
      Value *raise = b.CreateSelect(isTiny, b.getFloat(64), b.getFloat(0));
      Value *power = e.target.emitFlushingExp2(b, b.CreateFAdd(one[0], raise));
      return b.CreateFMul(
          power, b.CreateSelect(isTiny, b.getFloat(0x1p-64), b.getFloat(1)));
    });
  };
  if (getDistinct(x).size() < kMinTestedElements)
    return keepDenormals();
  Value *least = x.front();
  for (Value *exponent : llvm::drop_begin(x))
    least = b.CreateMinNum(least, exponent);
  Value *hasDenormal = e.target.anyLane(
      b, b.CreateFCmpOLT(least, b.getFloat(kLeastNormalExponent)));
  return b.runIfElse(hasDenormal, keepDenormals,
                     [&] { return mapFlushingExp2(e, x); });
}

/// Lets the code generator use an approximation within `ulps`.
static Value *allowError(Value *value, float ulps) {
  if (auto *instruction = llvm::dyn_cast<llvm::Instruction>(value)) {
    instruction->setHasAllowContract(true);
    instruction->setMetadata(
        llvm::LLVMContext::MD_fpmath,
        llvm::MDBuilder(value->getContext()).createFPMath(ulps));
  }
  return value;
}

/// LLVM would let a rough root stand in for an exact one of the same operand,
/// and then the same for their reciprocals. An attribute keeps them apart.
static Value *createRoughRoot(Builder &b, Value *x, llvm::StringRef purpose) {
  Value *root = b.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x);
  if (auto *call = llvm::dyn_cast<llvm::CallInst>(root))
    call->addFnAttr(llvm::Attribute::get(b.getContext(), "rough", purpose));
  return allowError(root, 1);
}

std::optional<Values> emitInlineF32(KernelEmitter &e, tt::MathFunction function,
                                    ArrayRef<Values> x) {
  using enum tt::MathFunction;
  switch (function) {
  case Exp:
    return emitExp(e, x[0]);
  case Exp2:
    return emitExp2(e, x[0]);
  case Sqrt:
    return mapElements(x, [&](ArrayRef<Value *> one) {
      return createRoughRoot(e.b, one[0], "sqrt");
    });
  case Rsqrt:
    return mapElements(x, [&](ArrayRef<Value *> one) {
      Value *root = createRoughRoot(e.b, one[0], "rsqrt");
      return allowError(e.b.CreateFDiv(e.b.getFloat(1), root), 1);
    });
  case Log:
  case Log2:
    if (!e.target.hasInlineLogarithms())
      return std::nullopt;
    return mapIntrinsic(
        e.b, function == Log ? llvm::Intrinsic::log : llvm::Intrinsic::log2, x);
  default:
    return std::nullopt;
  }
}

} // namespace tilewright::simt
