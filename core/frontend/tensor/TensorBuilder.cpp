#include "core/frontend/tensor/TensorBuilder.h"

#include "core/frontend/Limits.h"
#include "dialects/tt/IR/Types.h"

#include "llvm/Support/MathExtras.h"

namespace tilewright::frontend {

std::string formatShape(ShapeRef shape) {
  return llvm::formatv("[{0}]", llvm::make_range(shape.begin(), shape.end()));
}

ShapeRef Tensor::getShape() const {
  return value ? tt::getShape(value.getType()) : ShapeRef();
}

llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const Tensor &tensor) {
  os << tensor.dtype;
  return tensor.isScalar() ? os : os << formatShape(tensor.getShape());
}

llvm::SmallVector<mlir::Value> getValues(llvm::ArrayRef<Tensor> tensors) {
  return llvm::to_vector_of<mlir::Value>(tensors);
}

TensorBuilder::~TensorBuilder() {
  // Abandoned regions may use each other's values, in either order.
  for (const std::unique_ptr<mlir::Region> &region : detachedRegions)
    for (mlir::Block &block : *region)
      block.dropAllDefinedValueUses();
}

mlir::Type TensorBuilder::getType(DType dtype, ShapeRef shape) {
  mlir::Type element = dtype.getIrType(ir.getContext());
  if (!element)
    return fail("makes a value of type {0}, which is not supported", dtype);
  if (shape.empty())
    return element;
  if (shape.size() > limits::kTensorRank)
    return fail("makes a tensor of {0} dimensions, but the limit is {1}",
                shape.size(), limits::kTensorRank);
  uint64_t elements = 1;
  for (int64_t size : shape) {
    if (size <= 0 || !llvm::isPowerOf2_64(size))
      return fail(
          "needs every dimension to be a power of two, but the shape is {0}",
          formatShape(shape));
    elements = llvm::SaturatingMultiply<uint64_t>(elements, size);
  }
  if (elements > tt::kMaxTensorElements)
    return fail("makes a tensor of shape {0}, but the limit is {1} elements",
                formatShape(shape), tt::kMaxTensorElements);
  return mlir::RankedTensorType::get(shape, element);
}

mlir::Region &TensorBuilder::createDetachedRegion() {
  detachedRegions.push_back(std::make_unique<mlir::Region>());
  detachedRegions.back()->emplaceBlock();
  return *detachedRegions.back();
}

Tensor TensorBuilder::addArgument(mlir::Region &region, DType dtype,
                                  ShapeRef shape) {
  mlir::Type type = getType(dtype, shape);
  std::optional<mlir::Location> location = context.locateOperation();
  if (!location)
    return {};
  return {region.front().addArgument(type, *location), dtype};
}

} // namespace tilewright::frontend
