#include "conversion/CPU/LinalgToLoops/Recurrences.h"

#include "conversion/CPU/LinalgToLoops/DryRun.h"
#include "conversion/CPU/LinalgToLoops/WrappedViews.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// With more accesses, the dry run costs what the registers save.
constexpr size_t kMostAccesses = 8;

/// Prefetchers follow only so many rows at once.
constexpr int64_t kTripsInBlock = 8;

/// What a loop does in each trip.
struct Recurrence {
  ArrayRef<int64_t> shape;
  SmallVector<BlockArgument> carriedTiles;
  /// Each of these grows by the same amount in every trip.
  SmallVector<BlockArgument> counters;
  /// The views that it loads and stores, and its scalar loads.
  SmallVector<Operation *> accesses;
};

/// What each trip adds to `counter`, or null if that may change.
Value getStep(scf::ForOp loop, BlockArgument counter) {
  auto sum = loop.getTiedLoopYieldedValue(counter)
                 ->get()
                 .getDefiningOp<arith::AddIOp>();
  if (!sum || sum.getLhs() != counter ||
      !loop.isDefinedOutsideOfLoop(sum.getRhs()))
    return {};
  return sum.getRhs();
}

/// Whether only the base of the view changes from trip to trip.
template <typename ViewOp>
bool keepsItsForm(scf::ForOp loop, ViewOp view) {
  return llvm::all_of(
      llvm::concat<Value>(view.getStrides(), view.getSizes(), view.getStarts()),
      [&](Value value) { return loop.isDefinedOutsideOfLoop(value); });
}

/// Whether `nest` reads what the loop computes only at its own position.
bool isElementwise(scf::ForOp loop, linalg::GenericOp nest,
                   ArrayRef<int64_t> shape) {
  AffineMap own = nest.getIndexingMapsArray().back();
  auto isInStep = [&](OpOperand &operand) {
    Value tile = operand.get();
    bool isInMemory =
        loop.isDefinedOutsideOfLoop(tile) || tile.getDefiningOp<LoadViewOp>();
    return (isInMemory && nest.isDpsInput(&operand)) ||
           (nest.getMatchingIndexingMap(&operand) == own &&
            tt::getShape(tile.getType()) == shape);
  };
  auto isScalar = [](Operation &op) {
    return op.getNumRegions() == 0 && !isa<tensor::ExtractOp>(op);
  };
  return nest.getNumReductionLoops() == 0 && isMemoryEffectFree(nest) &&
         !nest->hasAttr(kUnrolledAttribute) &&
         llvm::all_of(nest->getOpOperands(), isInStep) &&
         llvm::all_of(*nest.getBody(), isScalar);
}

bool fitsRecurrence(scf::ForOp loop, Operation *op, ArrayRef<int64_t> shape) {
  if (auto load = dyn_cast<LoadViewOp>(op))
    return keepsItsForm(loop, load);
  if (auto store = dyn_cast<StoreViewOp>(op))
    return keepsItsForm(loop, store) &&
           store.getValue().getType().getShape() == shape;
  if (auto nest = dyn_cast<linalg::GenericOp>(op))
    return isElementwise(loop, nest, shape);
  // The dry run would load too early what an earlier trip stores.
  if (auto load = dyn_cast<LoadOp>(op))
    return isScalarCode(*op) && isa<FloatType>(load.getType()) &&
           llvm::all_of(op->getUsers(), [](Operation *user) {
             return isa<linalg::GenericOp>(user->getParentOp());
           });
  return isa<tensor::EmptyOp>(op) ||
         (isScalarCode(*op) && isa<arith::ArithDialect>(op->getDialect()));
}

std::optional<Recurrence> findRecurrence(scf::ForOp loop) {
  Recurrence found;
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    if (auto type = dyn_cast<RankedTensorType>(carried.getType())) {
      if (!found.carriedTiles.empty() && type.getShape() != found.shape)
        return std::nullopt;
      found.shape = type.getShape();
      found.carriedTiles.push_back(carried);
    } else if (getStep(loop, carried) &&
               loop.getTiedLoopResult(carried).use_empty()) {
      found.counters.push_back(carried);
    } else {
      return std::nullopt;
    }
  }
  if (found.shape.empty() || found.shape.back() < 2 * kEnoughLanes)
    return std::nullopt;
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (!fitsRecurrence(loop, &op, found.shape))
      return std::nullopt;
    if (isa<LoadViewOp, StoreViewOp, LoadOp>(op))
      found.accesses.push_back(&op);
  }
  if (found.accesses.size() > kMostAccesses)
    return std::nullopt;
  return found;
}

class Interchanger {
public:
  Interchanger(scf::ForOp loop, Recurrence recurrence, TileTable &tiles)
      : loop(loop), recurrence(std::move(recurrence)), tiles(tiles),
        builder(loop) {}

