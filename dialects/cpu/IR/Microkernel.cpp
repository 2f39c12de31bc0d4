#include "dialects/cpu/IR/Microkernel.h"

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

/// Where masks are slow, whole vectors get `accesses` of their own.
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
  return advance(top, row, op.getShape()[1] * bytes);
}

Values ProductBuilder::loadSums(const ResultBlock &block) {
  if (!op.getInit().getType().isIndex())
    return Values(block.rows.size(), splat(op.getInit(), plan.rowType));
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

Value ProductBuilder::loadRow(const Panel &panel, Value address, Type element) {
  VectorType type = plan.rowType.clone(getLoadedType(panel.element, element));
  return extend(loadVector(type, address, panel.length), type.clone(element));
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
  int64_t groupBytes = plan.rowType.getNumElements() * depthGroup * bytes;
  auto storeRow = [&](Value k, Value row) {
    Value group = createOrFold<arith::DivUIOp>(k, index(depthGroup));
    Value member = createOrFold<arith::RemUIOp>(k, index(depthGroup));
    Value address = advance(advance(panel, group, groupBytes), member, bytes);
    Value stride = depthGroup > 1 ? index(depthGroup * bytes) : Value();
    storeVector(row, address, /*length=*/Value(), stride);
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
