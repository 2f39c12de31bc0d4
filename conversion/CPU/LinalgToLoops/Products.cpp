#include "conversion/CPU/LinalgToLoops/Products.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

template <typename List>
List swapLastTwo(List list) {
  if (!list.empty())
    std::swap(list.end()[-2], list.back());
  return list;
}

Tile transpose(Tile tile) {
  tile.type = tile.type.clone(swapLastTwo(to_vector(tile.type.getShape())));
  for (Values *list : {&tile.strides, &tile.sizes, &tile.starts})
    *list = swapLastTwo(*list);
  return tile;
}

Value hasContiguousRows(Builder &builder, const Tile &tile) {
  return builder.equal(tile.strides.back(),
                       builder.index(getElementBytes(tile.type)));
}

/// Whether a product reads the right operand column by column.
Value isTransposed(Builder &builder, const Tile &rhs) {
  Value byRows = hasContiguousRows(builder, rhs);
  Value byColumns = hasContiguousRows(builder, transpose(rhs));
  if (isTrue(byColumns) && !isTrue(byRows))
    return byColumns;
  return builder.both(byColumns, builder.negate(byRows));
}

Value hasNoPadding(Builder &builder, const Tile &tile, ValueRange extents) {
  Value isWhole = builder.boolean(true);
  for (auto [extent, size, whole] :
       llvm::zip(extents, tile.sizes, tile.type.getShape()))
    if (getConstantIntValue(size) != whole)
      isWhole =
          builder.both(isWhole, builder.negate(builder.less(size, extent)));
  for (Value start : tile.starts)
    isWhole = builder.both(isWhole, builder.equal(start, builder.index(0)));
  return isWhole;
}

/// The `extents` of a result, with `depth` in place of the rows or the columns.
Values withDepth(Values extents, int fromEnd, Value depth) {
  extents.end()[-fromEnd] = depth;
  return extents;
}

/// `tile` with contiguous rows and no padding below `extents`: in place if it
/// is so at run time, else copied to scratch.
Tile prepareFactor(Builder &builder, const Tile &tile, ValueRange extents) {
  Value isUsable = builder.both(hasNoPadding(builder, tile, extents),
                                hasContiguousRows(builder, tile));
  if (isTrue(isUsable))
    return tile;
  Tile copy = Tile::allocate(builder, tile.type);
  builder.when(builder.unlikely(builder.negate(isUsable)),
               [&] { copyTile(builder, tile, copy, extents); });
  Tile chosen = selectTile(builder, isUsable, tile, copy);
  chosen.strides.back() = copy.strides.back();
  return chosen;
}

/// One `cpu.matmul` for each matrix of the batch.
void emitMatmuls(Builder &builder, const Factors &factors, bool transposed,
                 const Tile &init, const Tile &out, ValueRange extents,
                 Value depth) {
  ArrayRef<int64_t> shape = out.type.getShape();
  size_t row = shape.size() - 2;
  const auto &[lhs, rhs] = factors;
  auto emit = [&](ValueRange batch) {
    Values starts;
    for (const Tile *tile : {&lhs, &rhs, &init, &out})
      starts.push_back(tile->getAddress(builder, batch));
    MatmulOp::create(
        builder, starts[0], lhs.strides[row], starts[1],
        rhs.strides[transposed ? row + 1 : row], starts[2], init.strides[row],
        starts[3], out.strides[row], extents[row], extents[row + 1], depth,
        ArrayRef{shape[row], shape[row + 1], lhs.type.getShape().back()},
        lhs.type.getElementType(), rhs.type.getElementType(),
        out.type.getElementType(), transposed);
  };
  if (row == 0)
    return emit({});
  Value zero = builder.index(0);
  builder.loop(zero, extents[0], builder.index(1),
               [&](Value batch) { emit(batch); });
}

/// Calls `body` for each way in which `rhs` may turn out to lie.
void forEachLayout(Builder &builder, const Tile &rhs,
                   function_ref<void(bool transposed)> body) {
  builder.when(
      isTransposed(builder, rhs), [&] { body(true); }, [&] { body(false); });
}

} // namespace