  void run(const DemandAnalysis &demands);

private:
  Tile getAccessed(Operation *access);
  Values inspectTrip(ValueRange state);
  std::pair<Value, Value> testAndCountTrips();
  Values findExtents(const DemandAnalysis &demands);
  Value getElement(Value tile, ValueRange indices);
  Value buildMovingBound(InsideOp inside);
  void buildNestBody(linalg::GenericOp nest, ValueRange element);
  void buildTrip(Value trip, ValueRange indices);

  scf::ForOp loop;
  Recurrence recurrence;
  TileTable &tiles;
  Builder builder;
  /// From the loop's scalars to their copies, and from its tiles to elements.
  IRMapping copies;
};

/// As the current copy of the loop's scalar code sees it.
Tile Interchanger::getAccessed(Operation *access) {
  Tile tile;
  if (auto store = dyn_cast<StoreViewOp>(access))
    tile = getStoredView(store);
  else if (auto view = dyn_cast<LoadViewOp>(access))
    tile = {view.getType(),
            view.getBase(),
            view.getStrides(),
            view.getSizes(),
            copies.lookupOrDefault(view.getOther()),
            view.getStarts()};
  else
    tile = {RankedTensorType::get({}, access->getResultTypes()[0]),
            cast<LoadOp>(access).getAddress()};
  tile.base = copies.lookupOrDefault(tile.base);
  return tile;
}

/// The state is whether all fits so far, the number of trips, and the first and
/// the last byte that each access has reached.
Values Interchanger::inspectTrip(ValueRange state) {
  Values next{state[0], builder.add(state[1], builder.index(1))};
  for (Operation *access : recurrence.accesses) {
    Value least = state[next.size()];
    Value most = state[next.size() + 1];
    Tile tile = getAccessed(access);
    auto [first, span] = buildFootprint(builder, tile);
    Value last = builder.add(first, span);
    Value wraps;
    if (auto store = dyn_cast<StoreViewOp>(access)) {
      wraps = store.getWraps();
      next[0] =
          builder.both(next[0], builder.either(builder.less(most, first),
                                               builder.less(last, least)));
    } else if (auto view = dyn_cast<LoadViewOp>(access)) {
      wraps = view.getWraps();
    }
    if (wraps)
      next[0] =
          builder.both(next[0], builder.negate(copies.lookupOrDefault(wraps)));
    next.append({builder.min(least, first), builder.max(most, last)});
  }
  return next;
}

std::pair<Value, Value> Interchanger::testAndCountTrips() {
  Values state{builder.boolean(true), builder.index(0)};
  for (size_t count = recurrence.accesses.size(); count > 0; --count)
    state.append({builder.index(INT64_MAX), builder.index(INT64_MIN)});
  state = buildDryRun(builder, loop, recurrence.counters, state, copies,
                      [&](ValueRange now) { return inspectTrip(now); });

  Value fits = state[0];
  ArrayRef<Value> ranges = ArrayRef(state).drop_front(2);
  for (auto [a, first] : llvm::enumerate(recurrence.accesses))
    for (size_t b : llvm::seq(a))
      if (isa<StoreViewOp>(first) || isa<StoreViewOp>(recurrence.accesses[b]))
        fits = builder.both(
            fits,
            builder.either(builder.less(ranges[2 * a + 1], ranges[2 * b]),
                           builder.less(ranges[2 * b + 1], ranges[2 * a])));
  return {fits, state[1]};
}

/// A size, if it is all that every store and every carried tile needs.
Values Interchanger::findExtents(const DemandAnalysis &demands) {
  SmallVector<Values> needs;
  for (BlockArgument carried : recurrence.carriedTiles)
    for (Value tile : {Value(carried), Value(loop.getTiedLoopResult(carried))})
      if (!tile.use_empty())
        needs.emplace_back(demands.getDemand(tile));
  for (StoreViewOp store : loop.getBody()->getOps<StoreViewOp>())
    needs.emplace_back(store.getSizes());

  Values common(recurrence.shape.size());
  for (auto [dim, size] : llvm::enumerate(common))
    if (!needs.empty() && llvm::all_of(needs, [&](const Values &need) {
          return need[dim] == needs.front()[dim];
        }))
      size = needs.front()[dim];
  return getExtents(builder, common, recurrence.shape);
}

Value Interchanger::getElement(Value tile, ValueRange indices) {
  if (loop.isDefinedOutsideOfLoop(tile))
    return tiles.lookup(tile).read(builder, indices);
  if (auto view = tile.getDefiningOp<LoadViewOp>())
    return getAccessed(view).read(builder, indices);
  return copies.lookup(tile);
}

