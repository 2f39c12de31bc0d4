#include "conversion/CPU/LoopsToVector/VectorBody.h"

#include "dialects/cpu/Analysis/LaneChoice.h"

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

VectorBody::VectorBody(scf::ParallelOp loop, MachineAttr machine)
    : position(loop.getInductionVars()[0]), hasRows(loop.getNumLoops() > 1),
      analysis(loop) {
  findOperations(*loop.getBody());
  segments = findSegments(operations, analysis, machine);
  if (!loop->hasAttr(kColdAttribute))
    divisions = findSharedDivisions(operations, analysis, machine);
  reorder(operations);
  findReductions();
  findCarriedLoads();
}

void VectorBody::reorder(SmallVector<Operation *> order) {
  operations = std::move(order);
  for (const Bundle &bundle : llvm::concat<Bundle>(segments, divisions))
    gatherBundle(operations, bundle);
}

void VectorBody::findOperations(Block &block) {
  DenseSet<Value> needed;
  auto isVarying = [&](Value value) { return varies(value); };
  auto isNeeded = [&](Value value) { return needed.contains(value); };
  for (Operation &op : llvm::reverse(block.without_terminator())) {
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
      needed.insert(operand);
      laneBits = std::max(laneBits, getElementBits(operand.getType()));
    }
  }
  std::ranges::reverse(operations);
  std::ranges::reverse(uniformEffects);
}

void VectorBody::findReductions() {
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

void VectorBody::findCarriedLoads() {
  for (Operation *op : operations)
    if (auto load = dyn_cast<LoadOp>(op);
        load && hasRows && op->hasAttr(kCarriedAttribute))
      carriedLoads.push_back(load);
}

const Bundle *VectorBody::getBundle(Operation *op) const {
  for (const Bundle &bundle : llvm::concat<const Bundle>(segments, divisions))
    if (llvm::is_contained(bundle, op))
      return &bundle;
  return nullptr;
}

bool VectorBody::readsLaneNumbers(Operation *op) const {
  if (auto inside = dyn_cast<InsideOp>(op))
    return !varies(inside.getSize()) &&
           analysis.getConstantStride(inside.getIndex(), 0) == 1;
  return op->getNumResults() == 1 && analysis.isLinear(op->getResult(0), 0);
}

Value VectorBody::getSoughtCondition() const {
  auto isEffect = llvm::IsaPred<StoreOp, AccumulateOp>;
  if (reductions.size() != 1 || hasColumnTotals ||
      llvm::count_if(operations, isEffect) != 1)
    return {};
  AccumulateOp least = reductions.front();
  auto select = least.getValue().getDefiningOp<arith::SelectOp>();
  APInt none;
  if (!select || least.getKind() != arith::AtomicRMWKind::minu ||
      !matchPattern(select.getFalseValue(), m_ConstantInt(&none)) ||
      !none.isAllOnes() || none.getBitWidth() < 32)
    return {};
  auto index = select.getTrueValue().getDefiningOp<arith::IndexCastOp>();
  return index && index.getIn() == position ? select.getCondition() : Value();
}

bool VectorBody::isShared(Operation *op) const {
  return op->getNumResults() > 0 && !analysis.dependsOn(op->getResult(0), 1);
}

bool VectorBody::hasSharedLoads() const {
  auto shared = llvm::make_filter_range(
      operations, [&](Operation *op) { return isShared(op); });
  // LLVM makes a widening instruction only of an extension in the same loop.
  auto feedsProduct = [](Operation *op) {
    return isExtension(op) &&
           llvm::any_of(op->getUsers(), llvm::IsaPred<arith::MulIOp>);
  };
  return hasRows && llvm::any_of(shared, llvm::IsaPred<LoadOp>) &&
         llvm::none_of(shared, feedsProduct);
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

} // namespace tilewright::cpu
