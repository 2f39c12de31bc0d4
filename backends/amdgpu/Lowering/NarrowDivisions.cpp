#include "backends/amdgpu/Lowering/Workarounds.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

namespace tilewright::amdgpu {

static bool isAtRiskInFloats(llvm::BinaryOperator &division) {
  // Both counts include a sign bit.
  constexpr unsigned kMostSafeBits = 23;
  constexpr unsigned kMostNarrowBits = 25;
  const llvm::DataLayout &layout = division.getDataLayout();
  bool isSigned = division.getOpcode() == llvm::Instruction::SDiv ||
                  division.getOpcode() == llvm::Instruction::SRem;
  unsigned bits = 0;
  for (llvm::Value *operand : division.operands()) {
    if (!isSigned && !llvm::isKnownNonNegative(operand, layout))
      return false;
    bits = std::max(bits, llvm::ComputeMaxSignificantBits(operand, layout));
  }
  return bits > kMostSafeBits && bits <= kMostNarrowBits;
}

void widenNarrowDivisions(llvm::Function &kernel) {
  for (llvm::Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(kernel))) {
    auto *division = llvm::dyn_cast<llvm::BinaryOperator>(&instruction);
    if (!division || !division->isIntDivRem() || !isAtRiskInFloats(*division))
      continue;
    llvm::IRBuilder<> b(division);
    auto getOperand = [&](unsigned index) -> llvm::Value * {
      llvm::Value *word =
          b.CreateSExtOrTrunc(division->getOperand(index), b.getInt32Ty());
      if (llvm::isa<llvm::Constant>(word))
        return word;
      // This hint costs nothing, and LLVM knows no bits of its result.
      return b.CreateIntrinsic(word->getType(), llvm::Intrinsic::expect,
                               {word, b.getInt32(0)});
    };
    llvm::Value *dividend = getOperand(0);
    llvm::Value *result =
        b.CreateBinOp(division->getOpcode(), dividend, getOperand(1));
    division->replaceAllUsesWith(
        b.CreateSExtOrTrunc(result, division->getType()));
    division->eraseFromParent();
  }
}

} // namespace tilewright::amdgpu
