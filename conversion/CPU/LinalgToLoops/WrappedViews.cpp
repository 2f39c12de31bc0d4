#include "conversion/CPU/LinalgToLoops/WrappedViews.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// Moves one element between `address`, if `mask` is set, and `slot` in
/// scratch.
using ElementMover = function_ref<void(Value address, Value mask, Value slot)>;

/// A stride of zero does not mean that wrapped elements repeat.
Tile allocateForWrapped(Builder &builder, const Tile &view, Region &exact) {
  return allocateLike(builder, view, [&](unsigned dim) {
    return !exact.empty() && exact.getArgument(dim).use_empty();
  });
}

/// One flat loop, in which LLVM finds nothing to hoist into the hot path.
void moveElements(Builder &builder, const Tile &buffer, Region &exact,
                  ElementMover move) {
  ArrayRef<int64_t> shape = buffer.type.getShape();
  auto moveOne = [&](Value number) {
    Values indices;
    for (auto [size, stride] : llvm::zip_equal(shape, computeStrides(shape))) {
      Value count =
          builder.createOrFold<arith::DivUIOp>(number, builder.index(stride));
      indices.push_back(
          builder.createOrFold<arith::RemUIOp>(count, builder.index(size)));
    }
    builder.when(buffer.contains(builder, indices), [&] {
      Values addressAndMask = builder.cloneBody(exact.front(), indices);
      move(addressAndMask[0], addressAndMask[1],
           buffer.getAddress(builder, indices));
    });
  };
  Value count = builder.index(buffer.type.getNumElements());
  builder.loop(builder.index(0), count, builder.index(1), moveOne);
}

/// Whether different fields may share an address. They do not if all the rows
/// start at whole records, or if they lie apart.
Value mayFieldsCollide(Builder &builder, const Tile &view) {
  Value zero = builder.index(0);
  Value record = builder.mul(view.strides.front(), view.type.getDimSize(0));
  Value reach =
      builder.max(record, builder.mul(view.sizes.back(), view.strides.back()));
  Value isShifted = builder.boolean(false);
  Value areClose = builder.boolean(false);
  for (int64_t dim = view.type.getRank() - 2; dim > 0; --dim) {
    Value stride = view.strides[dim];
    Value rest = builder.createOrFold<arith::RemSIOp>(stride, record);
    isShifted =
        builder.either(isShifted, builder.negate(builder.equal(rest, zero)));
    Value distance = builder.max(stride, builder.sub(zero, stride));
    areClose = builder.either(areClose, builder.less(distance, reach));
    reach = builder.mul(distance, view.sizes[dim]);
  }
  return builder.both(areClose, isShifted);
}

void copyFieldByField(Builder &builder, Tile from, Tile to) {
  Value fields = std::exchange(to.sizes.front(), builder.index(1));
  Values extents = to.sizes;
  Value one = builder.index(1);
  builder.loop(builder.index(0), fields, one, [&](Value field) {
    for (Tile *tile : {&from, &to})
      tile->base =
          builder.add(tile->base, builder.mul(field, tile->strides.front()));
    copyTile(builder, from, to, extents)
        ->setAttr(kColdAttribute, builder.getUnitAttr());
  });
}

} // namespace

Tile getLoadedTile(Builder &builder, LoadViewOp op) {
  Tile view{op.getType(),  op.getBase(),  op.getStrides(),
            op.getSizes(), op.getOther(), op.getStarts()};
  if (!op.getWraps())
    return view;
  Tile buffer = allocateForWrapped(builder, view, op.getExact());
  auto gather = [&](Value address, Value mask, Value slot) {
    builder.store(LoadOp::create(builder, view.other.getType(), address, mask,
                                 view.other),
                  slot);
  };
  builder.when(builder.unlikely(op.getWraps()),
               [&] { moveElements(builder, buffer, op.getExact(), gather); });
  return selectTile(builder, op.getWraps(), buffer, view);
}

Tile getStoredView(StoreViewOp op) {
  return {op.getValue().getType(), op.getBase(),      op.getStrides(),
          op.getSizes(),           /*other=*/Value(), op.getStarts()};
}

void writeStoredView(Builder &builder, StoreViewOp op,
                     function_ref<void(const Tile &)> write) {
  Tile view = getStoredView(op);
  Value wraps = op.getWraps() ? op.getWraps() : builder.boolean(false);
  Value collides = op->hasAttr(kFieldsAttribute)
                       ? mayFieldsCollide(builder, view)
                       : builder.boolean(false);
  if (isFalse(wraps) && isFalse(collides))
    return write(view);
  Tile buffer = allocateForWrapped(builder, view, op.getExact());
  buffer.other = builder.zero(view.type.getElementType());
  write(selectTile(builder, builder.either(wraps, collides), buffer, view));
  builder.when(builder.unlikely(builder.both(collides, builder.negate(wraps))),
               [&] { copyFieldByField(builder, buffer, view); });
  auto scatter = [&](Value address, Value mask, Value slot) {
    StoreOp::create(builder, builder.load(view.type.getElementType(), slot),
                    address, mask);
  };
  builder.when(builder.unlikely(wraps),
               [&] { moveElements(builder, buffer, op.getExact(), scatter); });
}

} // namespace tilewright::cpu
