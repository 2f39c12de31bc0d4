#include "conversion/CPU/LoopsToVector/VectorBody.h"

#include "dialects/cpu/Analysis/LaneChoice.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::cpu {

static bool accumulatesIdentity(Operation *op) {
  auto accumulate = dyn_cast<AccumulateOp>(op);
  if (accumulate && op->hasAttr(kIgnoresZerosAttribute) &&
      matchPattern(accumulate.getValue(), m_AnyZeroFloat()))
    return true;
  TypedAttr value;
  return accumulate &&
         matchPattern(accumulate.getValue(), m_Constant(&value)) &&
         value == getIdentity(accumulate.getKind(), value.getType());
}

VectorBody::VectorBody(scf::ParallelOp loop)
    : position(loop.getInductionVars()[0]), end(loop.getUpperBound()[0]),
      analysis(loop) {
  auto isVarying = [&](Value value) { return varies(value); };
  auto isNeeded = [&](Value value) { return lastUsers.contains(value); };
  for (Operation &op : llvm::reverse(loop.getBody()->without_terminator())) {
    if (accumulatesIdentity(&op))
      continue;
    bool isEffect = isa<StoreOp, AccumulateOp>(op);
    if (isEffect && llvm::none_of(op.getOperands(), isVarying)) {
      uniformEffects.push_back(&op);
      continue;
    }
    if (!isEffect && llvm::none_of(op.getResults(), isNeeded))
      continue;

    operations.push_back(&op);
    if (std::optional<Access> access = getAccess(&op))
      laneBits = std::max(laneBits, getElementBits(access->type));
    if (isa<InsideOp>(op))
      laneBits = std::max(laneBits, 32U);
    for (Value operand : getVectorOperands(&op)) {
      lastUsers.try_emplace(operand, &op);
      laneBits = std::max(laneBits, getElementBits(operand.getType()));
    }
  }
  std::ranges::reverse(operations);
  std::ranges::reverse(uniformEffects);
  findReductions(/*hasRows=*/loop.getNumLoops() > 1);
}

void VectorBody::findReductions(bool hasRows) {
  SmallVector<AccumulateOp> overColumns;
  for (Operation *op : operations) {
    auto accumulate = dyn_cast<AccumulateOp>(op);
    if (!accumulate)
      continue;
    Value address = accumulate.getAddress();
    if (!varies(address))
      reductions.push_back(accumulate);
    else if (hasRows && !analysis.dependsOn(address, 1) &&
             analysis.getConstantStride(address, 0) ==
                 getElementBytes(accumulate.getValue().getType()))
      overColumns.push_back(accumulate);
  }
  hasColumnTotals = reductions.empty() && !overColumns.empty();
  if (hasColumnTotals)
    reductions = overColumns;
}

bool VectorBody::readsLaneNumbers(Operation *op) const {
  return isa<InsideOp, arith::IndexCastOp>(op) && op->getOperand(0) == position;
}

SmallVector<Value> VectorBody::getVectorOperands(Operation *op) const {
  if (readsLaneNumbers(op))
    return {};
  SmallVector<Value> operands = llvm::filter_to_vector(
      op->getOperands(), [&](Value operand) { return varies(operand); });
  std::optional<Access> access = getAccess(op);
  if (access && varies(access->address) &&
      analysis.isLinear(access->address, 0))
    operands.erase(llvm::find(operands, access->address));
  return operands;
}

/// An instruction takes one scalar operand at most, and a multiply-add only as
/// a factor. Any other uniform operand occupies vector registers.
Value VectorBody::getPinnedSplat(Operation *op) const {
  auto areAllVarying = [&](ValueRange values) {
    return llvm::all_of(values, [&](Value value) { return varies(value); });
  };
  if (auto fma = dyn_cast<math::FmaOp>(op))
    return varies(fma.getC()) ? Value() : fma.getC();
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return varies(select.getTrueValue()) || varies(select.getFalseValue())
               ? Value()
               : select.getFalseValue();
  if (!isa<arith::AddFOp, arith::SubFOp>(op) ||
      areAllVarying(op->getOperands()))
    return {};
  unsigned varying = varies(op->getOperand(0)) ? 0 : 1;
  auto product = op->getOperand(varying).getDefiningOp<arith::MulFOp>();
  return product && product.getFastmath() != arith::FastMathFlags::none
             ? op->getOperand(1 - varying)
             : Value();
}

unsigned VectorBody::countRegisters(MachineAttr machine, unsigned group) const {
  auto sizeOf = [&](Value value) {
    return std::max(1U, group * getElementBits(value.getType()) / laneBits);
  };
  unsigned reserved = 0;
  for (AccumulateOp reduction : reductions)
    reserved += sizeOf(reduction.getValue());

  SetVector<Value> splats;
  DenseSet<Value> live;
  unsigned current = 0;
  unsigned peak = group;
  bool hasMasks = false;
  for (Operation *op : operations) {
    if (Value splat = getPinnedSplat(op); splat && splats.insert(splat))
      reserved += machine.getScalable() ? sizeOf(splat) : 1;
    for (Value operand : op->getOperands())
      if (lastUsers.lookup(operand) == op && live.erase(operand))
        current -= sizeOf(operand);
    for (Value result : op->getResults()) {
      if (result.getType().isInteger(1))
        hasMasks = true;
      else if (live.insert(result).second)
        current += sizeOf(result);
    }
    peak = std::max(peak, current);
  }
  // A long body can afford to rebuild a few splats in every strip.
  constexpr size_t kOpsPerRebuiltSplat = 20;
  if (machine.getScalable())
    for (Value splat : splats.getArrayRef().take_front(operations.size() /
                                                       kOpsPerRebuiltSplat))
      reserved -= sizeOf(splat);
  // One mask register spoils a whole group for data.
  return reserved + peak + (hasMasks ? group : 0);
}

unsigned VectorBody::chooseGroup(MachineAttr machine) const {
  unsigned group = machine.getMaxGroup();
  if (std::optional<int64_t> longest = getUpperBound(end))
    group = machine.getFilledGroup(*longest, laneBits, group);
  while (group > 1 && countRegisters(machine, group) > machine.getRegisters())
    group /= 2;
  return group;
}

} // namespace tilewright::cpu
