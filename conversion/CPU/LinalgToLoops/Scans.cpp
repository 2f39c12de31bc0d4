// A long scan gives each lane a *chunk* of neighbours. It combines each chunk
// into a total, scans the totals in the same way, and then goes through each
// chunk again, starting from the total of those before it:
//
//   elements    a b c d    e f g h    i j k l
//   totals         a-d        e-h        i-l
//   scanned        a-d        a-h        a-l
//
// That takes about two steps for each element, and keeps their order.

#include "conversion/CPU/LinalgToLoops/Scans.h"

#include "conversion/CPU/LinalgToLoops/Nests.h"
#include "conversion/CPU/LinalgToLoops/WrappedViews.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// Vector units load this many neighbours quickly, as the fields of a segment.
constexpr int64_t kChunk = 4;
/// Below this length, the chunks cost more to set up than they save.
constexpr int64_t kShortestChunked = 64;

/// Scans the first `count` slices of `from` into `to`, which may be the same.
/// Neither has a mask along the axis. A reverse scan covers the whole axis.
class Scanner {
public:
  Scanner(Builder &builder, tt::ScanOp op, Values extents, Tiles from, Tiles to)
      : builder(builder), op(op), axis(op.getAxis()),
        count(extents[op.getAxis()]), extents(std::move(extents)),
        from(std::move(from)), to(std::move(to)) {}

  void run();

private:
  /// The position of the element that comes `step`th in the scan's order.
  Value locate(Value step) {
    if (!op.getReverse())
      return step;
    return builder.sub(builder.sub(count, builder.index(1)), step);
  }
  /// The same, within a chunk.
  Value locate(Value chunk, int64_t step) {
    return builder.add(
        builder.mul(chunk, kChunk),
        builder.index(op.getReverse() ? kChunk - 1 - step : step));
  }
  Values read(const Tiles &tiles, Values indices, Value position);
  void write(const Tiles &tiles, Values indices, Value position,
             ValueRange elements);
  Values combine(Values before, ValueRange next);
  void forEachRow(function_ref<void(ValueRange)> body);
  void forEachChunk(Value chunks, function_ref<void(ValueRange)> body);

  void scanSlices(Value begin, Value end, int64_t together = 1);
  void scanFirstSlices(Value end);
  Tiles buildTotals(Value chunks);
  void finishChunks(Value chunks, const Tiles &totals);

  Builder &builder;
  tt::ScanOp op;
  unsigned axis;
  Value count;
  Values extents;
  Tiles from;
  Tiles to;
};

Values Scanner::read(const Tiles &tiles, Values indices, Value position) {
  indices[axis] = position;
  return llvm::map_to_vector(
      tiles, [&](const Tile &tile) { return tile.read(builder, indices); });
}

void Scanner::write(const Tiles &tiles, Values indices, Value position,
                    ValueRange elements) {
  indices[axis] = position;
  for (auto [tile, element] : llvm::zip_equal(tiles, elements))
    tile.write(builder, indices, element);
}

Values Scanner::combine(Values before, ValueRange next) {
  llvm::append_range(before, next);
  return builder.cloneBody(op.getCombineOp().front(), before);
}

/// A nest over the other dimensions, or scalar code if they have one element.
void Scanner::forEachRow(function_ref<void(ValueRange)> body) {
  auto isLooped = [&](size_t dim) {
    return dim != axis && !isOneInteger(extents[dim]);
  };
  auto dims = llvm::filter_to_vector(llvm::seq(extents.size()), isLooped);
  Values loops =
      llvm::map_to_vector(dims, [&](size_t dim) { return extents[dim]; });
  buildNest(builder, loops, [&](ValueRange looped) {
    Values indices(extents.size(), builder.index(0));
    for (auto [dim, index] : llvm::zip_equal(dims, looped))
      indices[dim] = index;
    body(indices);
  });
}

void Scanner::forEachChunk(Value chunks, function_ref<void(ValueRange)> body) {
  Values loops = extents;
  loops[axis] = chunks;
  buildNest(builder, loops, body);
}

/// Each slice in turn takes in the one before it. Between those that are
/// scanned `together`, the totals stay in registers.
void Scanner::scanSlices(Value begin, Value end, int64_t together) {
  builder.loop(begin, end, builder.index(together), [&](Value first) {
    auto locateStep = [&](int64_t step) {
      return locate(builder.add(first, builder.index(step)));
    };
    forEachRow([&](ValueRange indices) {
      Values total = read(to, indices, locateStep(-1));
      for (int64_t step : llvm::seq(together)) {
        total = combine(total, read(from, indices, locateStep(step)));
        write(to, indices, locateStep(step), total);
      }
    });
  });
}

void Scanner::scanFirstSlices(Value end) {
  Value first = locate(builder.index(0));
  builder.when(builder.less(builder.index(0), end), [&] {
    forEachRow([&](ValueRange indices) {
      write(to, indices, first, read(from, indices, first));
    });
  });
  scanSlices(builder.index(1), end);
}

