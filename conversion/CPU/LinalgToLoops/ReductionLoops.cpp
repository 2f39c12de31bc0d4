#include "conversion/CPU/LinalgToLoops/ReductionLoops.h"

#include "conversion/CPU/LinalgToLoops/DryRun.h"
#include "conversion/CPU/LinalgToLoops/Nests.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// The vectorizer numbers lanes in 32 bits.
constexpr int64_t kLongestRow = INT32_MAX;

/// A total that the loop carries, and the nest that adds to it in each trip.
struct Total {
  BlockArgument carried;
  linalg::GenericOp nest;
  /// The nest's loop along the row.
  unsigned axis;
  /// The inputs that move along the row, each with its own dimension for that.
  SmallVector<std::pair<OpOperand *, unsigned>> views;
  /// The sizes of all the masks along the row.
  SetVector<Value> sizes;
};

/// A scalar total passes through a tile of rank zero.
linalg::GenericOp findNest(scf::ForOp loop, BlockArgument carried,
                           DenseSet<Operation *> &covered) {
  Value before = carried;
  Value after = loop.getTiedLoopYieldedValue(carried)->get();
  if (!before.hasOneUse() || !after.hasOneUse())
    return nullptr;
  auto fill = dyn_cast<linalg::FillOp>(*before.user_begin());
  auto extract = after.getDefiningOp<tensor::ExtractOp>();
  if (fill && extract) {
    before = fill.getResult(0);
    after = extract.getTensor();
  }
  auto nest = after.getDefiningOp<linalg::GenericOp>();
  if (!nest || nest->getParentOp() != loop || nest.getNumResults() != 1 ||
      nest.getNumReductionLoops() != 1 || !isMemoryEffectFree(nest) ||
      nest.getOutputs()[0] != before || !before.hasOneUse() ||
      !after.hasOneUse() || nest->hasAttr(kUnrolledAttribute))
    return nullptr;
  covered.insert_range(ArrayRef<Operation *>{nest, fill, extract});
  return nest;
}

/// Whether `input` is the same in all trips, or a view that only moves along.
bool addInput(scf::ForOp loop, Total &total, OpOperand *input) {
  std::optional<unsigned> dim =
      total.nest.getMatchingIndexingMap(input).getResultPosition(
          getAffineDimExpr(total.axis, loop.getContext()));
  if (loop.isDefinedOutsideOfLoop(input->get()))
    return !dim;
  auto view = input->get().getDefiningOp<LoadViewOp>();
  if (!view || !dim || !view.getStarts().empty())
    return false;
  Values fixed = view.getSizes();
  fixed[*dim] = view.getOther();
  llvm::append_range(fixed, view.getStrides());
  total.views.emplace_back(input, *dim);
  total.sizes.insert(view.getSizes()[*dim]);
  return llvm::all_of(
      fixed, [&](Value value) { return loop.isDefinedOutsideOfLoop(value); });
}

/// Whether `op` does the same in all trips, but for a mask along the row.
bool addScalar(scf::ForOp loop, Total &total, Operation &op) {
  auto isAlongRow = [&](Value value) {
    auto index = value.getDefiningOp<linalg::IndexOp>();
    return index && index.getDim() == total.axis;
  };
  auto isFixed = [&](Value value) {
    return loop.isDefinedOutsideOfLoop(value) ||
           (value.getParentBlock() == op.getBlock() && !isAlongRow(value));
  };
  auto inside = dyn_cast<InsideOp>(op);
  if (!inside || !isAlongRow(inside.getIndex()))
    return op.getNumRegions() == 0 && llvm::all_of(op.getOperands(), isFixed);
  total.sizes.insert(inside.getSize());
  return true;
}

std::optional<Total> findTotal(scf::ForOp loop, BlockArgument carried,
                               linalg::GenericOp nest) {
  SmallVector<unsigned> axes;
  nest.getReductionDims(axes);
  Total total{carried, nest, axes.front()};
  for (OpOperand *input : nest.getDpsInputOperands())
    if (!addInput(loop, total, input))
      return std::nullopt;
  for (Operation &op : *nest.getBody())
    if (!addScalar(loop, total, op))
      return std::nullopt;
  if (total.views.empty())
    return std::nullopt;
  return total;
}

class ReductionMerger {
public:
  ReductionMerger(scf::ForOp loop, TileTable &tiles,
                  const DemandAnalysis &demands)
      : loop(loop), tiles(tiles), demands(demands), builder(loop) {}

  /// Whether the totals are all that the loop does.
  bool analyze();
  void run();

private:
  Values inspectTrip(ValueRange state);
  void buildTotal(Total &total, ArrayRef<Value> &state, Value trips,
                  Value fits);

  scf::ForOp loop;
  TileTable &tiles;
  const DemandAnalysis &demands;
  Builder builder;
  std::vector<Total> totals;
  /// The other values that the loop carries, such as offsets.
  SmallVector<BlockArgument> scalars;
  IRMapping copies;
};

