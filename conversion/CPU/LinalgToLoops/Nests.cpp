#include "conversion/CPU/LinalgToLoops/Nests.h"

#include "conversion/CPU/LinalgToLoops/WrappedViews.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

Values getExtents(Builder &builder, ArrayRef<Value> demand,
                  ArrayRef<int64_t> shape) {
  Values extents;
  for (auto [size, extent] : llvm::zip_equal(demand, shape))
    extents.push_back(size ? size : builder.index(extent));
  return extents;
}

class GenericLowering {
public:
  GenericLowering(linalg::GenericOp op, TileTable &tiles,
                  const DemandAnalysis &demands)
      : op(op), tiles(tiles), demands(demands), builder(op) {}

  void run();

private:
  bool isReduced(OpResult result) {
    return op.getNumReductionLoops() > 0 && result.getResultNumber() == 0;
  }
  bool readsInStep(OpOperand &use, OpResult result);
  Tile chooseDestination(OpResult result);
  Tile chooseBuffer(OpResult result);
  Values subscripts(AffineMap map, ValueRange indices);
  Value getScalar(Value value, ValueRange indices);
  void buildBody(ValueRange indices);
  void buildLoops(Value stored);

  linalg::GenericOp op;
  TileTable &tiles;
  const DemandAnalysis &demands;
  Builder builder;
  SmallVector<std::pair<OpResult, Tile>> destinations;
  DenseSet<Value> overwritten;
  IRMapping scalars;
};

/// Whether each iteration reads from `use` the element it writes to `result`.
bool GenericLowering::readsInStep(OpOperand &use, OpResult result) {
  return use.getOwner() == op && op.getMatchingIndexingMap(&use) ==
                                     op.getIndexingMapMatchingResult(result);
}

Tile GenericLowering::chooseBuffer(OpResult result) {
  auto candidates =
      llvm::filter_to_vector(op.getDpsInputOperands(), [&](OpOperand *input) {
        return input->get().getType() == result.getType() &&
               readsInStep(*input, result) && tiles.canOverwrite(*input) &&
               !overwritten.contains(input->get());
      });
  if (candidates.empty())
    return Tile::allocate(builder, result.getType());
  // Staying in a loop's own buffer saves the copy at the end of its body.
  auto *carried = llvm::find_if(candidates, [](OpOperand *input) {
    return isa<BlockArgument>(input->get());
  });
  Value input = (carried == candidates.end() ? candidates[0] : *carried)->get();
  overwritten.insert(input);
  return tiles.lookup(input);
}

Tile GenericLowering::chooseDestination(OpResult result) {
  Tile buffer = isReduced(result)
                    ? tiles.takeOrCopy(builder, *op.getDpsInitOperand(0))
                    : chooseBuffer(result);
  tiles.define(result, buffer);
  buffer.sizes =
      getExtents(builder, demands.getDemand(result), buffer.type.getShape());
  return buffer;
}

Values GenericLowering::subscripts(AffineMap map, ValueRange indices) {
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr subscript) {
    if (auto loop = dyn_cast<AffineDimExpr>(subscript))
      return indices[loop.getPosition()];
    return builder.index(cast<AffineConstantExpr>(subscript).getValue());
  });
}

/// An input is loaded at its first use, which keeps few values alive.
Value GenericLowering::getScalar(Value value, ValueRange indices) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && argument.getOwner() == op.getBody() &&
      !scalars.contains(value)) {
    OpOperand *input = op.getMatchingOpOperand(argument);
    Values at = subscripts(op.getMatchingIndexingMap(input), indices);
    scalars.map(value, tiles.lookup(input->get()).read(builder, at));
  }
  return scalars.lookupOrDefault(value);
}

void GenericLowering::buildBody(ValueRange indices) {
  Operation *yield = op.getBody()->getTerminator();
  Value total = op.getRegionOutputArgs().front();
  Operation *combiner =
      op.getNumReductionLoops() > 0 ? *total.user_begin() : nullptr;

  for (Operation &scalar : op.getBody()->without_terminator()) {
    if (&scalar == combiner)
      continue;
    builder.setLoc(scalar.getLoc());
    Values operands = llvm::map_to_vector(
        scalar.getOperands(), [&](Value v) { return getScalar(v, indices); });
    if (auto index = dyn_cast<linalg::IndexOp>(scalar))
      scalars.map(index.getResult(), indices[index.getDim()]);
    else if (auto extract = dyn_cast<tensor::ExtractOp>(scalar))
      scalars.map(extract.getResult(),
                  tiles.lookup(extract.getTensor())
                      .read(builder, ValueRange(operands).drop_front()));
    else
      builder.clone(scalar, scalars);
  }

  // Results may overwrite inputs, so every load precedes the first store.
  Values elements;
  for (auto &[result, tile] : destinations) {
    Value element = yield->getOperand(result.getResultNumber());
    if (isReduced(result))
      element = combiner->getOperand(combiner->getOperand(0) == total ? 1 : 0);
    elements.push_back(getScalar(element, indices));
  }
  builder.setLoc(op.getLoc());
  for (auto [destination, element] : llvm::zip(destinations, elements)) {
    auto &[result, tile] = destination;
    Values at = subscripts(op.getIndexingMapMatchingResult(result), indices);
    if (isReduced(result))
      AccumulateOp::create(builder, *getReductionKind(combiner), element,
                           tile.getAddress(builder, at))
          ->setDiscardableAttrs(combiner->getDiscardableAttrDictionary());
    else
      tile.write(builder, at, element);
  }
}

