#include "core/interpreter/Tile.h"

#include "core/support/FloatBits.h"
#include "dialects/tt/IR/Types.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilewright::interpreter {

ElementCodec::ElementCodec(Type type) : width(tt::getElementBitWidth(type)) {
  if (auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type)))
    format = &real.getFloatSemantics();
}

double ElementCodec::toReal(uint64_t bits) const {
  return format ? decodeFloatBits(bits, *format)
                : static_cast<double>(toSigned(bits));
}

uint64_t ElementCodec::fromReal(double value) const {
  return encodeFloatBits(value, *format);
}

AxisView::AxisView(ArrayRef<int64_t> shape, unsigned axis)
    : outer(ShapedType::getNumElements(shape.take_front(axis))),
      length(shape[axis]),
      inner(ShapedType::getNumElements(shape.drop_front(axis + 1))) {}

} // namespace tilewright::interpreter
