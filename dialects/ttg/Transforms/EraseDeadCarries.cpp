#include "dialects/tt/Analysis/PointerRange.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/Transforms/Passes.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_ERASEDEADCARRIES
#include "dialects/ttg/Transforms/Passes.h.inc"

namespace {

/// The values that an effect depends on, through `scf.for` and `scf.if`.
class NeededValues {
public:
  explicit NeededValues(Operation *root) {
    root->walk([&](Operation *op) {
      bool isSeenThrough = isa<scf::ForOp, scf::IfOp>(op) ||
                           op->hasTrait<OpTrait::IsTerminator>();
      if (!isSeenThrough && op != root && !wouldOpBeTriviallyDead(op))
        needOperation(op);
    });
    // The list grows while it is read.
    size_t next = 0;
    while (next < values.size())
      needSources(values[next++]);
  }

  bool contains(Value value) const { return values.contains(value); }

private:
  void needOperands(Operation *op) { values.insert_range(op->getOperands()); }

  void needOperation(Operation *op) {
    if (!op || !operations.insert(op).second)
      return;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      values.insert_range(
          op->getOperands().take_front(loop.getNumControlOperands()));
    else if (isa<scf::IfOp>(op))
      needOperands(op);
    else if (!op->hasTrait<OpTrait::IsIsolatedFromAbove>())
      op->walk([&](Operation *inner) { needOperands(inner); });
    needOperation(op->getParentOp());
  }

  void needSources(Value value) {
    Operation *op = value.getDefiningOp();
    Operation *owner = op ? op : value.getParentBlock()->getParentOp();
    needOperation(op);
    if (auto loop = dyn_cast_if_present<scf::ForOp>(op))
      values.insert(loop.getTiedLoopRegionIterArg(cast<OpResult>(value)));
    else if (isa<scf::ForOp, scf::IfOp>(owner))
      values.insert_range(tt::getSourceValues(value));
  }

  SetVector<Value> values;
  DenseSet<Operation *> operations;
};

struct EraseDeadCarriesPass : impl::EraseDeadCarriesBase<EraseDeadCarriesPass> {
  void runOnOperation() override {
    NeededValues needed(getOperation());
    getOperation().walk([&](scf::ForOp loop) {
      for (BlockArgument carried : loop.getRegionIterArgs()) {
        if (needed.contains(carried))
          continue;
        Value init = loop.getTiedLoopInit(carried)->get();
        carried.replaceAllUsesWith(init);
        loop.getTiedLoopYieldedValue(carried)->set(init);
      }
    });
  }
};

} // namespace

} // namespace tilewright::ttg
