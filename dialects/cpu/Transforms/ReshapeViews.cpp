#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/ValueRange.h"
#include "dialects/cpu/Transforms/Views.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/Walk.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_RESHAPEVIEWS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

bool isReshape(Operation *op) {
  return isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op);
}

Value skipReshapes(Value tile) {
  while (isReshape(tile.getDefiningOp()))
    tile = tile.getDefiningOp()->getOperand(0);
  return tile;
}

/// The nest that gives `tile`, if it only maps the elements of one other tile.
linalg::GenericOp getUnaryNest(Value tile) {
  auto nest = tile.getDefiningOp<linalg::GenericOp>();
  if (!nest || nest.getNumDpsInputs() != 1 || nest.getNumResults() != 1 ||
      nest.getNumReductionLoops() > 0 || nest.hasIndexSemantics() ||
      !isMemoryEffectFree(nest) ||
      !llvm::all_equal(nest.getIndexingMapsArray()) ||
      tt::getShape(nest.getInputs()[0].getType()) !=
          tt::getShape(tile.getType()))
    return nullptr;
  return nest;
}

/// `nest` on `input`, which has another shape.
Value reapply(Builder &builder, linalg::GenericOp nest, Value input) {
  ArrayRef<int64_t> shape = tt::getShape(input.getType());
  Type type = cast<ShapedType>(nest.getType(0)).clone(shape);
  SmallVector<AffineMap> maps(2, builder.getMultiDimIdentityMap(shape.size()));
  SmallVector<utils::IteratorType> iterators(shape.size(),
                                             utils::IteratorType::parallel);
  Value empty = tensor::EmptyOp::create(builder, type, ValueRange());
  auto copy = linalg::GenericOp::create(builder, TypeRange{type}, input, empty,
                                        maps, iterators);
  builder.cloneRegionBefore(nest.getRegion(), copy.getRegion(),
                            copy.getRegion().end());
  return copy.getResult(0);
}

/// A view in a shape that splits some of its dimensions.
class Refinement {
public:
  /// Nothing for any other shape, or if a mask may end inside a new row.
  static std::optional<Refinement> find(ViewLayout coarse, Region &exact,
                                        ArrayRef<int64_t> shape);

  ViewLayout buildLayout(Builder &builder) const;
  ViewElement buildFineElement(Builder &builder, ValueRange indices) const;

private:
  ViewLayout coarse;
  Region *exact = nullptr;
  /// The extents that each of the view's dimensions splits into.
  SmallVector<ArrayRef<int64_t>> groups;
};

std::optional<Refinement> Refinement::find(ViewLayout coarse, Region &exact,
                                           ArrayRef<int64_t> shape) {
  Refinement result;
  for (auto [extent, size] : llvm::zip(coarse.type.getShape(), coarse.sizes)) {
    size_t count = 1;
    while (count < shape.size() &&
           llvm::product_of(shape.take_front(count)) < extent)
      ++count;
    ArrayRef<int64_t> group = shape.take_front(count);
    if (group.empty() || llvm::product_of(group) != extent)
      return std::nullopt;
    int64_t inner = extent / group.front();
    if (countLowZeros(size) < llvm::Log2_64(inner))
      return std::nullopt;
    result.groups.push_back(group);
    shape = shape.drop_front(count);
  }
  if (!shape.empty() || !coarse.starts.empty())
    return std::nullopt;
  result.coarse = std::move(coarse);
  result.exact = &exact;
  return result;
}

ViewLayout Refinement::buildLayout(Builder &builder) const {
  ViewLayout fine{.base = coarse.base, .wraps = coarse.wraps};
  SmallVector<int64_t> shape;
  for (auto [group, stride, size] :
       llvm::zip_equal(groups, coarse.strides, coarse.sizes)) {
    llvm::append_range(shape, group);
    SmallVector<int64_t> steps = computeStrides(group);
    for (int64_t step : steps)
      fine.strides.push_back(builder.mul(stride, step));
    fine.sizes.push_back(builder.createOrFold<arith::ShRUIOp>(
        size, builder.index(llvm::Log2_64(steps.front()))));
    fine.sizes.append(builder.indices(group.drop_front()));
  }
  fine.type = coarse.type.clone(shape);
  return fine;
}

ViewElement Refinement::buildFineElement(Builder &builder,
                                         ValueRange indices) const {
  Values joined;
  for (ArrayRef<int64_t> group : groups) {
    Value position = builder.index(0);
    for (auto [index, step] : llvm::zip(indices, computeStrides(group)))
      position = builder.advance(position, index, step);
    indices = indices.drop_front(group.size());
    joined.push_back(position);
  }
  return buildElement(builder, coarse, *exact, joined);
}

void reshapeLoad(tensor::ExpandShapeOp reshape) {
  Value source = skipReshapes(reshape);
  linalg::GenericOp nest = getUnaryNest(source);
  auto load = (nest ? nest.getInputs()[0] : source).getDefiningOp<LoadViewOp>();
  if (!load)
    return;
  std::optional<Refinement> fine = Refinement::find(
      ViewLayout::of(load), load.getExact(), reshape.getType().getShape());
  if (!fine)
    return;
  Builder builder(load);
  Value tile = createLoadView(
      builder, fine->buildLayout(builder), load.getOther(),
      [&](ValueRange at) { return fine->buildFineElement(builder, at); });
  builder.setInsertionPoint(nest ? nest : load.getOperation());
  reshape.replaceAllUsesWith(nest ? reapply(builder, nest, tile) : tile);
}

void reshapeStore(StoreViewOp store) {
  linalg::GenericOp nest = getUnaryNest(store.getValue());
  if (!nest || !isReshape(nest.getInputs()[0].getDefiningOp()))
    return;
  Value source = skipReshapes(nest.getInputs()[0]);
  std::optional<Refinement> fine = Refinement::find(
      ViewLayout::of(store), store.getExact(), tt::getShape(source.getType()));
  if (!fine)
    return;
  Builder builder(store);
  ViewLayout layout = fine->buildLayout(builder);
  createStoreView(
      builder, layout, reapply(builder, nest, source),
      [&](ValueRange at) { return fine->buildFineElement(builder, at); });
  store.erase();
}

struct ReshapeViews : impl::ReshapeViewsBase<ReshapeViews> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!tt::anyOp(function, isReshape))
      return;
    llvm::for_each(tt::collectOps<tensor::ExpandShapeOp>(function),
                   reshapeLoad);
    llvm::for_each(tt::collectOps<StoreViewOp>(function), reshapeStore);
    IRRewriter rewriter(&getContext());
    (void)runRegionDCE(rewriter, function->getRegions());
  }
};

} // namespace
} // namespace tilewright::cpu
