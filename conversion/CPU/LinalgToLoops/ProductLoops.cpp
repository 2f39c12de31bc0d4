#include "conversion/CPU/LinalgToLoops/ProductLoops.h"

#include "conversion/CPU/LinalgToLoops/DryRun.h"
#include "conversion/CPU/LinalgToLoops/Products.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tilewright::cpu {
namespace {

/// A tile that the loop carries, and the products that each trip adds to it.
struct Sum {
  BlockArgument carried;
  SmallVector<LinalgOp> products;
};

/// The product of all the trips so far.
struct Span {
  Value lhsOrigin;
  Value rhsOrigin;
  Value depth;
};

bool isProduct(Operation *op) {
  return isa<linalg::MatmulOp, linalg::BatchMatmulOp>(op);
}

LoadViewOp getView(LinalgOp product, unsigned operand) {
  return product->getOperand(operand).getDefiningOp<LoadViewOp>();
}

/// Whether `product` multiplies views that lie like those of `first` and like
/// those of any other trip.
bool hasRegularViews(scf::ForOp loop, LinalgOp product, LinalgOp first) {
  for (unsigned operand : {0, 1}) {
    LoadViewOp view = getView(product, operand);
    if (!view || view->getParentOp() != loop ||
        view.getType() != first->getOperand(operand).getType() ||
        !llvm::equal(view.getStrides(), getView(first, operand).getStrides()) ||
        !llvm::all_of(view.getStrides(), [&](Value stride) {
          return loop.isDefinedOutsideOfLoop(stride);
        }))
      return false;
  }
  return product.getIndexingMaps() == first.getIndexingMaps();
}

std::optional<Sum> findSum(scf::ForOp loop, BlockArgument carried) {
  Sum sum{carried};
  Value value = carried;
  while (value.hasOneUse() && isProduct(*value.user_begin())) {
    auto product = cast<LinalgOp>(*value.user_begin());
    sum.products.push_back(product);
    if (!hasRegularViews(loop, product, sum.products.front()))
      return std::nullopt;
    value = product->getResult(0);
  }
  if (sum.products.empty() || !value.hasOneUse() ||
      value != loop.getTiedLoopYieldedValue(carried)->get())
    return std::nullopt;
  return sum;
}

/// Empty unless the sums are all that `loop` does.
SmallVector<Sum> findSums(scf::ForOp loop) {
  for (Operation &op : loop.getBody()->without_terminator())
    if (!isScalarCode(op) && !isa<LoadViewOp>(op) && !isProduct(&op))
      return {};
  SmallVector<Sum> sums;
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    if (isa<TensorType>(carried.getType())) {
      std::optional<Sum> sum = findSum(loop, carried);
      if (!sum)
        return {};
      sums.push_back(*sum);
    } else if (!loop.getTiedLoopResult(carried).use_empty()) {
      return {};
    }
  }
  return sums;
}

class ProductMerger {
public:
  ProductMerger(scf::ForOp loop, ArrayRef<Sum> sums, TileTable &tiles,
                const DemandAnalysis &demands)
      : loop(loop), sums(sums), tiles(tiles), demands(demands), builder(loop) {}

  void run();

private:
  Values getExtents(const Sum &sum) {
    return getDemandedExtents(builder, demands,
                              loop.getTiedLoopResult(sum.carried));
  }
  Factors getFactors(LinalgOp product);
  Value extend(Span &span, LinalgOp product, ValueRange extents);
  Values inspectTrip(ValueRange state);
  void buildSum(const Sum &sum, const Span &span, Value continues);

  scf::ForOp loop;
  ArrayRef<Sum> sums;
  TileTable &tiles;
  const DemandAnalysis &demands;
  Builder builder;
  /// From the loop's body to that of its copy.
  IRMapping copies;
};