/// A `cpu.inside` must have the same size in all the rows.
Value Interchanger::buildMovingBound(InsideOp inside) {
  auto narrow = [&](Value value) {
    return builder.castInteger(copies.lookupOrDefault(value),
                               builder.getI32Type());
  };
  Value index = narrow(inside.getIndex());
  return builder.less(index, narrow(inside.getSize()));
}

void Interchanger::buildNestBody(linalg::GenericOp nest, ValueRange element) {
  // A nest has no loop for a dimension of one element.
  Values indices = applyMap(
      builder, inversePermutation(nest.getIndexingMapsArray().back()), element);
  for (Operation &op : *nest.getBody()) {
    // An input is loaded at its first use, which keeps few values alive.
    for (Value operand : op.getOperands()) {
      auto argument = dyn_cast<BlockArgument>(operand);
      if (!argument || argument.getOwner() != nest.getBody() ||
          copies.contains(argument))
        continue;
      OpOperand *input = nest.getMatchingOpOperand(argument);
      Values at =
          applyMap(builder, nest.getMatchingIndexingMap(input), indices);
      copies.map(argument, getElement(input->get(), at));
    }
    auto inside = dyn_cast<InsideOp>(op);
    if (auto index = dyn_cast<linalg::IndexOp>(op))
      copies.map(index.getResult(), indices[index.getDim()]);
    else if (inside && !loop.isDefinedOutsideOfLoop(inside.getSize()))
      copies.map(inside.getResult(), buildMovingBound(inside));
    else if (!isa<linalg::YieldOp>(op))
      builder.clone(op, copies);
    else
      for (auto [tile, yielded] :
           llvm::zip(nest.getResults(), op.getOperands()))
        copies.map(tile, copies.lookupOrDefault(yielded));
  }
}

void Interchanger::buildTrip(Value trip, ValueRange indices) {
  auto follow = [&](Value counter, Value first, Value step) {
    Value count = builder.castInteger(trip, counter.getType());
    copies.map(counter, builder.add(first, builder.mul(count, step)));
  };
  copies.clear();
  follow(loop.getInductionVar(), loop.getLowerBound(), loop.getStep());
  for (BlockArgument counter : recurrence.counters)
    follow(counter, loop.getTiedLoopInit(counter)->get(),
           getStep(loop, counter));

  Values addresses;
  for (BlockArgument carried : recurrence.carriedTiles) {
    Tile buffer = tiles.lookup(loop.getTiedLoopResult(carried));
    addresses.push_back(buffer.getAddress(builder, indices));
    Value element =
        builder.load(buffer.type.getElementType(), addresses.back());
    element.getDefiningOp()->setAttr(kCarriedAttribute, builder.getUnitAttr());
    copies.map(carried, element);
  }
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (auto nest = dyn_cast<linalg::GenericOp>(op))
      buildNestBody(nest, indices);
    else if (auto store = dyn_cast<StoreViewOp>(op))
      getAccessed(store).write(builder, indices,
                               getElement(store.getValue(), indices));
    else if (isScalarCode(op))
      builder.clone(op, copies);
  }

  Values next;
  for (BlockArgument carried : recurrence.carriedTiles)
    next.push_back(
        getElement(loop.getTiedLoopYieldedValue(carried)->get(), indices));
  for (auto [element, address] : llvm::zip_equal(next, addresses))
    StoreOp::create(builder, element, address, builder.boolean(true))
        ->setAttr(kCarriedAttribute, builder.getUnitAttr());
}

void Interchanger::run(const DemandAnalysis &demands) {
  for (BlockArgument carried : recurrence.carriedTiles)
    tiles.define(loop.getTiedLoopResult(carried),
                 tiles.takeOrCopy(builder, *loop.getTiedLoopInit(carried)));
  auto [fits, trips] = testAndCountTrips();

  // A block of trips gives the rows of the nest.
  Values extents = findExtents(demands);
  size_t row = extents.size() - 1;
  extents.insert(extents.begin() + row, Value());
  Value end = builder.select(fits, trips, builder.index(0));
  Value block = builder.index(kTripsInBlock);
  builder.loop(builder.index(0), end, block, [&](Value first) {
    extents[row] = builder.min(builder.sub(end, first), block);
    buildNest(builder, extents, [&](ValueRange all) {
      Values indices = all;
      indices.erase(indices.begin() + row);
      buildTrip(builder.add(first, all[row]), indices);
    });
  });
  skipIf(builder, loop, fits);
}

} // namespace

bool interchangeRecurrence(scf::ForOp loop, TileTable &tiles,
                           const DemandAnalysis &demands) {
  // Short vectors would each wait for their own last trip.
  if (!MachineAttr::lookupOrPlain(loop).getScalable())
    return false;
  std::optional<Recurrence> recurrence = findRecurrence(loop);
  if (recurrence)
    Interchanger(loop, *recurrence, tiles).run(demands);
  return recurrence.has_value();
}

} // namespace tilewright::cpu
