#include "conversion/TritonToGPU/LayoutNodes.h"

#include "dialects/tt/IR/Dialect.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::ttg {

LayoutNode getDefiningNode(Value tensor) {
  if (auto argument = dyn_cast<BlockArgument>(tensor)) {
    auto loop = dyn_cast<scf::WhileOp>(argument.getOwner()->getParentOp());
    if (loop && argument.getOwner() == loop.getAfterBody())
      return Value(loop.getResult(argument.getArgNumber()));
    return tensor;
  }
  auto result = cast<OpResult>(tensor);
  return TypeSwitch<Operation *, LayoutNode>(result.getOwner())
      .Case([&](scf::ForOp loop) {
        return Value(loop.getTiedLoopRegionIterArg(result));
      })
      .Case<scf::IfOp, scf::WhileOp>([&](auto) { return tensor; })
      .Case([](SpillLoadOp load) { return load.getBuffer().getDefiningOp(); })
      .Default([](Operation *op) { return op; });
}

LayoutNode getUsingNode(OpOperand &use) {
  unsigned index = use.getOperandNumber();
  return TypeSwitch<Operation *, LayoutNode>(use.getOwner())
      .Case<scf::ForOp, scf::WhileOp>([&](LoopLikeOpInterface loop) {
        return Value(loop.getTiedLoopRegionIterArg(&use));
      })
      .Case([&](scf::ConditionOp condition) {
        return Value(condition->getParentOp()->getResult(index - 1));
      })
      .Case([&](scf::YieldOp yield) {
        if (auto loop = dyn_cast<scf::WhileOp>(yield->getParentOp()))
          return LayoutNode(Value(loop.getBeforeArguments()[index]));
        return getDefiningNode(yield->getParentOp()->getResult(index));
      })
      .Case(
          [](SpillStoreOp store) { return store.getBuffer().getDefiningOp(); })
      .Default([](Operation *op) { return op; });
}

ArrayRef<int64_t> getNodeShape(LayoutNode node) {
  if (auto value = dyn_cast<Value>(node))
    return tt::getShape(value.getType());
  auto *op = cast<Operation *>(node);
  return getLayoutShape(isa<SpillAllocOp>(op) ? *op->user_begin() : op);
}

Attribute getResultLayout(Value tensor, Attribute layout) {
  auto rule = tensor.getDefiningOp<LayoutRuleOpInterface>();
  return rule ? rule.getResultLayout(tensor, layout) : layout;
}

Attribute inferFromResult(Value tensor, Attribute layout) {
  auto rule = tensor.getDefiningOp<LayoutRuleOpInterface>();
  return rule ? rule.inferFromResult(tensor, layout) : layout;
}

/// For a user without a rule. One that only passes a value on keeps its layout.
static Attribute applyDefaultRule(OpOperand &use, Attribute layout) {
  bool passesOn = getUsingNode(use) != LayoutNode(use.getOwner());
  return passesOn ? layout : shareLayout(use, layout);
}

Attribute getOperandLayout(OpOperand &use, Attribute layout) {
  auto rule = dyn_cast<LayoutRuleOpInterface>(use.getOwner());
  return rule ? rule.getOperandLayout(use, layout)
              : applyDefaultRule(use, layout);
}

Attribute inferFromOperand(OpOperand &use, Attribute layout) {
  auto rule = dyn_cast<LayoutRuleOpInterface>(use.getOwner());
  return rule ? rule.inferFromOperand(use, layout)
              : applyDefaultRule(use, layout);
}

} // namespace tilewright::ttg