bool ReductionMerger::analyze() {
  DenseSet<Operation *> covered;
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    if (linalg::GenericOp nest = findNest(loop, carried, covered)) {
      std::optional<Total> total = findTotal(loop, carried, nest);
      if (!total)
        return false;
      totals.push_back(*total);
    } else if (isa<TensorType>(carried.getType()) ||
               !loop.getTiedLoopResult(carried).use_empty()) {
      return false;
    } else {
      scalars.push_back(carried);
    }
  }
  return !totals.empty() &&
         llvm::all_of(loop.getBody()->without_terminator(), [&](Operation &op) {
           return isScalarCode(op) || covered.contains(&op) ||
                  isa<LoadViewOp, tensor::EmptyOp>(op);
         });
}

/// The state is whether all fits so far, and the number of trips. Then, for
/// each total, it has the valid length and the base of each view's first trip.
Values ReductionMerger::inspectTrip(ValueRange state) {
  Value fits = state[0];
  Value isFirst = builder.equal(state[1], builder.index(0));
  Values next{Value(), builder.add(state[1], builder.index(1))};
  for (Total &total : totals) {
    Value length = state[next.size()];
    Value size = copies.lookupOrDefault(total.sizes.front());
    for (Value other : llvm::drop_begin(total.sizes))
      fits = builder.both(fits,
                          builder.equal(size, copies.lookupOrDefault(other)));
    next.push_back(builder.add(length, size));
    for (auto [input, dim] : total.views) {
      auto view = input->get().getDefiningOp<LoadViewOp>();
      Value base = copies.lookupOrDefault(view.getBase());
      Value origin = builder.select(isFirst, base, state[next.size()]);
      Value expected =
          builder.add(origin, builder.mul(length, view.getStrides()[dim]));
      fits = builder.both(fits, builder.equal(base, expected));
      if (Value wraps = view.getWraps())
        fits =
            builder.both(fits, builder.negate(copies.lookupOrDefault(wraps)));
      next.push_back(origin);
    }
  }
  next.front() = fits;
  return next;
}

/// Takes the total's part off `state`. Unless all `fits`, the nest is empty.
void ReductionMerger::buildTotal(Total &total, ArrayRef<Value> &state,
                                 Value trips, Value fits) {
  auto limit = [&](Value length) {
    return builder.min(builder.select(fits, length, builder.index(0)),
                       builder.index(kLongestRow));
  };
  Value length = limit(state.consume_front());
  SmallVector<int64_t> ranges = total.nest.getStaticLoopRanges();
  OpResult result = loop.getTiedLoopResult(total.carried);
  OpOperand &init = *loop.getTiedLoopInit(total.carried);

  Values demand(ranges.size());
  Tile out;
  if (isa<TensorType>(result.getType())) {
    out = tiles.takeOrCopy(builder, init);
    tiles.define(result, out);
    AffineMap map = total.nest.getIndexingMapsArray().back();
    for (auto [index, size] :
         llvm::zip(map.getResults(), demands.getDemand(result)))
      if (auto position = dyn_cast<AffineDimExpr>(index))
        demand[position.getPosition()] = size;
  } else {
    out = copyToScratch(builder,
                        Tile::uniform(total.nest.getType(0), init.get()));
  }
  demand[total.axis] = limit(builder.mul(trips, ranges[total.axis]));

  Tiles inputs;
  for (Value input : total.nest.getInputs())
    inputs.push_back(loop.isDefinedOutsideOfLoop(input) ? tiles.lookup(input)
                                                        : Tile());
  for (auto [input, dim] : total.views) {
    auto view = input->get().getDefiningOp<LoadViewOp>();
    Tile &tile = inputs[input->getOperandNumber()];
    tile = {view.getType(), state.consume_front(), view.getStrides(),
            view.getSizes(), view.getOther()};
    tile.sizes[dim] = length;
  }
  auto nest = cast<scf::ParallelOp>(
      buildReductionNest(builder, total.nest, tiles, inputs, out,
                         getExtents(builder, demand, ranges)));
  for (InsideOp inside : nest.getBody()->getOps<InsideOp>())
    if (inside.getIndex() == nest.getInductionVars()[total.axis])
      inside.getSizeMutable().set(length);
  if (!isa<TensorType>(result.getType()))
    init.set(out.read(builder, {}));
}

void ReductionMerger::run() {
  Values initial{builder.boolean(true), builder.index(0)};
  int64_t longestTile = 1;
  for (Total &total : totals) {
    initial.append(1 + total.views.size(), builder.index(0));
    longestTile =
        std::max(longestTile, total.nest.getStaticLoopRanges()[total.axis]);
  }
  Values last = buildDryRun(builder, loop, scalars, initial, copies,
                            [&](ValueRange now) { return inspectTrip(now); });
  Value trips = last[1];
  Value fits = builder.both(
      last[0], builder.less(trips, builder.index(kLongestRow / longestTile)));
  ArrayRef<Value> state = ArrayRef(last).drop_front(2);
  for (Total &total : totals)
    buildTotal(total, state, trips, fits);
  skipIf(builder, loop, fits);
}

} // namespace

bool mergeReductions(scf::ForOp loop, TileTable &tiles,
                     const DemandAnalysis &demands) {
  ReductionMerger merger(loop, tiles, demands);
  if (!merger.analyze())
    return false;
  merger.run();
  return true;
}

} // namespace tilewright::cpu
