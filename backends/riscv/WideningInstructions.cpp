#include "backends/riscv/WideningInstructions.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsRISCV.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace tilewright::riscv {

static bool isShiftedOut(ZExtInst &extension) {
  unsigned bits = extension.getSrcTy()->getScalarSizeInBits();
  return isa<ScalableVectorType>(extension.getType()) &&
         extension.getType()->getScalarSizeInBits() == 2 * bits &&
         extension.hasOneUse() &&
         match(extension.user_back(), m_Shl(m_Value(), m_SpecificInt(bits)));
}

void keepWideningShifts(Function &function) {
  for (llvm::Instruction &each : make_early_inc_range(instructions(function))) {
    auto *extension = dyn_cast<ZExtInst>(&each);
    if (!extension || !isShiftedOut(*extension))
      continue;
    IRBuilder<> builder(extension);
    ElementCount lanes = cast<VectorType>(each.getType())->getElementCount();
    each.replaceAllUsesWith(builder.CreateIntrinsic(
        each.getType(), Intrinsic::vp_zext,
        {each.getOperand(0), builder.getAllOnesMask(lanes),
         builder.CreateElementCount(builder.getInt32Ty(), lanes)}));
    each.eraseFromParent();
  }
}

void useScalarBf16Factors(Function &function) {
  constexpr int kDynamicRounding = 7;
  constexpr int kAgnosticPolicy = 3;
  for (llvm::Instruction &each : make_early_inc_range(instructions(function))) {
    Value *splat = nullptr;
    Value *vector = nullptr;
    Value *sum = nullptr;
    Value *length = nullptr;
    if (!match(&each, m_Intrinsic<Intrinsic::vp_fma>(
                          m_Intrinsic<Intrinsic::vp_fpext>(m_Value(splat)),
                          m_Intrinsic<Intrinsic::vp_fpext>(m_Value(vector)),
                          m_Value(sum), m_AllOnes(), m_Value(length))))
      continue;
    Value *scalar = getSplatValue(splat);
    if (!scalar || !scalar->getType()->isBFloatTy() ||
        vector->getType() != splat->getType())
      continue;
    IRBuilder<> builder(&each);
    each.replaceAllUsesWith(builder.CreateIntrinsic(
        each.getType(), Intrinsic::riscv_vfwmaccbf16,
        {sum, scalar, vector, builder.getInt64(kDynamicRounding),
         builder.CreateZExt(length, builder.getInt64Ty()),
         builder.getInt64(kAgnosticPolicy)}));
    each.eraseFromParent();
  }
}

} // namespace tilewright::riscv
