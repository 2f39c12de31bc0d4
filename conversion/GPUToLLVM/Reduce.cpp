// A reduction combines along its axis in three steps: the registers of a lane,
// the lanes of a warp, and, through shared memory, the warps. If its combiner
// may not commute, it takes those steps in the order of the axis's bits, which
// can repeat them, and so only ever combines neighbours.

#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/SharedAccess.h"
#include "dialects/tt/Analysis/Commutativity.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tilewright::simt {

/// Combines the registers that differ only in `reduced`, and drops those bases.
static Tuple reduceRegisters(KernelEmitter &e, tt::ReduceOp op,
                             const Tuple &tuple, ttg::Bases &registers,
                             ArrayRef<uint32_t> reduced) {
  SmallVector<RegisterGroup> groups = groupRegisters(registers, reduced);
  Tuple result = selectColumn(tuple, groups, 0);
  for (unsigned position = 1; position < groups.front().size(); ++position)
    result = e.combine(op.getCombineOp(), result,
                       selectColumn(tuple, groups, position));
  llvm::erase_if(registers, [&](uint32_t basis) {
    return llvm::is_contained(reduced, basis);
  });
  return result;
}

static Tuple reduceInLanes(KernelEmitter &e, tt::ReduceOp op, Tuple tuple,
                           ttg::Bases &registers, ttg::Bases reduced,
                           bool commutes) {
  // Sums keep neighbouring registers apart to the end, for packed additions.
  bool isSum =
      mlir::isa<mlir::arith::AddFOp>(op.getCombineOp().front().front());
  if (isSum && commutes && reduced.size() > 1 &&
      reduced.front() == registers.front()) {
    tuple = reduceRegisters(e, op, tuple, registers,
                            ArrayRef(reduced).drop_front());
    reduced.truncate(1);
  }
  return reduceRegisters(e, op, tuple, registers, reduced);
}

/// Asks the target to reduce each register over all lanes of the warp.
static std::optional<Tuple> reduceWholeWarps(KernelEmitter &e, tt::ReduceOp op,
                                             const Tuple &tuple) {
  auto asLists = [](ArrayRef<Value *> scalars) {
    return llvm::map_to_vector(scalars, [](Value *one) { return Values{one}; });
  };
  auto getRegister = [](ArrayRef<Values> lists, size_t reg) {
    return llvm::map_to_vector<8>(
        lists, [&](const Values &list) { return list[reg]; });
  };
  Tuple result(tuple.size());
  for (size_t reg = 0; reg < tuple.front().size(); ++reg) {
    std::optional<Values> total = e.target.reduceWarp(
        e.b, getRegister(tuple, reg),
        [&](ArrayRef<Value *> first, ArrayRef<Value *> second) {
          return getRegister(
              e.combine(op.getCombineOp(), asLists(first), asLists(second)), 0);
        });
    if (!total)
      return std::nullopt;
    for (auto [list, value] : llvm::zip_equal(result, *total))
      list.push_back(value);
  }
  return result;
}

/// Gives the two partners the same `lower` and the same `upper`.
static void orderByLane(Builder &b, Value *isUpper, Tuple &lower,
                        Tuple &upper) {
  for (auto [ours, theirs] : llvm::zip_equal(lower, upper))
    for (auto [own, other] : llvm::zip_equal(ours, theirs))
      std::tie(own, other) = std::pair{b.CreateSelect(isUpper, other, own),
                                       b.CreateSelect(isUpper, own, other)};
}

/// `combined` has the bits of an element's index that earlier levels covered.
static Tuple reduceInWarps(KernelEmitter &e, tt::ReduceOp op, Tuple tuple,
                           const ttg::AxisLevel &level, uint32_t combined,
                           bool commutes) {
  ArrayRef<uint32_t> lanes =
      e.getLayout(op->getOperand(0)).getBases(Input::Lane);
  if (commutes && level.bases.size() == lanes.size())
    if (std::optional<Tuple> total = reduceWholeWarps(e, op, tuple))
      return *total;

  uint32_t agreeing = 0;
  for (auto [bit, basis] : llvm::enumerate(lanes))
    if ((basis & ~combined) == 0)
      agreeing |= 1U << bit;
  // Partners must end with the same bits, so neither may fuse its own product
  // into the sum with the other's rounded one, and both must combine in one
  // order.
  llvm::SaveAndRestore exact(e.mayContract, false);
  for (uint32_t basis : level.bases) {
    uint32_t bit = *ttg::solveBases(lanes, basis);
    auto readPartner = [&](Value *word) {
      return e.target.readPartner(e.b, word, bit, agreeing);
    };
    Tuple partner = tuple;
    for (Values &list : partner)
      for (Value *&value : list)
        value = e.b.mapWords(value, readPartner).front();
    if (!tt::isPlainlyCommutative(op.getCombineOp().front()))
      orderByLane(e.b, e.b.anyBitSet(e.getThreadId(), bit), tuple, partner);
    tuple = e.combine(op.getCombineOp(), tuple, partner);
    agreeing |= bit;
  }
  return tuple;
}

static Tuple reduceLevels(KernelEmitter &e, tt::ReduceOp op,
                          const LinearLayout &layout) {
  bool commutes = tt::isCommutative(op.getCombineOp().front());
  ttg::Bases registers(layout.getBases(Input::Register));
  Tuple tuple(e.getAll(op->getOperands()));
  WarpExchanger exchanger(e, op);
  uint32_t combined = 0;
  for (const ttg::AxisLevel &level :
       ttg::getReductionLevels(layout, op.getAxis(), commutes)) {
    if (level.input == Input::Register) {
      tuple = reduceInLanes(e, op, tuple, registers, level.bases, commutes);
    } else if (level.input == Input::Lane) {
      tuple = reduceInWarps(e, op, tuple, level, combined, commutes);
    } else {
      Tuple own = std::exchange(tuple, {});
      exchanger.exchange(level, combined, own, [&](ArrayRef<Tuple> warps) {
        Tuple total = warps.front();
        for (const Tuple &next : warps.drop_front())
          total = e.combine(op.getCombineOp(), total, next);
        appendRegisters(tuple, total);
      });
    }
    combined |= level.getBits();
  }
  return tuple;
}

void emit(KernelEmitter &e, tt::ReduceOp op) {
  const LinearLayout &layout = e.getLayout(op->getOperand(0));
  Tuple tuple = reduceLevels(e, op, layout);

  SmallVector<int64_t> shape(layout.getShape());
  shape[op.getAxis()] = 1;
  LinearLayout reduced = layout.resize(shape);
  for (auto [result, values] : llvm::zip_equal(op->getResults(), tuple)) {
    const LinearLayout &wanted = e.getLayout(result);
    if (ttg::getThreadBases(wanted) != ttg::getThreadBases(reduced))
      return e.fail(op, "the result's layout must be a slice of the operand's");
    // A scalar may steer branches and addresses, which are cheaper if uniform.
    if (mlir::isa<mlir::IntegerType, tt::PointerType>(result.getType()))
      values = e.b.mapWords(
          values, [&](Value *word) { return e.target.markUniform(e.b, word); });
    e.set(result, renameRegisters(values, reduced.getBases(Input::Register),
                                  wanted.getBases(Input::Register)));
  }
}

} // namespace tilewright::simt
