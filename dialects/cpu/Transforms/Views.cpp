#include "dialects/cpu/Transforms/Views.h"

using namespace mlir;

namespace tilewright::cpu {

ViewLayout ViewLayout::of(LoadViewOp op) {
  return {op.getType(),  op.getBase(),   op.getStrides(),
          op.getSizes(), op.getStarts(), op.getWraps()};
}

ViewLayout ViewLayout::of(StoreViewOp op) {
  return {op.getValue().getType(), op.getBase(),   op.getStrides(),
          op.getSizes(),           op.getStarts(), op.getWraps()};
}

void ViewLayout::wrapIf(Builder &builder, Value condition) {
  if (condition && !isFalse(condition))
    wraps = wraps ? builder.either(wraps, condition) : condition;
}

ViewElement buildElement(Builder &builder, const ViewLayout &layout,
                         Region &exact, ValueRange indices) {
  if (!exact.empty()) {
    Values element = builder.cloneBody(exact.front(), indices);
    return {element[0], element[1]};
  }
  Value address = layout.base;
  for (auto [index, stride] : llvm::zip_equal(indices, layout.strides))
    address = builder.add(address, builder.mul(index, stride));
  return {address, builder.boolean(true)};
}

static void fillExactRegion(Builder &builder, const ViewLayout &layout,
                            Region &exact, ElementBuilder element) {
  if (!layout.wraps)
    return;
  OpBuilder::InsertionGuard guard(builder);
  size_t rank = layout.type.getRank();
  Block *body = builder.createBlock(
      &exact, {}, SmallVector<Type>(rank, builder.getIndexType()),
      SmallVector<Location>(rank, builder.getLoc()));
  auto [address, mask] = element(body->getArguments());
  ElementOp::create(builder, address, mask);
}

Value createLoadView(Builder &builder, const ViewLayout &layout, Value other,
                     ElementBuilder element) {
  auto op =
      LoadViewOp::create(builder, layout.type, layout.base, layout.strides,
                         layout.sizes, layout.starts, other, layout.wraps);
  fillExactRegion(builder, layout, op.getExact(), element);
  return op;
}

StoreViewOp createStoreView(Builder &builder, const ViewLayout &layout,
                            Value tile, ElementBuilder element) {
  auto op = StoreViewOp::create(builder, tile, layout.base, layout.strides,
                                layout.sizes, layout.starts, layout.wraps);
  fillExactRegion(builder, layout, op.getExact(), element);
  return op;
}

} // namespace tilewright::cpu
