#include "dialects/ttg/Analysis/BufferAliases.h"

#include "dialects/tt/IR/Walk.h"

using namespace mlir;

namespace tilewright::ttg {

static SmallVector<Value> getDefinedBuffers(Operation *op) {
  return llvm::filter_to_vector(tt::getDefinedValues(op), [](Value value) {
    return isa<MemDescType>(value.getType());
  });
}

/// The branch or loop that `op` is, or ends a region of; or null.
static RegionBranchOpInterface getControlFlow(Operation *op) {
  return dyn_cast<RegionBranchOpInterface>(
      isa<RegionBranchTerminatorOpInterface>(op) ? op->getParentOp() : op);
}

/// The values that the buffer in `use` passes to. Every branch counts as taken,
/// since all are compiled.
static SmallVector<Value> getReceivers(OpOperand &use) {
  RegionBranchOpInterface flow = getControlFlow(use.getOwner());
  if (!flow)
    return getDefinedBuffers(use.getOwner());
  RegionBranchSuccessorMapping receivers;
  flow.getSuccessorOperandInputMapping(receivers);
  return receivers[&use];
}

BufferAliases::BufferAliases(Operation *root) {
  root->walk([&](LocalAllocOp allocation) {
    SetVector<Value> &reached = aliases[allocation];
    reached.insert(allocation);
    for (size_t next = 0; next < reached.size(); ++next) {
      Value alias = reached[next];
      allocations[alias].push_back(allocation);
      for (OpOperand &use : alias.getUses())
        reached.insert_range(getReceivers(use));
    }
  });
}

static SmallVector<MemoryEffects::EffectInstance>
getSharedEffects(Operation *op) {
  SmallVector<MemoryEffects::EffectInstance> effects;
  if (auto declared = dyn_cast<MemoryEffectOpInterface>(op))
    declared.getEffectsOnResource(SharedMemory::get(), effects);
  return effects;
}

BufferAccesses BufferAliases::getAccesses(Operation *op) const {
  BufferAccesses accesses;
  for (const MemoryEffects::EffectInstance &effect : getSharedEffects(op)) {
    SmallVector<Operation *, 2> touched = allocations.lookup_or(
        effect.getValue(), SmallVector<Operation *, 2>(1));
    if (isa<MemoryEffects::Read>(effect.getEffect()))
      accesses.reads.append(touched);
    if (isa<MemoryEffects::Write>(effect.getEffect()))
      accesses.writes.append(touched);
  }
  return accesses;
}

static LogicalResult verifyBuffersOf(Operation *op) {
  // These do nothing with their buffers but pass them on.
  if (getControlFlow(op) || isa<ViewLikeOpInterface, SelectLikeOpInterface>(op))
    return success();
  if (!isa<LocalAllocOp, ub::PoisonOp>(op) && !getDefinedBuffers(op).empty())
    return op->emitOpError("brings in a buffer, but a buffer must come from a "
                           "ttg.local_alloc in the same function");
  SmallVector<Value> declared =
      llvm::map_to_vector(getSharedEffects(op),
                          [](const auto &effect) { return effect.getValue(); });
  // No barrier can stand in a region that combines or maps elements.
  Operation *scope = op->getParentOp();
  while (isa_and_present<RegionBranchOpInterface>(scope))
    scope = scope->getParentOp();
  if (!declared.empty() && !isa<FunctionOpInterface, ModuleOp>(scope))
    return op->emitOpError("cannot use shared memory inside ")
           << scope->getName();
  for (Value operand : op->getOperands())
    if (isa<MemDescType>(operand.getType()) &&
        !llvm::is_contained(declared, operand))
      return op->emitOpError("lets a buffer escape: it takes one, but declares "
                             "no effect on it in shared memory");
  return success();
}

LogicalResult verifyNoBufferEscapes(Operation *root) {
  WalkResult walk = root->walk<WalkOrder::PreOrder>(
      [](Operation *op) { return WalkResult(verifyBuffersOf(op)); });
  return failure(walk.wasInterrupted());
}

} // namespace tilewright::ttg
