#include "conversion/CPU/LinalgToLoops/Collectives.h"

#include "dialects/tt/Analysis/Commutativity.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// Writes what the combining region `body` makes of `arguments` to `out`.
void combineInto(Builder &builder, Block &body, ValueRange arguments,
                 const Tiles &out, ValueRange indices) {
  Values results = builder.cloneBody(body, arguments);
  for (auto [tile, result] : llvm::zip_equal(out, results))
    tile.write(builder, indices, result);
}

/// The buffers that `round` reads and writes, when rounds alternate between
/// `tiles` and `spares`.
std::pair<Tiles, Tiles> alternateBuffers(Builder &builder, Value round,
                                         const Tiles &tiles,
                                         const Tiles &spares) {
  Value isOdd = builder.castInteger(round, builder.getI1Type());
  Tiles from = tiles;
  Tiles to = tiles;
  for (auto [source, target, spare] : llvm::zip(from, to, spares)) {
    source.base = builder.select(isOdd, spare.base, source.base);
    target.base = builder.select(isOdd, target.base, spare.base);
  }
  return {from, to};
}

/// The elements of rows `2 * indices[0]` and the next of a dense matrix.
std::pair<Value, Value> readNeighbours(Builder &builder, const Tile &matrix,
                                       Values indices) {
  indices[0] = builder.mul(indices[0], 2);
  int64_t bits = 8 * getElementBytes(matrix.type);
  if (matrix.type.getDimSize(1) > 1 || bits == 64) {
    Value first = matrix.read(builder, indices);
    return {
        first,
        matrix.shifted(builder, 0, builder.index(1)).read(builder, indices)};
  }

  // One little-endian integer holds both, which saves two strided loads.
  Type element = matrix.type.getElementType();
  auto toElement = [&](Value wide) {
    Value narrow = builder.castInteger(
        wide, builder.getIntegerType(getElementBits(element)));
    return builder.createOrFold<arith::BitcastOp>(element, narrow);
  };
  Type pairType = builder.getIntegerType(2 * bits);
  Value pair = builder.load(pairType, matrix.getAddress(builder, indices));
  Value first = toElement(pair);
  Value shift = builder.constant(builder.getIntegerAttr(pairType, bits));
  return {first, toElement(arith::ShRUIOp::create(builder, pair, shift))};
}

/// Each round combines neighbours along the axis. That keeps their order, so
/// the combining function need not commute.
Tiles reduceInOrder(Builder &builder, tt::ReduceOp op, const Tiles &operands) {
  RankedTensorType type = operands.front().type;
  int64_t rounds = llvm::Log2_64(type.getDimSize(op.getAxis()));
  // The dimensions up to the axis become the rows of a matrix.
  int64_t columns = computeStrides(type.getShape())[op.getAxis()];
  int64_t rows = type.getNumElements() / columns;
  Tiles matrices;
  Tiles spares;
  for (const Tile &tile : operands) {
    matrices.push_back(
        Tile::rowMajor(builder, tile.type.clone({rows, columns}), tile.base));
    spares.push_back(
        Tile::allocate(builder, tile.type.clone({(rows + 1) / 2, columns})));
  }

  auto buildRound = [&](Value round) {
    auto [from, to] = alternateBuffers(builder, round, matrices, spares);
    Values extents{
        arith::ShRUIOp::create(builder, builder.index(rows / 2), round)};
    if (columns > 1)
      extents.push_back(builder.index(columns));
    buildNest(builder, extents, [&](ValueRange indices) {
      Values arguments(2 * from.size());
      for (auto [number, matrix] : llvm::enumerate(from))
        std::tie(arguments[number], arguments[from.size() + number]) =
            readNeighbours(builder, matrix, indices);
      combineInto(builder, op.getCombineOp().front(), arguments, to, indices);
    });
  };
  Value zero = builder.index(0);
  builder.loop(zero, builder.index(rounds), builder.index(1), buildRound);

  Tiles results;
  for (const Tile &tile : rounds % 2 == 0 ? matrices : spares) {
    RankedTensorType reduced =
        RankedTensorType::Builder(type).dropDim(op.getAxis());
    results.push_back(Tile::rowMajor(
        builder, reduced.clone(tile.type.getElementType()), tile.base));
  }
  return results;
}

/// Each round folds the upper half onto the lower, in place.
Tiles reduceByHalves(Builder &builder, tt::ReduceOp op, const Tiles &operands) {
  unsigned axis = op.getAxis();
  int64_t size = operands.front().type.getDimSize(axis);
  Value one = builder.index(1);
  Value end = builder.index(llvm::Log2_64(size) + 1);
  builder.loop(one, end, one, [&](Value round) {
    Value half = arith::ShRUIOp::create(builder, builder.index(size), round);
    Values extents = operands.front().getExtents(builder);
    extents[axis] = half;
    buildNest(builder, extents, [&](ValueRange indices) {
      Values arguments;
      for (Value shift : {builder.index(0), half})
        for (const Tile &tile : operands)
          arguments.push_back(
              tile.shifted(builder, axis, shift).read(builder, indices));
      combineInto(builder, op.getCombineOp().front(), arguments, operands,
                  indices);
    });
  });

  Tiles results = operands;
  for (Tile &result : results) {
    result.type = RankedTensorType::Builder(result.type).dropDim(axis);
    result.strides.erase(result.strides.begin() + axis);
  }
  return results;
}

Tiles lowerReduce(Builder &builder, tt::ReduceOp op, const Tiles &operands) {
  Block &combiner = op.getCombineOp().front();
  // With no second tile to break the tie, order decides between 0.0 and -0.0.
  bool commutes = operands.size() == 1 ? tt::isPlainlyCommutative(combiner)
                                       : tt::isCommutative(combiner);
  return commutes ? reduceByHalves(builder, op, operands)
                  : reduceInOrder(builder, op, operands);
}

Tile lowerHistogram(Builder &builder, tt::HistogramOp op,
                    const TileTable &tiles) {
  Tile values = tiles.lookup(op.getSrc());
  auto type = cast<RankedTensorType>(op.getType());
  Type count = type.getElementType();
  Tile bins = copyToScratch(builder, Tile::uniform(type, builder.zero(count)));
  buildNest(builder, values.getExtents(builder), [&](ValueRange indices) {
    Value bin = arith::IndexCastUIOp::create(builder, builder.getIndexType(),
                                             values.read(builder, indices));
    Value counts =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, bin,
                              builder.index(type.getDimSize(0)));
    if (Value mask = op.getMask())
      counts = builder.both(counts, tiles.lookup(mask).read(builder, indices));
    bin = builder.select(counts, bin, builder.index(0));
    Value address = bins.getAddress(builder, bin);
    AccumulateOp::create(builder, arith::AtomicRMWKind::addi,
                         arith::ExtUIOp::create(builder, count, counts),
                         address);
  });
  return bins;
}

} // namespace

Tiles lowerCollective(Operation *op, const TileTable &tiles) {
  Builder builder(op);
  if (auto histogram = dyn_cast<tt::HistogramOp>(op))
    return {lowerHistogram(builder, histogram, tiles)};
  // A reduction overwrites its operands, which must be in dense buffers.
  Tiles operands;
  for (OpOperand &use : op->getOpOperands())
    operands.push_back(tiles.takeOrCopy(builder, use));
  return lowerReduce(builder, cast<tt::ReduceOp>(op), operands);
}

} // namespace tilewright::cpu
