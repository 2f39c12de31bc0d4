#include "dialects/tt/Analysis/PointerRange.h"

#include "dialects/tt/IR/Dialect.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilewright::tt {

SmallVector<Value> getSourceValues(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op =
      argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  unsigned index = argument ? argument.getArgNumber()
                            : cast<OpResult>(value).getResultNumber();
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return {branch.thenYield().getOperand(index),
            branch.elseYield().getOperand(index)};
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    if (value == loop.getInductionVar())
      return {loop.getLowerBound(), loop.getStep()};
    index -= argument ? 1 : 0;
    return {loop.getInitArgs()[index], loop.getYieldedValues()[index]};
  }
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    if (value.getParentBlock() == loop.getBeforeBody())
      return {loop.getInits()[index], loop.getYieldOp().getOperand(index)};
    return {loop.getConditionOp().getArgs()[index]};
  }
  return op->getOperands();
}

SmallVector<Value> getSourcePointers(Value value) {
  return llvm::filter_to_vector(getSourceValues(value), [](Value source) {
    return isa<PointerType>(getElementTypeOrSelf(source));
  });
}

/// Whether the buffer of `pointers` is that of their sources.
static bool keepsBuffer(Value pointers) {
  Operation *op = pointers.getDefiningOp();
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, arith::SelectOp, AddPtrOp,
             RearrangeOpInterface, BitcastOp, CastOpInterface>(
      op ? op : pointers.getParentBlock()->getParentOp());
}

static bool hasPointerRange(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return false;
  auto kernel = dyn_cast<FuncOp>(argument.getOwner()->getParentOp());
  if (!kernel)
    return false;
  auto range = kernel.getArgAttrOfType<IntegerAttr>(argument.getArgNumber(),
                                                    kPointerRangeAttr);
  return range && range.getInt() <= 32;
}

Value findSmallBufferArgument(Value pointers) {
  Value argument;
  llvm::SetVector<Value> reached;
  reached.insert(pointers);
  for (size_t next = 0; next < reached.size(); ++next) {
    Value value = reached[next];
    if (keepsBuffer(value)) {
      reached.insert_range(getSourcePointers(value));
      continue;
    }
    // Two small buffers may be any distance apart.
    if (argument || !hasPointerRange(value))
      return {};
    argument = value;
  }
  return argument;
}

} // namespace tilewright::tt
