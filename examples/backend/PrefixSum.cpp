// The chip's own operation, and the pass that finds uses for it.

#include "Toy.h"

#include "conversion/GPUToLLVM/KernelEmitter.h"
#include "dialects/ttg/IR/Layouts.h"

#include "ToyDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Toy.cpp.inc"

using namespace tilewright;

namespace toy {

void ToyDialect::initialize() { addOperations<PrefixSumOp>(); }

/// Each warp holds one run of neighbours, and the runs are in order.
mlir::Attribute PrefixSumOp::getFixedLayout() {
  llvm::ArrayRef<int64_t> shape = tt::getShape(getType());
  int64_t run = shape.front() / ttg::getNumWarps(*this);
  return ttg::getBlockedLayout(*this, shape, /*order=*/{0}, run);
}

/// Each warp tells the others the total of its run.
ttg::ScratchNeed PrefixSumOp::getScratchNeed() {
  return ttg::ScratchNeed::exactly(ttg::getNumWarps(*this) * sizeof(int32_t));
}

void PrefixSumOp::emitLLVM(simt::KernelEmitter &emitter) {
  if (emitter.getLayout(getType()) !=
      emitter.getLayout(getType().cloneWithEncoding(getFixedLayout())))
    return emitter.fail(*this, "a prefix sum needs one run in each warp");

  simt::Builder &b = emitter.b;
  llvm::Type *word = b.getInt32Ty();
  simt::Values sums(emitter.get(getSrc()));
  for (size_t reg = 1; reg < sums.size(); ++reg)
    sums[reg] = b.add(sums[reg - 1], sums[reg]);

  llvm::Value *totals = emitter.getSharedMemory(*this);
  llvm::Value *warp = emitter.getThreadId();
  b.CreateStore(sums.back(), b.CreateGEP(word, totals, warp));
  emitter.emitBarrier();
  llvm::Value *earlier = b.getInt32(0);
  for (unsigned other = 0; other < emitter.getNumWarps(); ++other) {
    llvm::Value *total =
        b.CreateLoad(word, b.CreateConstGEP1_32(word, totals, other));
    earlier = b.CreateSelect(b.CreateICmpULT(b.getInt32(other), warp),
                             b.add(earlier, total), earlier);
  }
  for (llvm::Value *&sum : sums)
    sum = b.add(sum, earlier);
  emitter.set(getResult(), sums);
}

static bool isPrefixSum(tt::ScanOp scan) {
  auto type = mlir::cast<mlir::RankedTensorType>(scan.getType(0));
  if (scan.getNumResults() != 1 || scan.getReverse() || type.getRank() != 1 ||
      !type.getElementType().isInteger(32) || type.getEncoding() ||
      type.getNumElements() < ttg::getNumWarps(scan))
    return false;
  mlir::Block &body = scan.getCombineOp().front();
  auto add = body.back().getOperand(0).getDefiningOp<mlir::arith::AddIOp>();
  return add && body.getOperations().size() == 2 &&
         llvm::equal(add.getOperands(), body.getArguments());
}

namespace {
struct FormPrefixSums
    : mlir::PassWrapper<FormPrefixSums, mlir::OperationPass<mlir::ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FormPrefixSums)

  llvm::StringRef getArgument() const override {
    return "toy-form-prefix-sums";
  }

  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    registry.insert<ToyDialect>();
  }

  void runOnOperation() override {
    getOperation().walk([](tt::ScanOp scan) {
      mlir::IRRewriter rewriter(scan);
      if (isPrefixSum(scan))
        rewriter.replaceOpWithNewOp<PrefixSumOp>(scan, scan.getOperand(0));
    });
  }
};
} // namespace

std::unique_ptr<mlir::Pass> createFormPrefixSums() {
  return std::make_unique<FormPrefixSums>();
}

} // namespace toy
