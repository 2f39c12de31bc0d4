#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/FusionPlan.h"
#include "dialects/cpu/IR/Builder.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tilewright::cpu {

#define GEN_PASS_DEF_FUSE
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// Builds the one `linalg.generic` that computes a root and all that is fused
/// into it. Every map in here starts from the loops of that new nest.
class NestFuser {
public:
  NestFuser(const FusionPlan &plan, LinalgOp root)
      : plan(plan), root(root), builder(root) {}

  /// Records the new tile for each old one in `replacements`.
  void build(IRMapping &replacements);

private:
  struct Output {
    Value oldTile;
    AffineMap map;
    Value element;
  };

  Value getElement(Value tile, AffineMap map);
  Value addInput(Value tile, AffineMap map);
  SmallVector<Value> inlineBody(LinalgOp op, AffineMap map);
  void coverAllLoops(AffineMap nestMap);
  Value createEmpty(Type type);

  const FusionPlan &plan;
  LinalgOp root;
  Builder builder;
  Region region;
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  SmallVector<Output> hosted;
  /// The block argument for the root's running total, if it is a reduction.
  Value total;
  DenseMap<std::pair<Value, AffineMap>, Value> elements;
};

Value NestFuser::createEmpty(Type type) {
  OpBuilder outside(root);
  return tensor::EmptyOp::create(outside, root.getLoc(), type, ValueRange());
}

Value NestFuser::addInput(Value tile, AffineMap map) {
  inputs.push_back(tile);
  maps.push_back(map);
  return region.front().insertArgument(
      inputs.size() - 1, getElementTypeOrSelf(tile), tile.getLoc());
}

Value NestFuser::getElement(Value tile, AffineMap map) {
  if (Value known = elements.lookup({tile, map}))
    return known;
  Operation *producer = tile.getDefiningOp();
  if (auto fill = dyn_cast_if_present<linalg::FillOp>(producer))
    return fill.value();

  bool isHosted = plan.getHost(producer) == root;
  Value element = isHosted || plan.isInlined(producer)
                      ? inlineBody(cast<LinalgOp>(producer),
                                   FusionPlan::getLoopMap(producer, map))
                            .front()
                      : addInput(tile, map);
  if (isHosted)
    hosted.push_back({tile, map, element});
  return elements[{tile, map}] = element;
}

SmallVector<Value> NestFuser::inlineBody(LinalgOp op, AffineMap map) {
  IRMapping scalars;
  // An input is computed at its first use, which keeps few values alive.
  auto provideInputs = [&](Operation *user) {
    for (Value operand : user->getOperands()) {
      auto argument = dyn_cast<BlockArgument>(operand);
      if (!argument || argument.getOwner() != op.getBlock() ||
          scalars.contains(argument))
        continue;
      OpOperand *input = op.getMatchingOpOperand(argument);
      scalars.map(argument,
                  getElement(input->get(),
                             op.getMatchingIndexingMap(input).compose(map)));
    }
  };
  if (op.getNumReductionLoops() > 0)
    scalars.map(op.getRegionOutputArgs().front(), total);

  for (Operation &scalar : op.getBlock()->without_terminator()) {
    scalar.walk(provideInputs);
    auto index = dyn_cast<linalg::IndexOp>(scalar);
    if (!index) {
      builder.clone(scalar, scalars);
      continue;
    }
    AffineExpr subscript = map.getResult(index.getDim());
    if (auto loop = dyn_cast<AffineDimExpr>(subscript))
      scalars.map(index.getResult(),
                  linalg::IndexOp::create(builder, loop.getPosition()));
    else
      scalars.map(
          index.getResult(),
          builder.index(cast<AffineConstantExpr>(subscript).getValue()));
  }
  provideInputs(op.getBlock()->getTerminator());
  return llvm::map_to_vector(
      op.getBlock()->getTerminator()->getOperands(),
      [&](Value yielded) { return scalars.lookupOrDefault(yielded); });
}

/// Linalg takes loop bounds from operands, and a reduction of pure index
/// arithmetic has none that spans the reduced dimension.
void NestFuser::coverAllLoops(AffineMap nestMap) {
  bool isCovered = !maps.empty() && getUnusedDimsBitVector(maps).none();
  if (root.getNumReductionLoops() == 0 || isCovered)
    return;
  addInput(createEmpty(RankedTensorType::get(root.getStaticLoopRanges(),
                                             builder.getI8Type())),
           nestMap);
}

void NestFuser::build(IRMapping &replacements) {
  Block &body = region.emplaceBlock();
  builder.setInsertionPointToEnd(&body);
  AffineMap nestMap = FusionPlan::getNestMap(root);
  OpOperand *init = root.getDpsInitOperand(0);
  total = body.addArgument(getElementTypeOrSelf(init->get()), root.getLoc());
  SmallVector<Value> yielded = inlineBody(root, nestMap);
  coverAllLoops(nestMap);

  SmallVector<Value> oldTiles(root->getResults());
  SmallVector<Value> inits(root.getDpsInits());
  for (OpOperand &output : root.getDpsInitsMutable()) {
    maps.push_back(root.getMatchingIndexingMap(&output).compose(nestMap));
    if (&output != init)
      body.addArgument(getElementTypeOrSelf(output.get()), root.getLoc());
  }
  for (const Output &output : hosted) {
    oldTiles.push_back(output.oldTile);
    inits.push_back(createEmpty(output.oldTile.getType()));
    maps.push_back(output.map);
    yielded.push_back(output.element);
    body.addArgument(output.element.getType(), root.getLoc());
  }
  linalg::YieldOp::create(builder, yielded);

  SmallVector<utils::IteratorType> iterators;
  for (auto [subscript, iterator] :
       llvm::zip(nestMap.getResults(), root.getIteratorTypesArray()))
    if (isa<AffineDimExpr>(subscript))
      iterators.push_back(iterator);

  builder.setInsertionPoint(root);
  auto fused = linalg::GenericOp::create(builder, TypeRange(ValueRange(inits)),
                                         inputs, inits, maps, iterators);
  fused.getRegion().takeBody(region);
  if (std::optional<unsigned> loop = plan.getUnrolledLoop(root))
    fused->setAttr(kUnrolledAttribute, builder.getIndexAttr(*loop));
  replacements.map(oldTiles, fused.getResults());
}

struct Fuse : impl::FuseBase<Fuse> {
  using Base::Base;

  void runOnOperation() override {
    FusionPlan plan(getOperation(), loads);
    IRMapping replacements;
    for (LinalgOp op : plan.getOperations())
      if (plan.isRoot(op))
        NestFuser(plan, op).build(replacements);

    for (LinalgOp op : llvm::reverse(plan.getOperations())) {
      for (Value result : op->getResults())
        if (Value tile = replacements.lookupOrNull(result))
          result.replaceAllUsesWith(tile);
      op->erase();
    }
  }
};

} // namespace
} // namespace tilewright::cpu
