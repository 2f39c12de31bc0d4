// The grid, hints to the compiler, and debugging aids.

#include "core/frontend/native/Native.h"
#include "core/frontend/tensor/Cast.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Diagnostics.h"

namespace tilewright::frontend {
namespace {

template <typename Op>
Tensor queryGrid(TensorBuilder &builder, int64_t axis) {
  if (axis < 0 || axis > 2)
    return builder.fail("needs the axis 0, 1 or 2, but got {0}", axis);
  return builder.emit<Op>(ScalarType::I32, {},
                          static_cast<tt::ProgramIDDim>(axis));
}

void attachHint(TensorBuilder &builder, Tensor input, StringRef name,
                const Shape &values) {
  if (std::ssize(values) != std::max<int64_t>(1, input.getRank()) ||
      llvm::any_of(values, [](int64_t value) {
        return value < 1 || !llvm::isInt<32>(value);
      })) {
    builder.fail(
        "needs one positive int32 for each dimension of {0}, but got {1}",
        input, formatShape(values));
    return;
  }
  // A hint is an attribute, so it needs an operation with no other result.
  mlir::Operation *op = input.value.getDefiningOp();
  if (!op || op->getNumResults() != 1 ||
      op->hasTrait<mlir::OpTrait::ConstantLike>())
    return;
  op->setAttr(name, builder.getIr().getI32TensorAttr(
                        llvm::to_vector_of<int32_t>(values)));
}

void assume(TensorBuilder &builder, Tensor condition) {
  // No pass could use a promise about each element of a tensor.
  if (!condition.isScalar())
    return;
  builder.getIr().getContext()->loadDialect<mlir::LLVM::LLVMDialect>();
  builder.create<mlir::LLVM::AssumeOp>(
      cast(builder, condition, ScalarType::I1));
}

void debugBarrier(TensorBuilder &builder) {
  builder.getIr().getContext()->loadDialect<mlir::gpu::GPUDialect>();
  builder.create<mlir::gpu::BarrierOp>();
}

void devicePrint(TensorBuilder &builder, StringRef prefix,
                 const Tensors &values, bool isHex) {
  auto signs = llvm::map_to_vector(values, [](const Tensor &value) {
    return static_cast<int32_t>(value.dtype.isSigned());
  });
  builder.create<tt::PrintOp>(prefix, isHex, getValues(values), signs);
}

void deviceAssert(Interpreter &interpreter, Tensor condition,
                  StringRef message) {
  TensorBuilder &builder = interpreter.getBuilder();
  if (interpreter.checksAssertions())
    builder.create<tt::AssertOp>(cast(builder, condition, ScalarType::I1),
                                 message);
}

/// A diagnostic, since a library must not write to its host's output.
void staticPrint(Interpreter &interpreter, StringRef text) {
  mlir::emitRemark(interpreter.getLocation(interpreter.getSite()), text);
}

bool isCalledFromKernel(Interpreter &interpreter) {
  const Frame *frame = &interpreter.getFrame();
  while (frame && frame->isLibrary())
    frame = frame->caller;
  return frame && frame->isJit();
}

} // namespace

void addProgramNatives(NativeTable &natives) {
  natives["program_id(axis)"] = adapt<queryGrid<tt::GetProgramIdOp>>;
  natives["num_programs(axis)"] = adapt<queryGrid<tt::GetNumProgramsOp>>;
  natives["hint(input, name, values)"] = adapt<attachHint>;
  natives["assume(cond)"] = adapt<assume>;
  natives["debug_barrier()"] = adapt<debugBarrier>;
  natives["device_print(prefix, args, hex)"] = adapt<devicePrint>;
  natives["device_assert(cond, msg)"] = adapt<deviceAssert>;
  natives["static_print(text)"] = adapt<staticPrint>;
  natives["is_called_from_kernel()"] = adapt<isCalledFromKernel>;
}

} // namespace tilewright::frontend
