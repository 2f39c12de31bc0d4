// Block pointers and descriptors. The library has checked the arguments.
//
// Either one travels from the native that makes it to the native that uses it
// as a `Tensor` with the dtype of its base. No kernel ever sees that value.

#include "core/frontend/native/Native.h"
#include "dialects/tt/IR/Dialect.h"

namespace tilewright::frontend {
namespace {

Tensor makeBlockPointer(TensorBuilder &builder, Tensor base,
                        const Tensors &sizes, const Tensors &strides,
                        const Shape &blockShape, const Tensors &offsets) {
  mlir::Type block = builder.getType(base.dtype.getPointee(), blockShape);
  if (builder.hasFailed())
    return nullptr;
  // The kernel's own order is only a hint, which control flow may change.
  auto rowMajor = llvm::reverse(llvm::seq(blockShape.size()));
  auto op = builder.create<tt::MakeTensorPtrOp>(
      tt::PointerType::get(block), base, getValues(sizes), getValues(strides),
      getValues(offsets), llvm::to_vector_of<int32_t>(rowMajor));
  return op ? Tensor(op, base.dtype) : Tensor();
}

Tensor makeDescriptor(TensorBuilder &builder, Tensor base, const Tensors &sizes,
                      const Tensors &strides, const Shape &blockShape,
                      bool padsWithNaN) {
  DType element = base.dtype.getPointee();
  mlir::Type type = builder.getType(element, blockShape);
  if (builder.hasFailed())
    return nullptr;
  // An atomic minimum or maximum takes its signedness from the descriptor.
  auto block = mlir::cast<mlir::RankedTensorType>(type);
  if (element.isInt() && !element.isSigned())
    block = block.clone(builder.getIr().getIntegerType(element.getBitWidth(),
                                                       /*isSigned=*/false));
  auto op = builder.create<tt::MakeTensorDescOp>(
      tt::TensorDescType::get(type.getContext(), block), base, getValues(sizes),
      getValues(strides),
      padsWithNaN ? tt::PaddingOption::PAD_NAN : tt::PaddingOption::PAD_ZERO);
  return op ? Tensor(op, base.dtype) : Tensor();
}

ShapeRef getBlockShape(Tensor descriptor) {
  auto type = mlir::cast<tt::TensorDescType>(descriptor.value.getType());
  return type.getBlockType().getShape();
}

Tensor loadDescriptor(TensorBuilder &builder, Tensor descriptor,
                      const Tensors &offsets) {
  return builder.emit<tt::DescriptorLoadOp>(descriptor.dtype.getPointee(),
                                            getBlockShape(descriptor),
                                            descriptor, getValues(offsets));
}

void storeDescriptor(TensorBuilder &builder, Tensor descriptor,
                     const Tensors &offsets, Tensor value) {
  builder.create<tt::DescriptorStoreOp>(descriptor, value, getValues(offsets));
}

void reduceDescriptor(TensorBuilder &builder, StringRef kind, Tensor descriptor,
                      const Tensors &offsets, Tensor value) {
  builder.create<tt::DescriptorReduceOp>(
      requireChoice(builder, tt::symbolizeDescriptorReduceKind(kind), kind,
                    "an atomic operation"),
      descriptor, value, getValues(offsets));
}

Tensor gatherDescriptor(TensorBuilder &builder, Tensor descriptor, Tensor rows,
                        Tensor column) {
  return builder.emit<tt::DescriptorGatherOp>(
      descriptor.dtype.getPointee(),
      {rows.getShape().front(), getBlockShape(descriptor).back()}, descriptor,
      rows, column);
}

void scatterDescriptor(TensorBuilder &builder, Tensor descriptor, Tensor rows,
                       Tensor column, Tensor value) {
  builder.create<tt::DescriptorScatterOp>(descriptor, rows, column, value);
}

} // namespace

void addBlockNatives(NativeTable &natives) {
  natives["make_block_pointer(base, shape, strides, block_shape, offsets)"] =
      adapt<makeBlockPointer>;
  natives["make_descriptor(base, shape, strides, block_shape, pads_with_nan)"] =
      adapt<makeDescriptor>;
  natives["load_descriptor(desc, offsets)"] = adapt<loadDescriptor>;
  natives["store_descriptor(desc, offsets, value)"] = adapt<storeDescriptor>;
  natives["reduce_descriptor(kind, desc, offsets, value)"] =
      adapt<reduceDescriptor>;
  natives["gather_descriptor(desc, x_offsets, y_offset)"] =
      adapt<gatherDescriptor>;
  natives["scatter_descriptor(desc, x_offsets, y_offset, value)"] =
      adapt<scatterDescriptor>;
}

} // namespace tilewright::frontend
