#include "dialects/ttg/Transforms/Rewriting.h"

#include "dialects/tt/IR/Walk.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tilewright::ttg {

Value convertLayout(OpBuilder &builder, Value tensor, Attribute encoding) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (type.getEncoding() == encoding)
    return tensor;
  return ConvertLayoutOp::create(builder, tensor.getLoc(),
                                 type.cloneWithEncoding(encoding), tensor);
}

Value castElements(OpBuilder &builder, Value tensor, Type elementType) {
  Type from = getElementTypeOrSelf(tensor);
  if (from == elementType)
    return tensor;
  Location loc = tensor.getLoc();
  Type type = tt::withElementType(tensor.getType(), elementType);
  bool widens =
      from.getIntOrFloatBitWidth() < elementType.getIntOrFloatBitWidth();
  if (from.isInteger())
    return widens ? Value(arith::ExtSIOp::create(builder, loc, type, tensor))
                  : arith::TruncIOp::create(builder, loc, type, tensor);
  if (from.getIntOrFloatBitWidth() == 8)
    return tt::FpToFpOp::create(builder, loc, type, tensor, nullptr);
  return widens ? Value(arith::ExtFOp::create(builder, loc, type, tensor))
                : arith::TruncFOp::create(builder, loc, type, tensor);
}

/// Gives a dot's result the type of its accumulator. Its users get the old type
/// back, which differs in either its elements or its layout.
static void retypeResult(Operation *dot) {
  Value result = dot->getResult(0);
  auto oldType = cast<RankedTensorType>(result.getType());
  result.setType(dot->getOperand(2).getType());
  OpBuilder builder(dot->getNextNode());
  Value restored = castElements(builder, result, oldType.getElementType());
  restored = convertLayout(builder, restored, oldType.getEncoding());
  if (restored != result)
    result.replaceAllUsesExcept(restored, restored.getDefiningOp());
}

void retypeDot(tt::DotOp dot, Type aType, Type bType, Type accumulatorType) {
  OpBuilder builder(dot);
  for (auto [operand, type] : llvm::zip_equal(
           dot->getOpOperands(), std::array{aType, bType, accumulatorType}))
    operand.set(castElements(builder, operand.get(), type));
  retypeResult(dot);
}

void placeDot(Operation *dot, Attribute layout, unsigned kWidth) {
  OpBuilder builder(dot);
  for (unsigned opIdx : {0, 1})
    dot->setOperand(opIdx,
                    convertLayout(builder, dot->getOperand(opIdx),
                                  DotOperandAttr::get(dot->getContext(), opIdx,
                                                      layout, kWidth)));
  dot->setOperand(2, convertLayout(builder, dot->getOperand(2), layout));
  retypeResult(dot);
}

void setTensorType(Value value, RankedTensorType type) {
  value.setType(type);
  if (auto constant = value.getDefiningOp<arith::ConstantOp>()) {
    auto elements = cast<DenseElementsAttr>(constant.getValue());
    constant.setValueAttr(elements.isSplat() ? elements.resizeSplat(type)
                                             : elements.reshape(type));
  }
}

bool mayWriteGlobalMemory(Operation *op) {
  return tt::anyOp(op, [](Operation *inner) {
    if (auto load = dyn_cast<tt::LoadOp>(inner))
      return load.getIsVolatile();
    return !inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !isa<TritonGPUDialect>(inner->getDialect()) &&
           !isa<LLVM::AssumeOp>(inner) && !isMemoryEffectFree(inner);
  });
}

Operation *getFirstOperandRead(Operation *op) {
  while (isa_and_present<LocalLoadOp, MemDescSubsliceOp>(op->getPrevNode()))
    op = op->getPrevNode();
  return op;
}

void completeLoop(scf::ForOp loop) {
  OperationState state(loop.getLoc(), loop->getName(), loop->getOperands(),
                       loop.getInitArgs().getTypes(), loop->getAttrs());
  state.addRegion()->takeBody(loop.getRegion());
  Operation *complete = OpBuilder(loop).create(state);
  loop->replaceAllUsesWith(
      complete->getResults().take_front(loop.getNumResults()));
  loop.erase();
}

Value createIndex(ImplicitLocOpBuilder &builder, int64_t value) {
  return arith::ConstantIntOp::create(builder, value, 32);
}

bool isFinishedGpuIR(Operation *module) {
  return tt::containsOp<LocalAllocOp, SpillAllocOp>(module);
}

} // namespace tilewright::ttg
