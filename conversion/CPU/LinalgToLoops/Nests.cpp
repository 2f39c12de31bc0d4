#include "conversion/CPU/LinalgToLoops/Nests.h"

#include "conversion/CPU/LinalgToLoops/WrappedViews.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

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

} // namespace tilewright::cpu
