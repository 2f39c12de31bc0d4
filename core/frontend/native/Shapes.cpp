// Types, and the operations that create tensors or rearrange their elements.

#include "core/frontend/native/Native.h"
#include "core/frontend/tensor/Broadcast.h"
#include "core/frontend/tensor/Cast.h"
#include "dialects/tt/IR/Dialect.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace tilewright::frontend {
namespace {

Object *namedType(Interpreter &interpreter, StringRef name) {
  std::optional<DType> dtype = DType::parse(name);
  if (!dtype)
    return interpreter.getBuilder().fail("knows no type named '{0}'", name);
  return interpreter.makeType(*dtype);
}

Object *pointerType(Interpreter &interpreter, DType element) {
  return interpreter.makeType(element.getPointerTo());
}

Object *blockType(Interpreter &interpreter, DType element, const Shape &shape) {
  interpreter.getBuilder().getType(element, shape);
  return interpreter.makeType(element, shape);
}

Tensor arange(TensorBuilder &builder, int64_t start, int64_t end) {
  if (!llvm::isInt<32>(start) || !llvm::isInt<32>(end) || end <= start)
    return builder.fail("needs int32 bounds with start < end, but got {0}..{1}",
                        start, end);
  if (!llvm::isPowerOf2_64(end - start))
    return builder.fail(
        "needs a power-of-two length, but {0}..{1} has {2} elements", start,
        end, end - start);
  return builder.emit<tt::MakeRangeOp>(ScalarType::I32, {end - start},
                                       static_cast<uint32_t>(start),
                                       static_cast<uint32_t>(end));
}

Tensor full(TensorBuilder &builder, const Shape &shape, const Operand &value,
            DType dtype) {
  const auto *number = std::get_if<Number>(&value);
  if (number && dtype.isInt() &&
      std::trunc(number->toDouble()) != number->toDouble())
    return builder.fail("cannot represent {0} as {1}", number->str(), dtype);
  Tensor element =
      number ? makeConstant(builder, *number, dtype)
             : cast(builder, toScalar(builder, std::get<Tensor>(value)), dtype);
  return broadcastTo(builder, element, shape);
}

Tensor broadcastToShape(TensorBuilder &builder, Tensor input,
                        const Shape &shape) {
  return broadcastTo(builder, input, shape);
}

Tensors broadcastAll(TensorBuilder &builder, Tensors inputs) {
  broadcast(builder, llvm::to_vector(llvm::make_pointer_range(inputs)));
  return inputs;
}

Tensor expandAxes(TensorBuilder &builder, Tensor input, Shape axes) {
  int64_t rank = input.getRank() + std::ssize(axes);
  for (int64_t &axis : axes)
    axis = normalizeAxis(builder, axis, rank);
  llvm::sort(axes);
  if (std::ranges::adjacent_find(axes) != axes.end())
    return builder.fail("got the same axis twice in {0}", formatShape(axes));
  for (int64_t axis : axes)
    input = expandDims(builder, input, axis);
  return input;
}

Tensor reshape(TensorBuilder &builder, Tensor input, const Shape &shape,
               bool canReorder) {
  if (!builder.getType(input.dtype, shape))
    return {};
  if (mlir::ShapedType::getNumElements(shape) !=
      mlir::ShapedType::getNumElements(input.getShape()))
    return builder.fail("cannot turn the shape {0} into {1}, which has another "
                        "number of elements",
                        formatShape(input.getShape()), formatShape(shape));
  if (shape.empty())
    return toScalar(builder, input);
  if (input.isScalar() || input.getShape() == ShapeRef(shape))
    return broadcastTo(builder, input, shape);
  return builder.emit<tt::ReshapeOp>(input.dtype, shape, input, canReorder);
}

Tensor permute(TensorBuilder &builder, Tensor input, const Shape &dims) {
  Shape sorted = dims;
  llvm::sort(sorted);
  if (!llvm::equal(sorted, llvm::seq(input.getRank())))
    return builder.fail("needs each axis of {0} once, but got {1}", input,
                        formatShape(dims));
  if (sorted == dims)
    return input;
  Shape shape;
  for (int64_t axis : dims)
    shape.push_back(input.getShape()[axis]);
  return builder.emit<tt::TransOp>(input.dtype, shape, input,
                                   llvm::to_vector_of<int32_t>(dims));
}

Tensor join(TensorBuilder &builder, Tensor a, Tensor b) {
  if (a.dtype != b.dtype)
    return builder.fail("needs one dtype, but got {0} and {1}", a.dtype,
                        b.dtype);
  broadcast(builder, {&a, &b});
  if (a && a.isScalar())
    return reshape(builder, join(builder, expandDims(builder, a, 0), b), {2},
                   false);
  Shape shape(a.getShape());
  shape.push_back(2);
  return builder.emit<tt::JoinOp>(a.dtype, shape, a, b);
}

Tensors split(TensorBuilder &builder, Tensor input) {
  if (input.isScalar() || input.getShape().back() != 2) {
    builder.fail("needs a last dimension of 2, but got {0}", input);
    return {};
  }
  Shape shape(input.getShape().drop_back());
  if (shape.empty())
    input = expandDims(builder, input, 0);
  auto op = builder.create<tt::SplitOp>(input);
  if (!op)
    return {};
  return {reshape(builder, {op.getOutLHS(), input.dtype}, shape, false),
          reshape(builder, {op.getOutRHS(), input.dtype}, shape, false)};
}

Tensor gather(TensorBuilder &builder, Tensor source, Tensor index,
              int64_t axis) {
  axis = normalizeAxis(builder, axis, source.getRank());
  bool fits = index.dtype.isInt() && index.getRank() == source.getRank();
  for (int64_t i = 0; fits && i < source.getRank(); ++i)
    fits = i == axis || index.getShape()[i] == source.getShape()[i];
  if (!fits)
    return builder.fail("needs integer indices shaped like {0} except along "
                        "axis {1}, but got {2}",
                        source, axis, index);
  if (index.dtype.getBitWidth() < 32)
    index = cast(builder, index, ScalarType::I32);
  return builder.emit<tt::GatherOp>(source.dtype, index.getShape(), source,
                                    index, static_cast<uint32_t>(axis));
}

} // namespace

void addShapeNatives(NativeTable &natives) {
  natives["named_type(name)"] = adapt<namedType>;
  natives["pointer_type(element_ty)"] = adapt<pointerType>;
  natives["block_type(element_ty, shape)"] = adapt<blockType>;
  natives["arange(start, end)"] = adapt<arange>;
  natives["full(shape, value, dtype)"] = adapt<full>;
  natives["broadcast_to(input, shape)"] = adapt<broadcastToShape>;
  natives["broadcast(*inputs)"] = adapt<broadcastAll>;
  natives["expand_dims(input, axis)"] = adapt<expandAxes>;
  natives["reshape(input, shape, can_reorder=False)"] = adapt<reshape>;
  natives["permute(input, dims)"] = adapt<permute>;
  natives["join(a, b)"] = adapt<join>;
  natives["split(a)"] = adapt<split>;
  natives["gather(src, index, axis)"] = adapt<gather>;
}

} // namespace tilewright::frontend
