#include "conversion/CPU/LinalgToLoops/TileTable.h"

#include "conversion/CPU/LinalgToLoops/WrappedViews.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/Walk.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

/// The operation of the block of `value` that is, or contains, `use`.
static Operation *getUserInBlock(Value value, OpOperand &use) {
  return value.getParentBlock()->findAncestorOpInBlock(*use.getOwner());
}

static bool containsWrite(Operation *op) {
  return tt::anyOp(op, [](Operation *nested) {
    auto assembly = dyn_cast<tt::ElementwiseInlineAsmOp>(nested);
    return isa<StoreOp, StoreViewOp, tt::AtomicOpInterface>(nested) ||
           (assembly && !assembly.getPure());
  });
}

static bool haveSameLayout(LoadViewOp load, const Tile &store) {
  return getElementBytes(load.getType()) == getElementBytes(store.type) &&
         llvm::equal(load.getStrides(), store.strides,
                     isEqualConstantIntOrValue);
}

void TileTable::defineView(Builder &builder, LoadViewOp op) {
  Tile view = getLoadedTile(builder, op);
  Operation *lastUser = op;
  for (OpOperand &use : op->getUses())
    if (Operation *user = getUserInBlock(op, use);
        lastUser->isBeforeInBlock(user))
      lastUser = user;

  bool meetsOtherWrite =
      std::any_of(op->getIterator(), std::next(lastUser->getIterator()),
                  [](Operation &next) {
                    return !isa<StoreViewOp>(next) && containsWrite(&next);
                  });
  if (meetsOtherWrite)
    view = snapshotIf(builder, view, builder.boolean(true));
  else
    views[op] = lastUser;
  define(op, view);
}

void TileTable::protectViews(Builder &builder, StoreViewOp op, Operation *first,
                             function_ref<bool(OpOperand &)> readsInStep) {
  Tile store = getStoredView(op);
  for (auto [view, lastUser] : views) {
    if (lastUser->getBlock() != first->getBlock() ||
        lastUser->isBeforeInBlock(first))
      continue;
    Tile tile = lookup(view);
    Value isThreatened = mayOverlap(builder, tile, store);
    bool canUpdateInPlace =
        lastUser == first &&
        haveSameLayout(view.getDefiningOp<LoadViewOp>(), store) &&
        llvm::all_of(view.getUses(), [&](OpOperand &use) {
          return getUserInBlock(use.get(), use) != first || readsInStep(use);
        });
    if (canUpdateInPlace) {
      Value isShifted = builder.negate(builder.equal(tile.base, store.base));
      isThreatened = builder.both(
          isThreatened,
          builder.either(isShifted, mayRepeatAddresses(builder, store)));
    }
    // A store that wraps may write anywhere, once its whole value is computed.
    if (op.getWraps() && op->isBeforeInBlock(lastUser))
      isThreatened = builder.either(isThreatened, op.getWraps());
    define(view, snapshotIf(builder, tile, isThreatened));
  }
}

bool TileTable::canOverwrite(OpOperand &use) const {
  Value tensor = use.get();
  Operation *owner = use.getOwner();
  const Tile &tile = tiles.at(tensor);
  if (!tile.isDense() || sharedBuffers.contains(tile.base) ||
      tensor.getParentBlock() != owner->getBlock())
    return false;
  return llvm::all_of(tensor.getUses(), [&](OpOperand &other) {
    return &other == &use ||
           getUserInBlock(tensor, other)->isBeforeInBlock(owner);
  });
}

Tile TileTable::takeOrCopy(Builder &builder, OpOperand &use) const {
  Tile tile = lookup(use.get());
  return canOverwrite(use) ? tile : copyToScratch(builder, tile);
}

} // namespace tilewright::cpu