/// As the copy of the loop sees them.
Factors ProductMerger::getFactors(LinalgOp product) {
  auto copy = [&](ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value value) { return copies.lookupOrDefault(value); });
  };
  auto getTile = [&](LoadViewOp view) {
    return Tile{view.getType(),    copies.lookupOrDefault(view.getBase()),
                view.getStrides(), copy(view.getSizes()),
                view.getOther(),   copy(view.getStarts())};
  };
  return {product, getTile(getView(product, 0)), getTile(getView(product, 1))};
}

/// Adds `product` to `span`, and gives whether it fits there.
Value ProductMerger::extend(Span &span, LinalgOp product, ValueRange extents) {
  Factors factors = getFactors(product);
  Value depth = factors.findDepth(builder);
  Value fits = factors.areUsable(builder, extents, depth);
  for (unsigned operand : {0, 1})
    if (Value wraps = getView(product, operand).getWraps())
      fits = builder.both(fits, builder.negate(copies.lookupOrDefault(wraps)));

  Value zero = builder.index(0);
  Value isFirst = builder.equal(span.depth, zero);
  auto follow = [&](Value &origin, Value base, Value stride) {
    origin = builder.select(isFirst, base, origin);
    Value expected = builder.add(origin, builder.mul(span.depth, stride));
    fits = builder.both(fits, builder.equal(base, expected));
  };
  follow(span.lhsOrigin, factors.lhs.base, factors.lhs.strides.back());
  follow(span.rhsOrigin, factors.rhs.base, factors.rhs.strides.end()[-2]);
  span.depth = builder.add(span.depth, depth);
  return builder.either(fits, builder.equal(depth, zero));
}

/// The state is whether all fits so far, and each span.
Values ProductMerger::inspectTrip(ValueRange state) {
  Values next{state.front()};
  for (const Sum &sum : sums) {
    ValueRange rest = state.drop_front(next.size());
    Span span{rest[0], rest[1], rest[2]};
    for (LinalgOp product : sum.products)
      next[0] = builder.both(next[0], extend(span, product, getExtents(sum)));
    next.append({span.lhsOrigin, span.rhsOrigin, span.depth});
  }
  return next;
}

/// If the loop has to run after all, a product of no depth sets up its buffer.
void ProductMerger::buildSum(const Sum &sum, const Span &span,
                             Value continues) {
  OpOperand &start = *loop.getTiedLoopInit(sum.carried);
  Tile init = prepareInit(builder, tiles.lookup(start.get()));
  Tile out =
      tiles.canOverwrite(start) ? init : Tile::allocate(builder, init.type);
  tiles.define(loop.getTiedLoopResult(sum.carried), out);

  Factors factors = getFactors(sum.products.front());
  factors.lhs.base = span.lhsOrigin;
  factors.rhs.base = span.rhsOrigin;
  multiply(builder, factors, init, out, getExtents(sum),
           builder.select(continues, span.depth, builder.index(0)));
}

void ProductMerger::run() {
  Values state{builder.boolean(true)};
  state.append(3 * sums.size(), builder.index(0));
  auto scalars =
      llvm::filter_to_vector(loop.getRegionIterArgs(), [](Value carried) {
        return !isa<TensorType>(carried.getType());
      });
  state = buildDryRun(builder, loop, scalars, state, copies,
                      [&](ValueRange now) { return inspectTrip(now); });
  Value continues = state.front();

  for (auto [number, sum] : llvm::enumerate(sums)) {
    ArrayRef<Value> rest = ArrayRef(state).drop_front(1 + 3 * number);
    buildSum(sum, {rest[0], rest[1], rest[2]}, continues);
  }
  skipIf(builder, loop, continues);
}

} // namespace

bool mergeProducts(scf::ForOp loop, TileTable &tiles,
                   const DemandAnalysis &demands) {
  SmallVector<Sum> sums = findSums(loop);
  if (!sums.empty())
    ProductMerger(loop, sums, tiles, demands).run();
  return !sums.empty();
}

} // namespace tilewright::cpu
