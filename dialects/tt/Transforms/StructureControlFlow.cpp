#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/Transforms/Passes.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_STRUCTURECONTROLFLOW
#include "dialects/tt/Transforms/Passes.h.inc"

namespace {

/// MLIR's algorithm, told how to leave a `tt.func`.
struct TritonStructuring : ControlFlowToSCFTransformation {
  FailureOr<Operation *> createUnreachableTerminator(Location loc,
                                                     OpBuilder &builder,
                                                     Region &region) override {
    auto function = dyn_cast<FuncOp>(region.getParentOp());
    if (!function)
      return emitError(loc, "this loop never ends");
    SmallVector<Value> results;
    for (Type type : function.getResultTypes())
      results.push_back(getUndefValue(loc, builder, type));
    return ReturnOp::create(builder, loc, results).getOperation();
  }
};

} // namespace

/// The algorithm dispatches on a flag with a switch, which backends lack. Each
/// case becomes an `scf.if` in the else branch of the one before.
static void replaceSwitch(scf::IndexSwitchOp op) {
  auto cast = op.getArg().getDefiningOp<arith::IndexCastUIOp>();
  Value flag = cast.getIn();
  Location loc = op.getLoc();
  IRRewriter rewriter(op);
  for (auto [index, value] : llvm::enumerate(op.getCases())) {
    Value label =
        arith::ConstantIntOp::create(rewriter, loc, flag.getType(), value);
    Value matches = arith::CmpIOp::create(
        rewriter, loc, arith::CmpIPredicate::eq, flag, label);
    auto branch =
        scf::IfOp::create(rewriter, loc, op.getResultTypes(), matches,
                          /*addThenBlock=*/true, /*addElseBlock=*/true);
    if (index == 0)
      op.replaceAllUsesWith(branch);
    else
      scf::YieldOp::create(rewriter, loc, branch.getResults());
    rewriter.mergeBlocks(&op.getCaseBlock(index), branch.thenBlock());
    rewriter.setInsertionPointToEnd(branch.elseBlock());
  }
  rewriter.mergeBlocks(&op.getDefaultBlock(), rewriter.getInsertionBlock());
  rewriter.eraseOp(op);
  rewriter.eraseOp(cast);
}

namespace {

struct StructureControlFlowPass
    : impl::StructureControlFlowBase<StructureControlFlowPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    (void)eraseUnreachableBlocks(rewriter, getOperation()->getRegions());

    SmallVector<Region *> unstructured;
    getOperation()->walk([&](Region *region) {
      if (llvm::hasNItemsOrMore(*region, 2))
        unstructured.push_back(region);
    });
    TritonStructuring structuring;
    for (Region *region : unstructured) {
      DominanceInfo dominance;
      if (failed(transformCFGToSCF(*region, structuring, dominance)))
        return signalPassFailure();
    }
    getOperation()->walk(replaceSwitch);
  }
};

} // namespace
} // namespace tilewright::tt
