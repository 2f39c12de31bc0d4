#include "conversion/CPU/LoopsToVector/Registers.h"

#include "dialects/cpu/Analysis/LaneChoice.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace tilewright::cpu {

/// An instruction takes one scalar operand at most, and a multiply-add only as
/// a factor. Any other uniform operand occupies vector registers.
Value RegisterPressure::getPinnedSplat(Operation *op) const {
  auto areAllVarying = [&](ValueRange values) {
    return llvm::all_of(values,
                        [&](Value value) { return body.varies(value); });
  };
  if (auto fma = dyn_cast<math::FmaOp>(op))
    return body.varies(fma.getC()) ? Value() : fma.getC();
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return body.varies(select.getTrueValue()) ||
                   body.varies(select.getFalseValue())
               ? Value()
               : select.getFalseValue();
  if (!isa<arith::AddFOp, arith::SubFOp>(op) ||
      areAllVarying(op->getOperands()))
    return {};
  unsigned varying = body.varies(op->getOperand(0)) ? 0 : 1;
  auto product = op->getOperand(varying).getDefiningOp<arith::MulFOp>();
  return product && product.getFastmath() != arith::FastMathFlags::none
             ? op->getOperand(1 - varying)
             : Value();
}

unsigned RegisterPressure::getSize(Type type, unsigned group) const {
  return std::max(1U, group * getElementBits(type) / body.getLaneBits());
}

/// The registers of the totals, of the constants, and of the masks.
unsigned RegisterPressure::countReserved(unsigned group) const {
  Order operations = body.getOperations();
  unsigned reserved = 0;
  for (AccumulateOp reduction : body.getReductions())
    reserved += getSize(reduction.getValue().getType(), group);

  // The multiples of the lane numbers.
  for (Operation *op : operations)
    if (body.readsLaneNumbers(op) && !isa<InsideOp>(op) &&
        body.getAnalysis().getConstantStride(op->getResult(0), 0) != 1)
      reserved += getSize(op->getResultTypes()[0], group);

  SetVector<Value> splats;
  for (Operation *op : operations)
    if (Value splat = getPinnedSplat(op))
      splats.insert(splat);
  // A long body can afford to rebuild a few splats in every strip.
  constexpr size_t kOpsPerRebuiltSplat = 20;
  if (!machine.getScalable())
    reserved += splats.size();
  else if (size_t rebuilt = operations.size() / kOpsPerRebuiltSplat;
           rebuilt < splats.size())
    for (Value splat : splats.getArrayRef().drop_front(rebuilt))
      reserved += getSize(splat.getType(), group);

  // One mask register spoils a whole group for data.
  bool hasMasks = llvm::any_of(operations, [](Operation *op) {
    return op->getNumResults() == 1 && op->getResultTypes()[0].isInteger(1);
  });
  return reserved + (hasMasks ? group : 0);
}

/// A masked load starts from a vector of its `other`, and each quotient of a
/// bundle needs room for its error too.
unsigned RegisterPressure::countTemporaries(Operation *op,
                                            unsigned group) const {
  if (auto load = dyn_cast<LoadOp>(op))
    return body.varies(load.getMask()) ? getSize(load.getType(), group) : 0;
  const Bundle *bundle = isa<arith::DivFOp>(op) ? body.getBundle(op) : nullptr;
  return bundle ? bundle->size() * getSize(op->getResultTypes()[0], group) : 0;
}

