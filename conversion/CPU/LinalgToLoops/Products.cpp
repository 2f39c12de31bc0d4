#include "conversion/CPU/LinalgToLoops/Products.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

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
  Values extents = out.getExtents(builder);
  for (auto [extent, size] :
       llvm::zip_equal(extents, demands.getDemand(op->getResult(0))))
    extent = size ? size : extent;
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
