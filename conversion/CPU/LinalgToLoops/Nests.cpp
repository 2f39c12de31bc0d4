#include "conversion/CPU/LinalgToLoops/Nests.h"

#include "conversion/CPU/LinalgToLoops/ShortRows.h"
#include "conversion/CPU/LinalgToLoops/WrappedViews.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

using Destinations = SmallVector<std::pair<OpResult, Tile>>;

bool isReduced(linalg::GenericOp op, OpResult result) {
  return op.getNumReductionLoops() > 0 && result.getResultNumber() == 0;
}

/// Builds one iteration of a `linalg.generic`, with scalar loads and stores.
class BodyBuilder {
public:
  BodyBuilder(Builder &builder, linalg::GenericOp op, const TileTable &tiles,
              ArrayRef<NestOperand> inputs, const Destinations &destinations)
      : builder(builder), op(op), tiles(tiles), inputs(inputs),
        destinations(destinations) {}

  void build(ValueRange indices);

private:
  Value getScalar(Value value, ValueRange indices);

  Builder &builder;
  linalg::GenericOp op;
  const TileTable &tiles;
  ArrayRef<NestOperand> inputs;
  const Destinations &destinations;
  IRMapping scalars;
};

/// An input is loaded at its first use, which keeps few values alive.
Value BodyBuilder::getScalar(Value value, ValueRange indices) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && argument.getOwner() == op.getBody() &&
      !scalars.contains(value)) {
    const auto &[tile, map] = inputs[argument.getArgNumber()];
    scalars.map(value, tile.read(builder, applyMap(builder, map, indices)));
  }
  return scalars.lookupOrDefault(value);
}

void BodyBuilder::build(ValueRange indices) {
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
    if (isReduced(op, result))
      element = combiner->getOperand(combiner->getOperand(0) == total ? 1 : 0);
    elements.push_back(getScalar(element, indices));
  }
  builder.setLoc(op.getLoc());
  for (auto [destination, element] : llvm::zip(destinations, elements)) {
    auto &[result, tile] = destination;
    Values at =
        applyMap(builder, op.getIndexingMapMatchingResult(result), indices);
    if (isReduced(op, result))
      AccumulateOp::create(builder, *getReductionKind(combiner), element,
                           tile.getAddress(builder, at))
          ->setDiscardableAttrs(combiner->getDiscardableAttrDictionary());
    else
      tile.write(builder, at, element);
  }
}

class GenericLowering {
public:
  GenericLowering(linalg::GenericOp op, TileTable &tiles,
                  const DemandAnalysis &demands)
      : op(op), tiles(tiles), demands(demands), builder(op) {}

  void run();

private:
  bool readsInStep(OpOperand &use, OpResult result);
  Tile chooseDestination(OpResult result);
  Tile chooseBuffer(OpResult result);
  void buildLoops(Value stored);

  linalg::GenericOp op;
  TileTable &tiles;
  const DemandAnalysis &demands;
  Builder builder;
  Destinations destinations;
  DenseSet<Value> overwritten;
};

/// Whether each iteration reads from `use` the element it writes to `result`.
/// An unrolled loop counts as one iteration, which reads before it writes.
bool GenericLowering::readsInStep(OpOperand &use, OpResult result) {
  if (use.getOwner() != op)
    return false;
  AffineMap read = op.getMatchingIndexingMap(&use);
  AffineMap written = op.getIndexingMapMatchingResult(result);
  auto unrolled = op->getAttrOfType<IntegerAttr>(kUnrolledAttribute);
  return llvm::equal(read.getResults(), written.getResults(),
                     [&](AffineExpr from, AffineExpr to) {
                       return from == to ||
                              (unrolled && isa<AffineConstantExpr>(from) &&
                               to.isFunctionOfDim(unrolled.getInt()));
                     });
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
  Tile buffer = isReduced(op, result)
                    ? tiles.takeOrCopy(builder, *op.getDpsInitOperand(0))
                    : chooseBuffer(result);
  tiles.define(result, buffer);
  buffer.sizes =
      getExtents(builder, demands.getDemand(result), buffer.type.getShape());
  return buffer;
}

/// `stored` is a result that has its destination already, or null.
void GenericLowering::buildLoops(Value stored) {
  for (OpResult result : op->getResults())
    if (!result.use_empty() && result != stored)
      destinations.emplace_back(result, chooseDestination(result));
  Values extents =
      getExtents(builder, demands.getLoopDemand(op), op.getStaticLoopRanges());
  SmallVector<NestOperand> inputs;
  for (OpOperand *input : op.getDpsInputOperands())
    inputs.push_back(
        {tiles.lookup(input->get()), op.getMatchingIndexingMap(input)});
  SmallVector<NestOperand> outputs;
  for (auto &[result, tile] : destinations)
    outputs.push_back({tile, op.getIndexingMapMatchingResult(result)});
  packShortRows(builder, op, extents, inputs, outputs);

  Operation *nest = buildNest(builder, extents, [&](ValueRange indices) {
    BodyBuilder(builder, op, tiles, inputs, destinations).build(indices);
  });
  if (Attribute unrolled = op->getAttr(kUnrolledAttribute))
    nest->setAttr(kUnrolledAttribute, unrolled);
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
  Operation *producer = tile.getDefiningOp();
  if (!producer || !tile.hasOneUse() || producer->getNextNode() != store ||
      !isMemoryEffectFree(producer))
    return false;
  // A scan reads its own results, so none of them may be masked off.
  if (auto scan = dyn_cast<tt::ScanOp>(producer))
    return scan->getNumResults() == 1 && store.getStarts().empty() &&
           (!scan.getReverse() ||
            getStoredView(store).isWholeAlong(scan.getAxis(), nullptr));
  auto nest = dyn_cast<linalg::GenericOp>(producer);
  return nest && nest.getNumReductionLoops() == 0;
}

void lowerGeneric(linalg::GenericOp op, TileTable &tiles,
                  const DemandAnalysis &demands) {
  GenericLowering(op, tiles, demands).run();
}

Operation *buildReductionNest(Builder &builder, linalg::GenericOp op,
                              const TileTable &tiles, ArrayRef<Tile> inputs,
                              const Tile &totals, ValueRange extents) {
  SmallVector<NestOperand> operands;
  for (auto [tile, map] : llvm::zip(inputs, op.getIndexingMapsArray()))
    operands.push_back({tile, map});
  Destinations destinations{{op->getResult(0), totals}};
  return buildNest(builder, extents, [&](ValueRange indices) {
    BodyBuilder(builder, op, tiles, operands, destinations).build(indices);
  });
}

} // namespace tilewright::cpu
