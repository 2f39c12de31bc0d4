#include "dialects/tt/Analysis/PointerRange.h"

#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilewright::tt {

static SmallVector<Value> getArgumentSources(BlockArgument value) {
  Operation *op = value.getOwner()->getParentOp();
  unsigned index = value.getArgNumber();
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return {loop.getTiedLoopResult(value)};
  auto loop = dyn_cast<scf::WhileOp>(op);
  if (!loop)
    return {};
  if (value.getOwner() == loop.getAfterBody())
    return {loop.getResult(index)};
  return {loop.getInits()[index], loop.getYieldOp().getOperand(index)};
}

/// The pointers that `value` is made from; nothing if they are not known.
static SmallVector<Value> getPointerSources(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value))
    return getArgumentSources(argument);
  Operation *op = value.getDefiningOp();
  unsigned index = cast<OpResult>(value).getResultNumber();
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return {loop.getInitArgs()[index], loop.getYieldedValues()[index]};
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return {loop.getConditionOp().getArgs()[index]};
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return {branch.thenYield().getOperand(index),
            branch.elseYield().getOperand(index)};
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return {select.getTrueValue(), select.getFalseValue()};
  if (isa<AddPtrOp, RearrangeOpInterface, BitcastOp, CastOpInterface>(op))
    return {op->getOperand(0)};
  return {};
}

static bool hasPointerRange(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return false;
  auto kernel = dyn_cast<FuncOp>(argument.getOwner()->getParentOp());
  if (!kernel)
    return false;
  auto range = kernel.getArgAttrOfType<IntegerAttr>(argument.getArgNumber(),
                                                    "tt.pointer_range");
  return range && range.getInt() <= 32;
}

Value findSmallBufferArgument(Value pointers) {
  Value argument;
  llvm::SetVector<Value> reached;
  reached.insert(pointers);
  for (size_t next = 0; next < reached.size(); ++next) {
    SmallVector<Value> sources = getPointerSources(reached[next]);
    if (sources.empty()) {
      // Two small buffers may be any distance apart.
      if (argument || !hasPointerRange(reached[next]))
        return {};
      argument = reached[next];
    }
    reached.insert_range(sources);
  }
  return argument;
}

} // namespace tilewright::tt
