#include "dialects/ttg/Analysis/BufferLiveness.h"

#include "dialects/ttg/Analysis/AsyncGroups.h"
#include "dialects/ttg/IR/Layouts.h"

using namespace mlir;

namespace tilewright::ttg {

/// The last operation that needs `value`, from `start` to the end of its block.
/// A loop needs it throughout, since the next trip may use it again.
static Operation *findLastUse(Value value, Operation *start,
                              const Liveness &liveness) {
  Operation *last =
      liveness.getLiveness(start->getBlock())->getEndOperation(value, start);
  if (!isa<LoopLikeOpInterface>(last))
    for (Region &region : llvm::reverse(last->getRegions()))
      for (Block &block : llvm::reverse(region))
        if (liveness.getLiveIn(&block).contains(value))
          return findLastUse(value, &block.front(), liveness);
  return last;
}

/// Whether `value` is defined before `op` and may still be used after it.
static bool isLiveAcross(Value value, Operation *op, const Liveness &liveness) {
  Block *home = value.getParentBlock();
  Operation *outermost = home->findAncestorOpInBlock(*op);
  Operation *definition = value.getDefiningOp();
  if (!outermost || (definition && !definition->isBeforeInBlock(outermost)))
    return false;
  for (; op != outermost; op = op->getParentOp()) {
    auto isUsedIn = [&](Region &region) {
      return liveness.getLiveIn(&region.front()).contains(value);
    };
    Operation *parent = op->getParentOp();
    if (!liveness.isDeadAfter(value, op) ||
        (isa<LoopLikeOpInterface>(parent) &&
         llvm::any_of(parent->getRegions(), isUsedIn)))
      return true;
  }
  return !liveness.isDeadAfter(value, outermost);
}

void BufferLiveness::addAlias(LocalAllocOp buffer, Value alias,
                              const Liveness &liveness) {
  Block *block = alias.getParentBlock();
  Operation *definition = alias.getDefiningOp();
  Operation *start = definition ? definition : &block->front();
  unsigned first = definition ? getExtent(start).last : getExtent(start).first;
  // An empty buffer holds nothing until it is first used.
  if (definition == buffer && !buffer.getSrc()) {
    first = UINT_MAX;
    for (Operation *user : alias.getUsers()) {
      Operation *outer = block->getParent()->findAncestorOpInRegion(*user);
      first = std::min(first, getExtent(outer).first);
    }
  }
  ranges[buffer].include(
      {first, getExtent(findLastUse(alias, start, liveness)).last});
  if (isLiveAcross(alias, buffer, liveness))
    overlapping = buffer;
}

void BufferLiveness::addCopy(LocalAllocOp buffer, Operation *copy) {
  AsyncWaitOp wait = findCoveringWait(copy);
  Operation *end =
      wait ? wait : copy->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
  LiveRange inFlight{getExtent(copy).first, getExtent(end).last};
  // A copy that outlasts its trip is in flight in all of the next one.
  for (Operation *parent = copy->getParentOp(); !parent->isAncestor(end);
       parent = parent->getParentOp())
    if (isa<LoopLikeOpInterface>(parent))
      inFlight.include(getExtent(parent));
  ranges[buffer].include(inFlight);
  if (inFlight.overlaps(getExtent(buffer)))
    overlapping = buffer;
}

BufferLiveness::BufferLiveness(Operation *root) {
  unsigned counter = 0;
  root->walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions())
      extents[op].first = ++counter;
    extents[op].last = counter;
    if (auto buffer = dyn_cast<LocalAllocOp>(op))
      ranges.try_emplace(buffer);
  });
  if (ranges.empty())
    return;

  BufferAliases aliases(root);
  Liveness liveness(root);
  for (LocalAllocOp buffer : llvm::make_first_range(ranges))
    for (Value alias : aliases.getAliases(buffer))
      addAlias(buffer, alias, liveness);
  root->walk([&](Operation *op) {
    if (!isAsynchronous(op))
      return;
    auto [reads, writes] = aliases.getAccesses(op);
    for (Operation *buffer : llvm::concat<Operation *>(reads, writes))
      if (buffer)
        addCopy(cast<LocalAllocOp>(buffer), op);
  });
}

int64_t BufferLiveness::getPeakBytes() const {
  int64_t peak = 0;
  for (LiveRange range : llvm::make_second_range(ranges)) {
    int64_t bytes = 0;
    for (auto [buffer, other] : ranges)
      if (other.overlaps({range.first, range.first}))
        bytes += getBufferBytes(buffer.getType());
    peak = std::max(peak, bytes);
  }
  return peak;
}

} // namespace tilewright::ttg