/// `stored` is a result that has its destination already, or null.
void GenericLowering::buildLoops(Value stored) {
  for (OpResult result : op->getResults())
    if (!result.use_empty() && result != stored)
      destinations.emplace_back(result, chooseDestination(result));
  Values extents =
      getExtents(builder, demands.getLoopDemand(op), op.getStaticLoopRanges());
  buildNest(builder, extents, [&](ValueRange indices) { buildBody(indices); });
}

void GenericLowering::run() {
  auto store = dyn_cast<StoreViewOp>(op->getNextNode());
  if (!store || !isWrittenByNest(store))
    return buildLoops(/*stored=*/nullptr);
  auto result = cast<OpResult>(store.getValue());
  tiles.protectViews(builder, store, op,
                     [&](OpOperand &use) { return readsInStep(use, result); });
  writeStoredView(builder, store, [&](const Tile &view) {
    destinations.emplace_back(result, view);
    buildLoops(result);
  });
}

/// Products of two padding zeros add nothing, and can be left out.
Value findDepth(Builder &builder, const Tile &lhs, const Tile &rhs) {
  auto isPaddedWithZeros = [](const Tile &tile) {
    return !tile.sizes.empty() && (matchPattern(tile.other, m_Zero()) ||
                                   matchPattern(tile.other, m_AnyZeroFloat()));
  };
  if (!isPaddedWithZeros(lhs) || !isPaddedWithZeros(rhs))
    return builder.index(lhs.type.getShape().back());
  return builder.max(lhs.sizes.back(), rhs.sizes.end()[-2]);
}

/// `tile` with contiguous rows and no padding below `extents`: in place if it
/// is so at run time, else packed into scratch.
Tile prepareFactor(Builder &builder, const Tile &tile, ValueRange extents) {
  if (!tile.base)
    return copyToScratch(builder, tile);
  Value isUsable = builder.equal(tile.strides.back(),
                                 builder.index(getElementBytes(tile.type)));
  for (auto [extent, size] : llvm::zip(extents, tile.sizes))
    isUsable =
        builder.both(isUsable, builder.createOrFold<arith::CmpIOp>(
                                   arith::CmpIPredicate::sle, extent, size));
  for (Value start : tile.starts)
    isUsable = builder.both(isUsable, builder.equal(start, builder.index(0)));
  if (isTrue(isUsable))
    return tile;

  Tile packed = Tile::allocate(builder, tile.type);
  builder.when(builder.negate(isUsable),
               [&] { copyTile(builder, tile, packed, extents); });
  packed.base = builder.select(isUsable, tile.base, packed.base);
  for (auto [stride, original] : llvm::zip(packed.strides, tile.strides))
    stride = builder.select(isUsable, original, stride);
  return packed;
}

} // namespace

bool isWrittenByNest(StoreViewOp store) {
  Value tile = store.getValue();
  auto nest = tile.getDefiningOp<linalg::GenericOp>();
  return nest && tile.hasOneUse() && nest->getNextNode() == store &&
         nest.getNumReductionLoops() == 0 && isMemoryEffectFree(nest);
}

void lowerGeneric(linalg::GenericOp op, TileTable &tiles,
                  const DemandAnalysis &demands) {
  GenericLowering(op, tiles, demands).run();
}

void lowerMatmul(linalg::LinalgOp op, TileTable &tiles,
                 const DemandAnalysis &demands) {
  Builder builder(op);
  Tile lhs = tiles.lookup(op->getOperand(0));
  Tile rhs = tiles.lookup(op->getOperand(1));
  Tile init = tiles.lookup(op->getOperand(2));
  if (init.base && !init.isDense())
    init = copyToScratch(builder, init);
  Tile out = tiles.canOverwrite(op->getOpOperand(2))
                 ? init
                 : Tile::allocate(builder, init.type);
  tiles.define(op->getResult(0), out);

  ArrayRef<int64_t> shape = out.type.getShape();
  size_t row = shape.size() - 2;
  Values extents =
      getExtents(builder, demands.getDemand(op->getResult(0)), shape);
  Value depth = findDepth(builder, lhs, rhs);
  Values lhsExtents = extents;
  Values rhsExtents = extents;
  lhsExtents[row + 1] = rhsExtents[row] = depth;
  lhs = prepareFactor(builder, lhs, lhsExtents);
  rhs = prepareFactor(builder, rhs, rhsExtents);

  auto multiply = [&](ValueRange batch) {
    Values starts;
    for (const Tile *tile : {&lhs, &rhs, &init, &out})
      starts.push_back(tile->base ? tile->getAddress(builder, batch)
                                  : tile->other);
    MatmulOp::create(
        builder, starts[0], lhs.strides[row], starts[1], rhs.strides[row],
        starts[2], starts[3], extents[row], extents[row + 1], depth,
        ArrayRef{shape[row], shape[row + 1], lhs.type.getShape().back()},
        lhs.type.getElementType(), out.type.getElementType());
  };
  if (row == 0)
    return multiply({});
  Value zero = builder.index(0);
  builder.loop(zero, extents[0], builder.index(1),
               [&](Value batch) { multiply(batch); });
}

} // namespace tilewright::cpu
