// Writes the solver's layouts into the types, copying cheap values and
// converting the others where a user needs another layout.

#include "conversion/TritonToGPU/LayoutSolver.h"
#include "conversion/TritonToGPU/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_ASSIGNLAYOUTS
#include "conversion/TritonToGPU/Passes.h.inc"

namespace {

class LayoutWriter {
public:
  void write(LayoutSolution &solution);

private:
  /// An operand, by number: adding to a loop moves its `OpOperand`s.
  struct Need {
    Operation *user;
    unsigned operand;
    Attribute layout;
  };

  void recordNeeds(const NodeLayouts &node);
  void copyOperation(Operation *op, Attribute layout);
  void copyCarriedValue(BlockArgument carried, Attribute layout);
  void satisfy(const Need &need);

  SmallVector<Need> needs;
  DenseMap<std::pair<Value, Attribute>, Value> copies;
  SetVector<Operation *> grownLoops;
};

struct AssignLayoutsPass : impl::AssignLayoutsBase<AssignLayoutsPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<tt::FuncOp>()) {
      LayoutSolution solution = solveLayouts(function);
      LayoutWriter().write(solution);
    }
  }
};

} // namespace

static void setLayout(Value tensor, Attribute layout) {
  setTensorType(
      tensor,
      cast<RankedTensorType>(tensor.getType()).cloneWithEncoding(layout));
}

void LayoutWriter::recordNeeds(const NodeLayouts &node) {
  for (OpOperand *use : node.operands) {
    // Between two tensors that came with layouts, there is nothing to decide.
    if (node.isGiven && getEncoding(use->get()))
      continue;
    needs.push_back({use->getOwner(), use->getOperandNumber(),
                     getOperandLayout(*use, node.layouts[0])});
  }
}

void LayoutWriter::copyOperation(Operation *op, Attribute layout) {
  Operation *copy = OpBuilder(op).clone(*op);
  setLayout(copy->getResult(0), layout);
  copies[{op->getResult(0), layout}] = copy->getResult(0);
  for (OpOperand &use : copy->getOpOperands())
    if (isa<RankedTensorType>(use.get().getType()))
      needs.push_back(
          {copy, use.getOperandNumber(), getOperandLayout(use, layout)});
}

/// Leaves the loop short of a result, which `completeLoop` adds.
void LayoutWriter::copyCarriedValue(BlockArgument carried, Attribute layout) {
  auto loop = cast<scf::ForOp>(carried.getOwner()->getParentOp());
  Value copy = loop.getBody()->addArgument(carried.getType(), carried.getLoc());
  setLayout(copy, layout);
  copies[{carried, layout}] = copy;
  auto passAgain = [&](OpOperand *use) {
    Operation *user = use->getOwner();
    needs.push_back({user, user->getNumOperands(), layout});
    user->insertOperands(user->getNumOperands(), Value(use->get()));
  };
  passAgain(loop.getTiedLoopInit(carried));
  passAgain(loop.getTiedLoopYieldedValue(carried));
  grownLoops.insert(loop);
}

void LayoutWriter::satisfy(const Need &need) {
  if (!need.layout)
    return;
  Value operand = need.user->getOperand(need.operand);
  OpBuilder builder(need.user);
  Value copy = copies.lookup({operand, need.layout});
  need.user->setOperand(
      need.operand, copy ? copy : convertLayout(builder, operand, need.layout));
}

void LayoutWriter::write(LayoutSolution &solution) {
  for (auto &[node, info] : solution)
    recordNeeds(info);
  for (auto &[node, info] : solution) {
    if (info.isGiven)
      continue;
    for (Attribute layout : llvm::drop_begin(info.layouts)) {
      if (auto *op = dyn_cast<Operation *>(node))
        copyOperation(op, layout);
      else
        copyCarriedValue(cast<BlockArgument>(cast<Value>(node)), layout);
    }
    for (Value result : info.results)
      setLayout(result, getResultLayout(result, info.layouts[0]));
  }
  for (const Need &need : needs)
    satisfy(need);
  for (Operation *loop : grownLoops)
    completeLoop(cast<scf::ForOp>(loop));
}

} // namespace tilewright::ttg
