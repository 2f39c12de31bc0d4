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
    return exact.getArgument(dim).use_empty();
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
  if (!op.getWraps())
    return write(view);
  Tile buffer = allocateForWrapped(builder, view, op.getExact());
  write(selectTile(builder, op.getWraps(), buffer, view));
  auto scatter = [&](Value address, Value mask, Value slot) {
    StoreOp::create(builder, builder.load(view.type.getElementType(), slot),
                    address, mask);
  };
  builder.when(builder.unlikely(op.getWraps()),
               [&] { moveElements(builder, buffer, op.getExact(), scatter); });
}

} // namespace tilewright::cpu