unsigned RegisterPressure::countRegisters(Order operations,
                                          unsigned group) const {
  SmallVector<Operation *> order;
  for (bool isAhead : {true, false})
    llvm::copy_if(operations, std::back_inserter(order), [&](Operation *op) {
      return (keepsShared && body.isShared(op)) == isAhead;
    });
  // Null for a value that every row needs.
  DenseMap<Value, Operation *> lastUsers;
  for (Operation *op : order)
    for (Value operand : body.getVectorOperands(op))
      lastUsers[operand] = keepsShared && !body.isShared(op) &&
                                   !body.getAnalysis().dependsOn(operand, 1)
                               ? nullptr
                               : op;

  DenseSet<Value> live;
  unsigned current = 0;
  unsigned peak = group;
  for (Operation *op : order) {
    for (Value operand : op->getOperands())
      if (lastUsers.lookup(operand) == op && live.erase(operand))
        current -= getSize(operand.getType(), group);
    for (Value result : op->getResults())
      if (!result.getType().isInteger(1) && live.insert(result).second)
        current += getSize(result.getType(), group);
    peak = std::max(peak, current + countTemporaries(op, group));
  }
  return countReserved(group) + peak;
}

/// Whether each access of several fields, or of every other element, fits one
/// register group.
bool RegisterPressure::fitsAccesses(unsigned group) const {
  return !machine.getScalable() ||
         llvm::all_of(body.getOperations(), [&](Operation *op) {
           std::optional<Access> access = getAccess(op);
           if (!access)
             return true;
           size_t fields = 1;
           if (const Bundle *segment = body.getBundle(op))
             fields = segment->size();
           else if (body.getAnalysis().getConstantStride(access->address, 0) ==
                    2 * getElementBytes(access->type))
             fields = 2;
           return fields * group * 8 * getElementBytes(access->type) <=
                  size_t{machine.getMaxGroup()} * body.getLaneBits();
         });
}

unsigned RegisterPressure::chooseGroup(std::optional<int64_t> length) const {
  unsigned group = machine.getMaxGroup();
  if (length)
    group = machine.getFilledGroup(*length, body.getLaneBits(), group);
  while (group > 1 &&
         (!fitsAccesses(group) ||
          countRegisters(body.getOperations(), group) > machine.getRegisters()))
    group /= 2;
  return group;
}

/// Takes the first operation whose operands came at least `chains` operations
/// ago, or else the one whose operands are the oldest. Effects and divisions
/// wait for their turn, and nothing passes them.
SmallVector<Operation *> RegisterPressure::interleave(unsigned chains) const {
  constexpr size_t kWindow = 192;
  SmallVector<Operation *> waiting(body.getOperations());
  SmallVector<Operation *> order;
  // When each operation's result is there, counted in operations.
  DenseMap<Operation *, size_t> doneAt;
  for (Operation *op : waiting)
    doneAt[op] = SIZE_MAX;
  auto getReadyTime = [&](Operation *op) {
    size_t time = order.size();
    for (Value operand : body.getVectorOperands(op))
      time = std::max(time, doneAt.lookup(operand.getDefiningOp()));
    return time;
  };
  auto isBarrier = [](Operation *op) {
    return isa<StoreOp, AccumulateOp, arith::DivFOp>(op);
  };
  while (!waiting.empty()) {
    auto window =
        MutableArrayRef(waiting).take_front(kWindow).take_until(isBarrier);
    auto *next = llvm::min_element(window, [&](Operation *a, Operation *b) {
      return getReadyTime(a) < getReadyTime(b);
    });
    doneAt[*next] = order.size() + chains;
    order.push_back(*next);
    waiting.erase(next);
  }
  return order;
}

SmallVector<Operation *> RegisterPressure::schedule(unsigned group) const {
  CostsAttr costs = machine.getCostsOrTypical();
  if (costs.getLatency() == 0)
    return llvm::to_vector(body.getOperations());
  // Even in long groups, a second chain keeps a second unit busy.
  unsigned wanted = costs.getLatency() / (group * costs.getArithmetic());
  for (unsigned chains = std::max(wanted, 2U); chains > 1; --chains) {
    SmallVector<Operation *> order = interleave(chains);
    // Groups of different sizes leave gaps between them.
    if (countRegisters(order, group) + group <= machine.getRegisters())
      return order;
  }
  return llvm::to_vector(body.getOperations());
}

} // namespace tilewright::cpu
