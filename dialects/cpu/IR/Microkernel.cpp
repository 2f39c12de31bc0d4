#include "dialects/cpu/IR/Microkernel.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include "dialects/cpu/IR/Microkernel.cpp.inc"

using namespace mlir;

namespace tilewright::cpu {

std::optional<std::pair<MicrokernelAttr, BlockPlan>>
selectMicrokernel(MachineAttr machine, const Product &product) {
  if (ArrayAttr candidates = machine.getMicrokernels())
    for (auto microkernel : candidates.getAsRange<MicrokernelAttr>())
      if (std::optional<BlockPlan> plan = microkernel.plan(product, machine))
        return std::pair(microkernel, *plan);
  return std::nullopt;
}

Values ProductBuilder::withLength(Value length,
                                  function_ref<Values(Value)> accesses) {
  if (!length || !machine.getSlowMasks())
    return accesses(length);
  return branch(
      equal(length, countLanes(plan.rowType)),
      [&] { return accesses(Value()); }, [&] { return accesses(length); });
}

Value ProductBuilder::locate(Value matrix, const ResultBlock &block,
                             Value row) {
  int64_t bytes = getElementBytes(op.getResultType());
  Value top = advance(matrix, block.firstColumn, bytes);
  Value stride = matrix == op.getOut() ? op.getOutStride() : op.getInitStride();
  return add(top, mul(row, stride));
}

Values ProductBuilder::loadSums(const ResultBlock &block) {
  return withLength(block.length, [&](Value length) {
    Values sums;
    for (Value row : block.rows)
      sums.push_back(
          loadVector(plan.rowType, locate(op.getInit(), block, row), length));
    return sums;
  });
}

void ProductBuilder::storeSums(const ResultBlock &block, ValueRange sums) {
  withLength(block.length, [&](Value length) {
    for (auto [row, sum] : llvm::zip_equal(block.rows, sums))
      storeVector(sum, locate(op.getOut(), block, row), length);
    return Values();
  });
}

/// The type in which to load an `operand` that is wanted as an `element`.
static Type getLoadedType(Type operand, Type element) {
  return getElementBits(operand) == getElementBits(element) ? element : operand;
}

Value ProductBuilder::widen(Value vector, Type element) {
  VectorType type = cast<VectorType>(vector.getType()).clone(element);
  if (getElementBits(vector.getType()) == getElementBits(element))
    return createOrFold<arith::BitcastOp>(type, vector);
  if (isa<FloatType>(element) &&
      getElementTypeOrSelf(vector).isSignlessInteger())
    return arith::SIToFPOp::create(*this, type, vector);
  return extend(vector, type);
}

Value ProductBuilder::loadRow(const Panel &panel, Value address, Type element) {
  VectorType type = plan.rowType.clone(getLoadedType(panel.element, element));
  return widen(VectorLoadOp::create(*this, type, address, panel.columnStride,
                                    /*mask=*/Value(), panel.length),
               element);
}

/// Calls one of LLVM's intrinsics that take a mask and a length.
static Value callWithLength(Builder &builder, StringRef name, VectorType type,
                            Values operands, Value length) {
  operands.push_back(builder.splat(builder.boolean(true), type));
  operands.push_back(builder.castInteger(
      length ? length : builder.countLanes(type), builder.getI32Type()));
  return LLVM::CallIntrinsicOp::create(
             builder, type, builder.getStringAttr("llvm.vp." + name), operands)
      .getResult(0);
}

Value ProductBuilder::multiplyAdd(Value lhs, Value rhs, Value sum,
                                  Value length) {
  auto type = cast<VectorType>(sum.getType());
  Type element = type.getElementType();
  if (isa<IntegerType>(element))
    return add(sum, mul(widen(lhs, element), widen(rhs, element)));
  if (!machine.getScalable() || lhs.getType() == type)
    return vector::FMAOp::create(*this, widen(lhs, element),
                                 widen(rhs, element), sum);
  // Only in this form does LLVM merge a shared extension into its users.
  Values factors{lhs, rhs};
  for (Value &factor : factors)
    factor = callWithLength(*this, "fpext", type, {factor}, length);
  return callWithLength(*this, "fma", type, {factors[0], factors[1], sum},
                        length);
}

Value ProductBuilder::getPackedStride() {
  Value width = countLanes(plan.rowType);
  // The buffer's size must not depend on the length of the registers.
  if (plan.rowType.isScalable())
    width = min(width, index(op.getShape()[1]));
  return mul(width, plan.rhs->depthGroup * getElementBytes(plan.rhs->element));
}

void ProductBuilder::packLhs(ValueRange rows, Value panel) {
  auto [element, depthGroup] = *plan.lhs;
  auto packedType = VectorType::get(depthGroup, element);
  VectorType loadedType =
      packedType.clone(getLoadedType(op.getOperandType(), element));
  int64_t bytes = getElementBytes(element);
  Value depth = op.getDepth();
  Value step = index(depthGroup);
  loop(index(0), roundUp(depth, plan.depthStep), step, [&](Value k) {
    Value length = max(min(sub(depth, k), step), index(0));
    Value group = advance(panel, k, plan.rows * bytes);
    for (Value row : rows) {
      Value address = advance(row, k, getElementBytes(loadedType));
      Value padded =
          MergeOp::create(*this, loadVector(loadedType, address, length),
                          zero(loadedType), length);
      storeVector(extend(padded, packedType), group);
      group = add(group, index(depthGroup * bytes));
    }
  });
}

void ProductBuilder::packRhs(const Panel &source, Value panel) {
  auto [element, depthGroup] = *plan.rhs;
  int64_t bytes = getElementBytes(element);
  Value groupBytes = getPackedStride();
  Value width = plan.rowType.isScalable() ? source.length : Value();
  auto storeRow = [&](Value k, Value row) {
    Value group = createOrFold<arith::DivUIOp>(k, index(depthGroup));
    Value member = createOrFold<arith::RemUIOp>(k, index(depthGroup));
    Value address = advance(add(panel, mul(group, groupBytes)), member, bytes);
    Value stride = depthGroup > 1 ? index(depthGroup * bytes) : Value();
    storeVector(row, address, width, stride);
  };

  Value depth = op.getDepth();
  withLength(source.length, [&](Value length) {
    Panel valid = source;
    valid.length = length;
    loop(index(0), depth, index(1), [&](Value k) {
      Value address = add(source.address, mul(k, source.stride));
      storeRow(k, loadRow(valid, address, element));
    });
    return Values();
  });
  if (plan.depthStep > 1)
    loop(depth, roundUp(depth, plan.depthStep), index(1),
         [&](Value k) { storeRow(k, zero(plan.rowType.clone(element))); });
}

} // namespace tilewright::cpu
