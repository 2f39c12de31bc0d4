#include "core/frontend/tensor/Broadcast.h"

#include "dialects/tt/IR/Dialect.h"

namespace tilewright::frontend {

/// The shape that both broadcast to, if there is one.
static std::optional<Shape> joinShapes(ShapeRef left, ShapeRef right) {
  if (left.size() < right.size())
    std::swap(left, right);
  Shape shape(left);
  for (auto [size, other] :
       llvm::zip(llvm::reverse(shape), llvm::reverse(right))) {
    if (size == 1)
      size = other;
    else if (other != 1 && other != size)
      return std::nullopt;
  }
  return shape;
}

Tensor expandDims(TensorBuilder &builder, Tensor tensor, int64_t axis) {
  if (tensor.isScalar())
    return broadcastTo(builder, tensor, {1});
  Shape shape(tensor.getShape());
  shape.insert(shape.begin() + axis, 1);
  return builder.emit<tt::ExpandDimsOp>(tensor.dtype, shape, tensor,
                                        static_cast<uint32_t>(axis));
}

Tensor broadcastTo(TensorBuilder &builder, Tensor tensor, ShapeRef shape) {
  if (!tensor || tensor.getShape() == shape)
    return tensor;
  if (tensor.isScalar())
    return builder.emit<tt::SplatOp>(tensor.dtype, shape, tensor);
  if (joinShapes(tensor.getShape(), shape) != Shape(shape))
    return builder.fail("cannot broadcast the shape {0} to {1}",
                        formatShape(tensor.getShape()), formatShape(shape));
  while (tensor && tensor.getRank() < std::ssize(shape))
    tensor = expandDims(builder, tensor, 0);
  if (tensor.getShape() == shape)
    return tensor;
  return builder.emit<tt::BroadcastOp>(tensor.dtype, shape, tensor);
}

void broadcast(TensorBuilder &builder, llvm::ArrayRef<Tensor *> tensors) {
  Shape shape;
  for (const Tensor *tensor : tensors) {
    std::optional<Shape> joined = joinShapes(shape, tensor->getShape());
    if (!joined) {
      builder.fail("cannot broadcast the shapes {0} and {1} together",
                   formatShape(shape), formatShape(tensor->getShape()));
      return;
    }
    shape = *joined;
  }
  for (Tensor *tensor : tensors)
    *tensor = broadcastTo(builder, *tensor, shape);
}

Tensor toScalar(TensorBuilder &builder, Tensor tensor) {
  if (tensor.isScalar())
    return tensor;
  if (mlir::ShapedType::getNumElements(tensor.getShape()) != 1)
    return builder.fail("needs a single value, but got {0}", tensor);
  return builder.emit<tt::UnsplatOp>(tensor.dtype, {}, tensor);
}

int64_t normalizeAxis(TensorBuilder &builder, int64_t axis, int64_t rank) {
  if (axis >= -rank && axis < rank)
    return axis < 0 ? axis + rank : axis;
  builder.fail("got the axis {0} for a tensor of rank {1}", axis, rank);
  return 0;
}

} // namespace tilewright::frontend
