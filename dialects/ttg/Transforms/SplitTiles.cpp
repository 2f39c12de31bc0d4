#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Splitting.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_SPLITTILES
#include "dialects/ttg/Transforms/Passes.h.inc"

/// Whole tiles must go before the next step, or it would split them in vain.
static void eraseDeadCode(ModuleOp module) {
  IRRewriter rewriter(module);
  (void)runRegionDCE(rewriter, module->getRegions());
}

static int64_t countOperations(ModuleOp module) {
  int64_t count = 0;
  module.walk([&](Operation *) { ++count; });
  return count;
}

/// Each reduction computes its operand again, so a long chain of them would
/// grow with its square. Once the kernel has this many operations, the
/// remaining reductions stay whole.
static int64_t getOperationBudget(ModuleOp module) {
  constexpr int64_t kGrowth = 2;
  constexpr int64_t kAllowance = 4000;
  return kGrowth * countOperations(module) + kAllowance;
}

static void splitLargeTiles(ModuleOp module, int64_t subtileBits) {
  int64_t budget = getOperationBudget(module);
  SmallVector<Block *> blocks;
  module.getBodyRegion().walk([&](Block *block) {
    if (isa<tt::FuncOp, scf::ForOp, scf::IfOp, scf::WhileOp>(
            block->getParentOp()))
      blocks.push_back(block);
  });
  for (Block *block : blocks)
    splitRoots(*block, subtileBits);
  eraseDeadCode(module);

  auto reductions = tt::collectOps<tt::ReduceOp>(module);
  for (tt::ReduceOp reduce : llvm::reverse(reductions)) {
    if (countOperations(module) > budget)
      break;
    splitReduction(reduce, subtileBits);
  }
  eraseDeadCode(module);
}

namespace {

struct SplitTilesPass : impl::SplitTilesBase<SplitTilesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (subtileBits != 0)
      splitLargeTiles(getOperation(), subtileBits);
    if (operandBits == 0)
      return;
    auto dots = tt::collectOps<tt::DotOpInterface>(getOperation());
    for (Operation *dot : llvm::reverse(dots))
      splitDot(dot, operandBits, slicesDots);
  }
};

} // namespace

} // namespace tilewright::ttg