Factors::Factors(linalg::LinalgOp op, Tile lhs, const Tile &rhs)
    : lhs(std::move(lhs)), rhs(rhs) {
  // The last loop runs along the depth.
  AffineMap map = op.getIndexingMapsArray()[1];
  if (map.getResults().back().isFunctionOfDim(map.getNumDims() - 1))
    this->rhs = transpose(rhs);
}

Value Factors::findDepth(Builder &builder) const {
  auto isPaddedWithZeros = [](const Tile &tile) {
    return !tile.sizes.empty() && (matchPattern(tile.other, m_Zero()) ||
                                   matchPattern(tile.other, m_AnyZeroFloat()));
  };
  if (!isPaddedWithZeros(lhs) || !isPaddedWithZeros(rhs))
    return builder.index(lhs.type.getShape().back());
  return builder.max(lhs.sizes.back(), rhs.sizes.end()[-2]);
}

Value Factors::areUsable(Builder &builder, ValueRange extents,
                         Value depth) const {
  Value isUsable = hasContiguousRows(builder, rhs);
  isUsable = builder.either(isUsable, isTransposed(builder, rhs));
  for (Value condition :
       {hasContiguousRows(builder, lhs),
        hasNoPadding(builder, lhs, withDepth(extents, 1, depth)),
        hasNoPadding(builder, rhs, withDepth(extents, 2, depth))})
    isUsable = builder.both(isUsable, condition);
  return isUsable;
}

Values getDemandedExtents(Builder &builder, const DemandAnalysis &demands,
                          Value result) {
  return getExtents(builder, demands.getDemand(result),
                    cast<ShapedType>(result.getType()).getShape());
}

Tile prepareInit(Builder &builder, const Tile &init) {
  if (init.base)
    return init.isDense() ? init : copyToScratch(builder, init);
  // One row serves for all.
  Type rowType = init.type.clone(init.type.getShape().take_back());
  Tile rows = copyToScratch(builder, Tile::uniform(rowType, init.other));
  rows.type = init.type;
  rows.strides.insert(rows.strides.begin(), init.type.getRank() - 1,
                      builder.index(0));
  return rows;
}

void multiply(Builder &builder, const Factors &factors, const Tile &init,
              const Tile &out, ValueRange extents, Value depth) {
  forEachLayout(builder, factors.rhs, [&](bool transposed) {
    emitMatmuls(builder, factors, transposed, init, out, extents, depth);
  });
}

void lowerMatmul(linalg::LinalgOp op, TileTable &tiles,
                 const DemandAnalysis &demands) {
  Builder builder(op);
  auto getInMemory = [&](unsigned operand) {
    Tile tile = tiles.lookup(op->getOperand(operand));
    return tile.base ? tile : copyToScratch(builder, tile);
  };
  Tile lhs = getInMemory(0);
  Factors factors(op, lhs, getInMemory(1));
  Tile init = prepareInit(builder, tiles.lookup(op->getOperand(2)));
  Tile out = tiles.canOverwrite(op->getOpOperand(2))
                 ? init
                 : Tile::allocate(builder, init.type);
  tiles.define(op->getResult(0), out);

  Values extents = getDemandedExtents(builder, demands, op->getResult(0));
  Value depth = factors.findDepth(builder);
  factors.lhs = prepareFactor(builder, lhs, withDepth(extents, 1, depth));
  Values rhsExtents = withDepth(extents, 2, depth);
  forEachLayout(builder, factors.rhs, [&](bool transposed) {
    Factors usable = factors;
    usable.rhs = transposed
                     ? transpose(prepareFactor(builder, transpose(factors.rhs),
                                               swapLastTwo(rhsExtents)))
                     : prepareFactor(builder, factors.rhs, rhsExtents);
    emitMatmuls(builder, usable, transposed, init, out, extents, depth);
  });
}

} // namespace tilewright::cpu
