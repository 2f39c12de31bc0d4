#include "dialects/cpu/Analysis/DemandAnalysis.h"

#include "dialects/cpu/IR/Builder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;

namespace tilewright::cpu {

using Demand = DemandAnalysis::Demand;

static Demand demandAll(Value tile) {
  return Demand(cast<ShapedType>(tile.getType()).getRank());
}

/// Widens `into` to cover `other`, and says whether that changed it.
static bool widen(Demand &into, const Demand &other) {
  bool isWider = false;
  for (auto [size, otherSize] : llvm::zip_equal(into, other)) {
    if (size && size != otherSize) {
      size = nullptr;
      isWider = true;
    }
  }
  return isWider;
}

/// The size in `select(inside(loop, size), element, ...)`, if every use of
/// `element` is of that form.
static Value findGuard(Value element, unsigned loop) {
  auto guardOf = [&](OpOperand &use) -> Value {
    auto select = dyn_cast<arith::SelectOp>(use.getOwner());
    if (!select || &use != &select.getTrueValueMutable())
      return {};
    for (Value condition : getConjuncts(select.getCondition())) {
      auto inside = condition.getDefiningOp<InsideOp>();
      auto index =
          inside ? inside.getIndex().getDefiningOp<linalg::IndexOp>() : nullptr;
      if (index && index.getDim() == loop)
        return inside.getSize();
    }
    return {};
  };
  SmallVector<Value> guards = llvm::map_to_vector(element.getUses(), guardOf);
  return !guards.empty() && llvm::all_equal(guards) ? guards[0] : Value();
}

DemandAnalysis::DemandAnalysis(Operation *scope) : dominance(scope) {
  do {
    changed = false;
    scope->walk<WalkOrder::PreOrder, ReverseIterator>(
        [&](Operation *op) { visit(op); });
  } while (changed);
}

Demand DemandAnalysis::getDemand(Value tile) const {
  auto found = demands.find(tile);
  return found == demands.end() ? demandAll(tile) : found->second;
}

Demand DemandAnalysis::getLoopDemand(linalg::LinalgOp nest) const {
  Demand everything(nest.getNumLoops());
  if (!isReadOnly(nest))
    return everything;

  std::optional<Demand> loops;
  for (OpResult result : nest->getResults()) {
    if (result.use_empty())
      continue;
    Demand forResult = everything;
    AffineMap map = nest.getIndexingMapMatchingResult(result);
    for (auto [subscript, size] :
         llvm::zip(map.getResults(), getDemand(result)))
      if (auto loop = dyn_cast<AffineDimExpr>(subscript))
        forResult[loop.getPosition()] = size;
    if (loops)
      widen(*loops, forResult);
    else
      loops = forResult;
  }
  Demand demand = loops.value_or(everything);
  if (auto unrolled = nest->getAttrOfType<IntegerAttr>(kUnrolledAttribute))
    demand[unrolled.getInt()] = nullptr;
  return demand;
}

Demand DemandAnalysis::getScanDemand(tt::ScanOp scan) const {
  std::optional<Demand> all;
  for (Value result : scan->getResults()) {
    if (result.use_empty())
      continue;
    if (all)
      widen(*all, getDemand(result));
    else
      all = getDemand(result);
  }
  if (!all || !isMemoryEffectFree(scan))
    return demandAll(scan->getResult(0));
  if (scan.getReverse())
    (*all)[scan.getAxis()] = nullptr;
  return *all;
}

void DemandAnalysis::require(Value tile, Demand demand) {
  auto type = dyn_cast<RankedTensorType>(tile.getType());
  if (!type)
    return;
  Operation *definition = tile.getDefiningOp();
  if (!definition)
    definition = tile.getParentBlock()->getParentOp();
  for (auto [size, extent] : llvm::zip_equal(demand, type.getShape()))
    if (size && (getConstantIntValue(size) == extent ||
                 !dominance.properlyDominates(size, definition)))
      size = nullptr;

  auto [entry, isNew] = demands.try_emplace(tile, demand);
  changed |= isNew || widen(entry->second, demand);
}

void DemandAnalysis::forward(Value from, Value to) {
  if (auto found = demands.find(from); found != demands.end())
    require(to, found->second);
}

void DemandAnalysis::visitNest(linalg::LinalgOp nest) {
  Demand loops = getLoopDemand(nest);
  for (OpOperand &operand : nest->getOpOperands()) {
    Value element = nest.getMatchingBlockArgument(&operand);
    Demand demand;
    for (AffineExpr subscript :
         nest.getMatchingIndexingMap(&operand).getResults()) {
      Value &size = demand.emplace_back();
      if (auto loop = dyn_cast<AffineDimExpr>(subscript)) {
        size = loops[loop.getPosition()];
        size = size ? size : findGuard(element, loop.getPosition());
      }
    }
    require(operand.get(), demand);
  }
}

void DemandAnalysis::visit(Operation *op) {
  if (auto store = dyn_cast<StoreViewOp>(op))
    return require(store.getValue(), store.getSizes());
  if (auto nest = dyn_cast<linalg::LinalgOp>(op))
    return visitNest(nest);
  if (auto scan = dyn_cast<tt::ScanOp>(op)) {
    for (Value operand : scan->getOperands())
      require(operand, getScanDemand(scan));
    return;
  }

  auto loop =
      dyn_cast<scf::ForOp>(isa<scf::YieldOp>(op) ? op->getParentOp() : op);
  if (loop) {
    ValueRange sources = loop == op ? loop.getInitArgs() : op->getOperands();
    for (auto [source, carried, result] :
         llvm::zip(sources, loop.getRegionIterArgs(), loop.getResults())) {
      forward(carried, source);
      forward(result, source);
    }
    return;
  }
  for (Value operand : op->getOperands())
    if (isa<RankedTensorType>(operand.getType()))
      require(operand, demandAll(operand));
}

} // namespace tilewright::cpu
