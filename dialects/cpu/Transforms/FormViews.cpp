#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/Clamps.h"
#include "dialects/cpu/Analysis/DemandAnalysis.h"
#include "dialects/cpu/Analysis/WrapCheck.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/Walk.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_FORMVIEWS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

struct View {
  Value base;
  SmallVector<Value> strides;
  SmallVector<Value> sizes;
  SmallVector<Value> starts;
  /// Whether an integer wraps inside the tile; null if none can.
  Value wraps;
  /// In the nest's body: the address, and the comparisons that then count.
  Value address;
  SmallVector<Value> comparisons;
  IRMapping atOrigin;
};

arith::SelectOp getWrappedMask(Value condition) {
  auto select = condition.getDefiningOp<arith::SelectOp>();
  return select && select->hasAttr(kWrappedMaskAttribute) ? select : nullptr;
}

/// The upper bound that `condition` is, or the lower bound that it negates.
InsideOp getBound(Value condition) {
  Value negated = getNegated(condition);
  return (negated ? negated : condition).getDefiningOp<InsideOp>();
}

/// `map` leads from the nest's loops to the view's dimensions.
void applyBound(Builder &builder, View &view, Value condition, AffineMap map) {
  InsideOp bound = getBound(condition);
  unsigned loop = bound.getIndex().getDefiningOp<linalg::IndexOp>().getDim();
  unsigned dim = *map.getResultPosition(builder.getAffineDimExpr(loop));
  if (getNegated(condition)) {
    view.starts.resize(view.sizes.size());
    Value &start = view.starts[dim];
    start = start ? builder.max(start, bound.getSize()) : bound.getSize();
  } else {
    Value &size = view.sizes[dim];
    size = size ? builder.min(size, bound.getSize()) : bound.getSize();
  }
}

/// The view of the first result of `nest` that an access in its body goes
/// through, if the address is affine and the mask a box.
std::optional<View> buildView(Builder &builder, linalg::GenericOp nest,
                              IndexAnalysis &analysis, Value address,
                              Value mask) {
  SmallVector<Value> conditions = getConjuncts(mask);
  auto isPartOfBox = [&](Value condition) {
    return analysis.isInvariant(condition) || getBound(condition) ||
           getWrappedMask(condition);
  };
  if (!analysis.isAffine(address) || !llvm::all_of(conditions, isPartOfBox))
    return std::nullopt;

  View view{.address = address};
  IRMapping &atOrigin = view.atOrigin;
  Value wraps = WrapCheck(builder, analysis,
                          builder.indices(nest.getStaticLoopRanges()), atOrigin)
                    .buildForExtensions(address);
  if (isTrue(wraps))
    return std::nullopt;
  view.base = analysis.buildCopy(builder, address, atOrigin);
  AffineMap map = nest.getIndexingMapMatchingResult(nest->getResult(0));
  for (AffineExpr subscript : map.getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(subscript);
    view.strides.push_back(loop ? analysis.buildStride(builder, address,
                                                       loop.getPosition(),
                                                       atOrigin)
                                : builder.index(0));
  }

  view.sizes.resize(view.strides.size());
  Value isEnabled = builder.boolean(true);
  for (Value condition : conditions) {
    if (analysis.isInvariant(condition)) {
      isEnabled = builder.both(
          isEnabled, analysis.buildCopy(builder, condition, atOrigin));
    } else if (arith::SelectOp wrapped = getWrappedMask(condition)) {
      wraps = builder.either(wraps, wrapped.getCondition());
      view.comparisons.push_back(wrapped.getTrueValue());
      analysis.buildCopy(builder, wrapped.getTrueValue(), atOrigin);
    } else {
      applyBound(builder, view, condition, map);
    }
  }
  view.wraps = isFalse(wraps) ? Value() : wraps;
  for (auto [size, extent] :
       llvm::zip(view.sizes, cast<ShapedType>(nest.getType(0)).getShape()))
    size = size ? size : builder.index(extent);
  for (Value &start : view.starts)
    start = start ? start : builder.index(0);
  view.sizes.front() =
      builder.select(isEnabled, view.sizes.front(), builder.index(0));
  return view;
}

/// Fills the region that gives each element of a view that wraps.
void buildExactRegion(Builder &builder, Region &region, linalg::GenericOp nest,
                      const IndexAnalysis &analysis, const View &view) {
  if (!view.wraps)
    return;
  IRMapping known;
  for (auto [value, copy] : view.atOrigin.getValueMap())
    if (analysis.isInvariant(value))
      known.map(value, copy);

  Block *body = builder.createBlock(&region);
  AffineMap map = nest.getIndexingMapMatchingResult(nest->getResult(0));
  for (AffineExpr subscript : map.getResults()) {
    Value argument = body->addArgument(builder.getIndexType(), nest.getLoc());
    for (auto index : nest.getBody()->getOps<linalg::IndexOp>())
      if (subscript == builder.getAffineDimExpr(index.getDim()))
        known.map(index.getResult(), argument);
  }
  Value mask = builder.boolean(true);
  for (Value comparison : view.comparisons)
    mask = builder.both(mask, analysis.buildCopy(builder, comparison, known));
  ElementOp::create(builder, analysis.buildCopy(builder, view.address, known),
                    mask);
}

/// Makes a view of the unclamped address describe the clamped one of `load`, as
/// far as `demand` reaches.
void applyClamps(Builder &builder, View &view, LoadOp load,
                 const Unclamped &unclamped, ArrayRef<Value> demand) {
  view.address = load.getAddress();
  view.wraps = view.wraps ? builder.either(view.wraps, unclamped.differs)
                          : unclamped.differs;
  for (auto [size, needed] : llvm::zip_equal(view.sizes, demand))
    size = needed ? builder.min(size, needed) : size;
}

