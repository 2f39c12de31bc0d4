#include "conversion/CPU/Passes.h"

#include "dialects/tt/Transforms/InlineMath/Expr.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_CONVERTCPUTOLLVM
#include "conversion/CPU/Passes.h.inc"

namespace {

using inlinemath::Expr;

/// The upper half of an unsigned product.
Expr multiplyHigh(const Expr &lhs, const Expr &rhs) {
  unsigned bits = lhs.getWidth();
  if (bits < 64) {
    Expr wide = resizeUnsigned(lhs, 2 * bits);
    return resizeUnsigned((wide * resizeUnsigned(rhs, 2 * bits)) >> bits, bits);
  }
  // By halves, since LLVM cannot compile scalable vectors of i128 once its
  // optimizer has moved anything but the product into that type.
  auto low = [](const Expr &x) { return x & UINT32_MAX; };
  auto high = [](const Expr &x) { return x >> 32; };
  auto multiplyAdd = [](Expr a, Expr b, Expr c) { return a * b + c; };
  Expr least = low(lhs) * low(rhs);
  Expr first = multiplyAdd(high(lhs), low(rhs), high(least));
  Expr second = multiplyAdd(low(lhs), high(rhs), low(first));
  return multiplyAdd(high(lhs), high(rhs), high(first) + high(second));
}

/// MLIR's own lowering fails on scalable vectors.
LogicalResult expandWideMultiply(arith::MulUIExtendedOp op,
                                 PatternRewriter &rewriter) {
  if (!isa<VectorType>(op.getLow().getType()))
    return failure();
  Expr lhs(rewriter, op.getLoc(), op.getLhs());
  Expr rhs(rewriter, op.getLoc(), op.getRhs());
  Value high = multiplyHigh(lhs, rhs).getValue();
  rewriter.replaceOp(op, {(lhs * rhs).getValue(), high});
  return success();
}

/// MLIR's own lowering takes `vector<[1]xT>` to have one lane, and fills only
/// that.
struct SplatLowering : OpConversionPattern<vector::BroadcastOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(vector::BroadcastOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    auto type = getTypeConverter()->convertType<VectorType>(op.getType());
    Value poison = LLVM::PoisonOp::create(builder, type);
    Value zero = LLVM::ConstantOp::create(builder, builder.getI32Type(), 0);
    Value first = LLVM::InsertElementOp::create(builder, poison,
                                                adaptor.getSource(), zero);
    rewriter.replaceOpWithNewOp<LLVM::ShuffleVectorOp>(
        op, first, poison, SmallVector<int32_t>(type.getDimSize(0), 0));
    return success();
  }
};

/// Leaves each operation one position for the line table: the innermost that
/// is in its kernel's own file, if there is one.
void flattenLocations(LLVM::LLVMFuncOp kernel) {
  auto home = kernel.getLoc()->findInstanceOf<FileLineColLoc>();
  kernel.walk([&](Operation *op) {
    FileLineColLoc best;
    op->getLoc()->walk([&](Location part) {
      auto position = dyn_cast<FileLineColLoc>(part);
      bool isHome =
          position && home && position.getFilename() == home.getFilename();
      if (isHome || !best)
        best = position;
      return isHome ? WalkResult::interrupt() : WalkResult::advance();
    });
    op->setLoc(best ? Location(best) : UnknownLoc::get(op->getContext()));
  });
}

/// Weights the branches that need `condition`, which rarely holds.
void markUnlikelyBranches(Value condition) {
  constexpr int32_t kTimesNotTaken = 2000;
  for (Operation *user : condition.getUsers()) {
    if (auto branch = dyn_cast<LLVM::CondBrOp>(user);
        branch && branch.getCondition() == condition)
      branch.setWeights({1, kTimesNotTaken});
    else if (auto both = dyn_cast<LLVM::AndOp>(user))
      markUnlikelyBranches(both);
  }
}

/// LLVM's own lowering overlooks a hint that was hoisted away from its branch.
void lowerHint(LLVM::ExpectOp hint) {
  if (matchPattern(hint.getExpected(), m_Zero()))
    markUnlikelyBranches(hint);
  hint.replaceAllUsesWith(hint.getVal());
  hint.erase();
}

struct ConvertCpuToLLVM : impl::ConvertCpuToLLVMBase<ConvertCpuToLLVM> {
  void runOnOperation() override {
    LLVMTypeConverter types(&getContext());
    RewritePatternSet patterns(&getContext());
    patterns.add(expandWideMultiply, 2);
    patterns.add<SplatLowering>(types, &getContext(), 2);
    populateSCFToControlFlowConversionPatterns(patterns);
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    arith::populateArithToLLVMConversionPatterns(types, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
    ub::populateUBToLLVMConversionPatterns(types, patterns);
    populateFuncToLLVMConversionPatterns(types, patterns);
    populateMathToLLVMConversionPatterns(types, patterns);
    populateVectorToLLVMConversionPatterns(types, patterns,
                                           /*reassociateFPReductions=*/true);

    LLVMConversionTarget target(getContext());
    target.addLegalOp<ModuleOp>();
    if (failed(
            applyFullConversion(getOperation(), target, std::move(patterns))))
      return signalPassFailure();
    getOperation().walk(lowerHint);
    getOperation()->removeAttr(MachineAttr::kAttributeName);
    for (LLVM::LLVMFuncOp function : getOperation().getOps<LLVM::LLVMFuncOp>())
      flattenLocations(function);
  }
};

} // namespace
} // namespace tilewright::cpu
