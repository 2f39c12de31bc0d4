#include "conversion/CPU/LinalgToLoops/ReductionLoops.h"

#include "conversion/CPU/LinalgToLoops/DryRun.h"
#include "conversion/CPU/LinalgToLoops/Nests.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// A longer row is reduced in pieces, each of which is then added to the total.
/// That keeps a float sum about as accurate as it was tile by tile.
constexpr int64_t kShortestPiece = 4096;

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

/// What the dry run knows about the row of one total.
struct RowState {
  Value length;
  /// Each trip implies where a view's row starts. These are the union and the
  /// intersection of the bits of those addresses, which are equal if all agree.
  SmallVector<std::pair<Value, Value>> origins;
};

struct DryRunState {
  Value fits;
  Value trips;
  SmallVector<RowState> rows;

  /// The same fields in the same order, for a loop to carry.
  SmallVector<Value *> getFields() {
    SmallVector<Value *> fields{&fits, &trips};
    for (RowState &row : rows) {
      fields.push_back(&row.length);
      for (auto &[any, all] : row.origins)
        fields.append({&any, &all});
    }
    return fields;
  }
  Values pack() {
    return llvm::map_to_vector(getFields(),
                               [](Value *field) { return *field; });
  }
  void unpack(ValueRange values) {
    for (auto [field, value] : llvm::zip_equal(getFields(), values))
      *field = value;
  }
};

class ReductionMerger {
public:
  ReductionMerger(scf::ForOp loop, TileTable &tiles,
                  const DemandAnalysis &demands)
      : loop(loop), tiles(tiles), demands(demands), builder(loop) {}

  /// Whether the totals are all that the loop does.
  bool analyze();
  void run();

private:
  void require(Value condition) {
    state.fits = builder.both(state.fits, condition);
  }
  void inspectTrip(const Total &total, RowState &row);
  Tiles getInputs(Total &total, const RowState &row, Value first, Value length);
  void buildTotal(Total &total, const RowState &row);

  scf::ForOp loop;
  TileTable &tiles;
  const DemandAnalysis &demands;
  Builder builder;
  std::vector<Total> totals;
  /// The other values that the loop carries, such as offsets.
  SmallVector<BlockArgument> scalars;
  IRMapping copies;
  DryRunState state;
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

void ReductionMerger::inspectTrip(const Total &total, RowState &row) {
  Value size = copies.lookupOrDefault(total.sizes.front());
  for (Value other : llvm::drop_begin(total.sizes))
    require(builder.equal(size, copies.lookupOrDefault(other)));
  for (auto [moving, bits] : llvm::zip_equal(total.views, row.origins)) {
    auto [input, dim] = moving;
    auto view = input->get().getDefiningOp<LoadViewOp>();
    Value origin = builder.sub(copies.lookupOrDefault(view.getBase()),
                               builder.mul(row.length, view.getStrides()[dim]));
    bits = {builder.either(bits.first, origin),
            builder.both(bits.second, origin)};
    if (Value wraps = view.getWraps())
      require(builder.negate(copies.lookupOrDefault(wraps)));
  }
  row.length = builder.add(row.length, size);
}

Tiles ReductionMerger::getInputs(Total &total, const RowState &row, Value first,
                                 Value length) {
  Tiles inputs;
  for (Value input : total.nest.getInputs())
    inputs.push_back(loop.isDefinedOutsideOfLoop(input) ? tiles.lookup(input)
                                                        : Tile());
  for (auto [moving, bits] : llvm::zip_equal(total.views, row.origins)) {
    auto [input, dim] = moving;
    auto view = input->get().getDefiningOp<LoadViewOp>();
    Tile &tile = inputs[input->getOperandNumber()];
    tile = {view.getType(), bits.first, view.getStrides(), view.getSizes(),
            view.getOther()};
    tile.base = builder.add(tile.base, builder.mul(first, tile.strides[dim]));
    tile.sizes[dim] = length;
  }
  return inputs;
}

void ReductionMerger::buildTotal(Total &total, const RowState &row) {
  SmallVector<int64_t> ranges = total.nest.getStaticLoopRanges();
  OpResult result = loop.getTiedLoopResult(total.carried);
  OpOperand &init = *loop.getTiedLoopInit(total.carried);
  bool isScalar = !isa<TensorType>(result.getType());

  Values demand(ranges.size());
  Tile out;
  if (isScalar) {
    out = copyToScratch(builder,
                        Tile::uniform(total.nest.getType(0), init.get()));
  } else {
    out = tiles.takeOrCopy(builder, init);
    tiles.define(result, out);
    AffineMap map = total.nest.getIndexingMapsArray().back();
    for (auto [index, size] :
         llvm::zip(map.getResults(), demands.getDemand(result)))
      if (auto position = dyn_cast<AffineDimExpr>(index))
        demand[position.getPosition()] = size;
  }

  Value zero = builder.index(0);
  Value end = builder.select(
      state.fits, builder.mul(state.trips, ranges[total.axis]), zero);
  Value piece = builder.index(std::max(kShortestPiece, ranges[total.axis]));
  builder.loop(zero, end, piece, [&](Value first) {
    demand[total.axis] = builder.min(builder.sub(end, first), piece);
    Value length =
        builder.min(builder.max(builder.sub(row.length, first), zero), piece);
    Tiles inputs = getInputs(total, row, first, length);
    auto nest = cast<scf::ParallelOp>(
        buildReductionNest(builder, total.nest, tiles, inputs, out,
                           getExtents(builder, demand, ranges)));
    for (InsideOp inside : nest.getBody()->getOps<InsideOp>())
      if (inside.getIndex() == nest.getInductionVars()[total.axis])
        inside.getSizeMutable().set(length);
  });
  if (isScalar)
    init.set(out.read(builder, {}));
}

void ReductionMerger::run() {
  Value zero = builder.index(0);
  state = {.fits = builder.boolean(true), .trips = zero};
  for (Total &total : totals) {
    state.rows.push_back({.length = zero});
    state.rows.back().origins.assign(total.views.size(),
                                     {zero, builder.index(-1)});
  }
  auto inspect = [&](ValueRange carried) {
    state.unpack(carried);
    for (auto [total, row] : llvm::zip_equal(totals, state.rows))
      inspectTrip(total, row);
    state.trips = builder.add(state.trips, builder.index(1));
    return state.pack();
  };
  state.unpack(
      buildDryRun(builder, loop, scalars, state.pack(), copies, inspect));

  for (const RowState &row : state.rows)
    for (auto [any, all] : row.origins)
      require(builder.equal(any, all));
  for (auto [total, row] : llvm::zip_equal(totals, state.rows))
    buildTotal(total, row);
  skipIf(builder, loop, state.fits);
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