/// Given the `demand` on the loops of `nest`, this looks through clamps.
void formLoadView(linalg::GenericOp nest, LoadOp load,
                  ArrayRef<Value> demand = {}) {
  std::optional<Unclamped> unclamped =
      demand.empty() ? std::nullopt : removeClamps(nest, load, demand);
  IndexAnalysis analysis(nest, Extensions::Linear);
  if (load.getIsVolatile() || nest.getNumResults() != 1 ||
      !analysis.isInvariant(load.getOther()))
    return;
  Builder builder(nest);
  std::optional<View> view = buildView(
      builder, nest, analysis,
      unclamped ? unclamped->address : load.getAddress(), load.getMask());
  if (!view)
    return;
  if (unclamped)
    applyClamps(builder, *view, load, *unclamped, demand);
  Value other = analysis.buildCopy(builder, load.getOther(), view->atOrigin);
  auto op =
      LoadViewOp::create(builder, nest.getType(0), view->base, view->strides,
                         view->sizes, view->starts, other, view->wraps);
  buildExactRegion(builder, op.getExact(), nest, analysis, *view);
  nest->replaceAllUsesWith(op);
  nest.erase();
}

void formStoreView(linalg::GenericOp nest, StoreOp store) {
  IndexAnalysis analysis(nest, Extensions::Linear);
  Builder builder(nest);
  std::optional<View> view =
      buildView(builder, nest, analysis, store.getAddress(), store.getMask());
  if (!view)
    return;
  builder.setInsertionPointAfter(nest);
  auto op =
      StoreViewOp::create(builder, nest.getResult(0), view->base, view->strides,
                          view->sizes, view->starts, view->wraps);
  buildExactRegion(builder, op.getExact(), nest, analysis, *view);
  store.erase();
}

/// Lets a scan that is only stored write straight to memory: it moves down to
/// the store, in place of the nest that copies its result.
void storeScanDirectly(StoreViewOp store) {
  auto copy = store.getValue().getDefiningOp<linalg::GenericOp>();
  if (!copy || copy.getNumDpsInputs() != 1 || !copy->hasOneUse() ||
      !llvm::all_equal(copy.getIndexingMapsArray()) ||
      copy.getBody()->getTerminator()->getOperand(0) !=
          copy.getBody()->getArgument(0))
    return;
  Value scanned = copy.getInputs().front();
  auto scan = scanned.getDefiningOp<tt::ScanOp>();
  if (!scan || !scan->hasOneUse() || scan->getBlock() != store->getBlock() ||
      !isMemoryEffectFree(scan) || scanned.getType() != copy.getType(0))
    return;
  store.getValueMutable().set(scanned);
  scan->moveBefore(store);
  copy.erase();
}

/// Moves the pure operations that compute `value` as far up their block as they
/// can go.
void hoist(Value value, Block *block, DenseSet<Operation *> &done) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getBlock() != block || op->getNumRegions() > 0 ||
      !isMemoryEffectFree(op) || !done.insert(op).second)
    return;
  Operation *latest = nullptr;
  for (Value operand : op->getOperands()) {
    hoist(operand, block, done);
    Operation *source = operand.getDefiningOp();
    if (source && source->getBlock() == block &&
        (!latest || latest->isBeforeInBlock(source)))
      latest = source;
  }
  if (latest)
    op->moveAfter(latest);
  else
    op->moveBefore(&block->front());
}

/// Products often leave it to their store to mask the rows and the columns. Its
/// sizes can only limit the work if they are known beforehand.
void limitProductsToStores(func::FuncOp function) {
  SetVector<Operation *> factors;
  function.walk([&](linalg::LinalgOp op) {
    if (isa<linalg::MatmulOp, linalg::BatchMatmulOp>(op))
      for (Value input : op.getDpsInputs())
        factors.insert(input.getDefiningOp());
  });
  if (factors.empty())
    return;
  DenseSet<Operation *> done;
  for (StoreViewOp store : tt::collectOps<StoreViewOp>(function))
    for (Value size : store.getSizes())
      hoist(size, store->getBlock(), done);

  DemandAnalysis demands(function);
  SmallVector<std::pair<linalg::GenericOp, DemandAnalysis::Demand>> nests;
  for (Operation *factor : factors) {
    auto nest = dyn_cast_if_present<linalg::GenericOp>(factor);
    if (nest && nest.getNumResults() == 1 &&
        !nest.getBody()->getOps<LoadOp>().empty())
      nests.emplace_back(nest, demands.getDemand(nest.getResult(0)));
  }
  for (auto &[nest, demand] : nests)
    if (nest.getIndexingMapsArray().back().isIdentity())
      formLoadView(nest, *nest.getBody()->getOps<LoadOp>().begin(), demand);
}

struct FormViews : impl::FormViewsBase<FormViews> {
  void runOnOperation() override {
    getOperation().walk([](linalg::GenericOp nest) {
      // Fusion leaves each access in a nest of its own, whose first result is
      // the tile that it moves.
      Block &body = *nest.getBody();
      if (auto loads = body.getOps<LoadOp>(); !loads.empty())
        formLoadView(nest, *loads.begin());
      else if (auto stores = body.getOps<StoreOp>(); !stores.empty())
        formStoreView(nest, *stores.begin());
    });
    IRRewriter rewriter(&getContext());
    (void)runRegionDCE(rewriter, getOperation()->getRegions());
    getOperation().walk(storeScanDirectly);
    limitProductsToStores(getOperation());
  }
};

} // namespace
} // namespace tilewright::cpu