Tiles Scanner::buildTotals(Value chunks) {
  Tiles totals;
  for (const Tile &tile : from) {
    SmallVector<int64_t> shape(tile.type.getShape());
    shape[axis] /= kChunk;
    totals.push_back(Tile::allocate(builder, tile.type.clone(shape)));
  }
  forEachChunk(chunks, [&](ValueRange indices) {
    Values total = read(from, indices, locate(indices[axis], 0));
    for (int64_t step : llvm::seq<int64_t>(1, kChunk))
      total = combine(total, read(from, indices, locate(indices[axis], step)));
    write(totals, indices, indices[axis], total);
  });
  return totals;
}

/// All the chunks but the one that comes first.
void Scanner::finishChunks(Value chunks, const Tiles &totals) {
  Value one = builder.index(1);
  forEachChunk(builder.add(builder.max(chunks, one), builder.index(-1)),
               [&](ValueRange indices) {
                 Value chunk = indices[axis];
                 Value before = builder.add(chunk, one);
                 if (!op.getReverse())
                   std::swap(chunk, before);
                 SmallVector<Values> running{read(totals, indices, before)};
                 for (int64_t step : llvm::seq(kChunk))
                   running.push_back(
                       combine(running.back(),
                               read(from, indices, locate(chunk, step))));
                 for (int64_t step : llvm::seq(kChunk))
                   write(to, indices, locate(chunk, step), running[step + 1]);
               });
}

void Scanner::run() {
  ArrayRef<int64_t> shape = from.front().type.getShape();
  if (llvm::product_of(shape.drop_front(axis + 1)) >= kEnoughLanes) {
    // The few odd slices come first, and the rest in whole chunks.
    Value one = builder.index(1);
    Value odd = builder.createOrFold<arith::AndIOp>(builder.sub(count, one),
                                                    builder.index(kChunk - 1));
    Value begin = builder.min(builder.add(odd, one), count);
    scanFirstSlices(begin);
    return scanSlices(begin, count, kChunk);
  }
  if (shape[axis] < kShortestChunked)
    return scanFirstSlices(count);

  Value chunks = builder.createOrFold<arith::ShRUIOp>(
      count, builder.index(llvm::Log2_64(kChunk)));
  Tiles totals = buildTotals(chunks);
  Values fewer = extents;
  fewer[axis] = chunks;
  Scanner(builder, op, fewer, totals, totals).run();

  scanFirstSlices(builder.min(count, builder.index(kChunk)));
  finishChunks(chunks, totals);
  Value done = builder.mul(builder.max(chunks, builder.index(1)), kChunk);
  scanSlices(done, count);
}

/// `tile`, which has all the elements that a scan needs along `axis`, without
/// its mask along there.
Tile dropMask(Builder &builder, Tile tile, unsigned axis) {
  if (!tile.sizes.empty())
    tile.sizes[axis] = builder.index(tile.type.getDimSize(axis));
  if (!tile.starts.empty())
    tile.starts[axis] = builder.index(0);
  return tile;
}

Tile prepareInput(Builder &builder, const Tile &tile, unsigned axis,
                  ValueRange extents) {
  if (tile.isWholeAlong(axis, extents[axis]))
    return dropMask(builder, tile, axis);
  // Usually only the last tile of a row is cut short.
  Value isCut = builder.less(tile.sizes[axis], extents[axis]);
  if (!tile.starts.empty())
    isCut = builder.either(isCut,
                           builder.less(builder.index(0), tile.starts[axis]));
  Tile whole = dropMask(builder, tile, axis);
  Tile copy = Tile::allocate(builder, tile.type);
  builder.when(isCut, [&] { copyTile(builder, tile, copy, extents); });
  return selectTile(builder, isCut, copy, whole);
}

} // namespace

void lowerScan(tt::ScanOp op, TileTable &tiles, const DemandAnalysis &demands) {
  Builder builder(op);
  auto store = dyn_cast<StoreViewOp>(op->getNextNode());
  if (store && !isWrittenByNest(store))
    store = nullptr;
  if (store)
    tiles.protectViews(builder, store, op,
                       [&](OpOperand &use) { return use.getOwner() == op; });

  unsigned axis = op.getAxis();
  Values extents = getExtents(builder, demands.getScanDemand(op),
                              tt::getShape(op->getResultTypes()[0]));
  Tiles from;
  for (Value operand : op->getOperands())
    from.push_back(prepareInput(builder, tiles.lookup(operand), axis, extents));
  if (store)
    return writeStoredView(builder, store, [&](const Tile &view) {
      Tile to = dropMask(builder, view, axis);
      to.other = builder.zero(view.type.getElementType());
      Scanner(builder, op, store.getSizes(), from, {to}).run();
    });

  Tiles to;
  for (auto [use, result] : llvm::zip(op->getOpOperands(), op->getResults())) {
    to.push_back(tiles.canOverwrite(use)
                     ? tiles.lookup(use.get())
                     : Tile::allocate(builder, result.getType()));
    tiles.define(result, to.back());
  }
  Scanner(builder, op, extents, from, to).run();
}

} // namespace tilewright::cpu
