#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/MathOperations.h"
#include "dialects/tt/IR/ScalarTypes.h"
#include "dialects/tt/IR/Walk.h"
#include "dialects/tt/Transforms/Passes.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_CHECKKERNEL
#include "dialects/tt/Transforms/Passes.h.inc"

static bool isScalarType(Type type) {
  if (auto pointer = dyn_cast<PointerType>(type))
    return isScalarType(pointer.getPointeeType());
  return findScalarType(type).has_value();
}

static LogicalResult checkShape(RankedTensorType type, Location loc) {
  uint64_t count = 1;
  for (int64_t size : type.getShape()) {
    if (size <= 0 || !llvm::isPowerOf2_64(size))
      return emitError(loc,
                       "every dimension must be a power of two, unlike in ")
             << type;
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  }
  if (count > kMaxTensorElements)
    return emitError(loc) << type << " has more than the limit of "
                          << kMaxTensorElements << " elements";
  return success();
}

static LogicalResult checkType(Type type, Location loc) {
  if (auto descriptor = dyn_cast<TensorDescType>(type))
    return checkShape(descriptor.getBlockType(), loc);
  if (isBlockPointer(type))
    type = getPointeeType(type);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!isScalarType(tensor ? tensor.getElementType() : type) ||
      (tensor && tensor.getRank() == 0))
    return emitError(loc) << type << " is not a type of Triton IR";
  return tensor ? checkShape(tensor, loc) : success();
}

static LogicalResult checkSignature(FuncOp kernel) {
  if (kernel.getNumResults() != 0)
    return kernel.emitError("a kernel cannot return a value");
  for (BlockArgument argument : kernel.getArguments())
    if (!isScalarType(argument.getType()))
      return emitError(argument.getLoc(),
                       "a kernel takes numbers and pointers, but not ")
             << argument.getType();
  return success();
}

static bool isSixBit(ScaleDotElemType format) {
  return format == ScaleDotElemType::E2M3 || format == ScaleDotElemType::E3M2;
}

static bool isTritonOperation(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return isa<IntegerAttr, FloatAttr, DenseElementsAttr>(constant.getValue());
  if (isa<TTDialect, arith::ArithDialect, math::MathDialect>(op->getDialect()))
    return true;
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::YieldOp,
             scf::ConditionOp, cf::BranchOp, cf::CondBranchOp, ub::PoisonOp,
             InputOpInterface>(op) ||
         llvm::is_contained({"gpu.barrier", "llvm.intr.assume"},
                            op->getName().getStringRef());
}

static LogicalResult checkOperation(Operation *op) {
  if (!op->isRegistered() || !isTritonOperation(op))
    return op->emitError() << op->getName() << " is not part of Triton IR";
  for (Value value : getDefinedValues(op))
    if (failed(checkType(value.getType(), op->getLoc())))
      return failure();

  if (auto function = dyn_cast<FuncOp>(op); function && function.isPublic())
    return checkSignature(function);
  if (auto call = dyn_cast<ExternElementwiseOp>(op))
    return resolveMathCall(call);
  auto power = dyn_cast<math::FPowIOp>(op);
  if (power && getElementBitWidth(power.getRhs().getType()) != 32)
    return power.emitError("the exponent of math.fpowi must be an i32");
  auto dot = dyn_cast<DotScaledOp>(op);
  if (dot && (isSixBit(dot.getAElemType()) || isSixBit(dot.getBElemType())))
    return dot.emitError("6-bit microscaling formats are not supported");
  return success();
}

namespace {

struct CheckKernelPass : impl::CheckKernelBase<CheckKernelPass> {
  void runOnOperation() override {
    WalkResult result = getOperation().getBody()->walk<WalkOrder::PreOrder>(
        [](Operation *op) { return WalkResult(checkOperation(op)); });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};

} // namespace
} // namespace tilewright::tt
