// A layout conversion takes the cheapest of three routes: renaming registers,
// permuting lanes, or a trip through shared memory. Plans.h makes the choice.

#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/SharedAccess.h"
#include "dialects/ttg/IR/Swizzle.h"

namespace tilewright::simt {

namespace {
/// A tensor on its way from one layout to another within each warp. It is held
/// as *units*: the one or two words of the registers that never part.
class LaneConversion {
public:
  LaneConversion(KernelEmitter &e, const LinearLayout &layout,
                 ArrayRef<uint32_t> packed, ArrayRef<Value *> values);

  void take(const ttg::LaneStep &step);
  /// Returns the registers of `goal`, in their storage type.
  Values finish(const LinearLayout &goal);

private:
  std::pair<Value *, Value *> swap(Value *first, Value *second, uint32_t bit,
                                   Value *isUpper);
  void fetchFromLanes(const LinearLayout &goal);

  KernelEmitter &e;
  ArrayRef<uint32_t> packed;
  llvm::Type *element;
  ttg::Bases registers;
  ttg::Bases threads;
  SmallVector<Values, 0> units;
};
} // namespace

static ttg::Bases dropBases(ArrayRef<uint32_t> bases,
                            ArrayRef<uint32_t> dropped) {
  return llvm::filter_to_vector<8>(bases, [&](uint32_t basis) {
    return !llvm::is_contained(dropped, basis);
  });
}

LaneConversion::LaneConversion(KernelEmitter &e, const LinearLayout &layout,
                               ArrayRef<uint32_t> packed,
                               ArrayRef<Value *> values)
    : e(e), packed(packed), element(values.front()->getType()),
      registers(dropBases(layout.getBases(Input::Register), packed)),
      threads(ttg::getThreadBases(layout)) {
  for (const RegisterGroup &group :
       groupRegisters(layout.getBases(Input::Register), packed))
    units.push_back(e.b.toWords(selectRegisters(values, group)));
}

std::pair<Value *, Value *> LaneConversion::swap(Value *first, Value *second,
                                                 uint32_t bit, Value *isUpper) {
  Builder &b = e.b;
  if (auto swapped = e.target.swapWithPartner(b, first, second, bit))
    return *swapped;
  Value *received =
      e.target.readPartner(b, b.CreateSelect(isUpper, first, second), bit, 0);
  return {b.CreateSelect(isUpper, received, first),
          b.CreateSelect(isUpper, second, received)};
}

void LaneConversion::take(const ttg::LaneStep &step) {
  uint32_t bit = 1U << step.threadBit;
  Value *isUpper = e.b.anyBitSet(e.getThreadId(), bit);
  // Spreading is swapping with each unit in the place of both halves.
  ttg::Bases leaving;
  if (step.kind != ttg::LaneStep::Spread)
    leaving.push_back(step.basis);

  SmallVector<Values, 0> lower;
  SmallVector<Values, 0> upper;
  for (const RegisterGroup &pair : groupRegisters(registers, leaving)) {
    lower.emplace_back();
    if (step.kind != ttg::LaneStep::Select)
      upper.emplace_back();
    for (auto [first, second] :
         llvm::zip_equal(units[pair.front()], units[pair.back()])) {
      if (step.kind == ttg::LaneStep::Select) {
        lower.back().push_back(e.b.CreateSelect(isUpper, second, first));
        continue;
      }
      auto [low, high] = swap(first, second, bit, isUpper);
      lower.back().push_back(low);
      upper.back().push_back(high);
    }
  }
  units = std::move(lower);
  llvm::append_range(units, upper);
  step.apply(registers, threads);
}

void LaneConversion::fetchFromLanes(const LinearLayout &goal) {
  Builder &b = e.b;
  ArrayRef<uint32_t> lanes =
      ArrayRef(threads).take_front(goal.getBases(Input::Lane).size());
  auto findIn = [](ArrayRef<uint32_t> have, ArrayRef<uint32_t> wanted) {
    return llvm::map_to_vector<8>(wanted, [&](uint32_t basis) {
      return ttg::solveBases(have, basis).value_or(0);
    });
  };
  ttg::Bases goalRegisters = dropBases(goal.getBases(Input::Register), packed);
  ttg::Bases unitBits = findIn(registers, goalRegisters);
  ttg::Bases laneBits = findIn(lanes, goalRegisters);
  Value *firstLane =
      b.combineBases(findIn(lanes, ttg::getThreadBases(goal)), e.getThreadId());

  SmallVector<Values, 0> fetched(1U << goalRegisters.size());
  for (auto [index, unit] : llvm::enumerate(fetched)) {
    Value *lane =
        b.add(firstLane, b.getInt32(ttg::combineBases(laneBits, index)));
    for (Value *word : units[ttg::combineBases(unitBits, index)])
      unit.push_back(e.target.readLane(b, word, lane));
  }
  units = std::move(fetched);
  registers = goalRegisters;
}

Values LaneConversion::finish(const LinearLayout &goal) {
  if (threads != ttg::getThreadBases(goal))
    fetchFromLanes(goal);
  Values values;
  for (const Values &unit : units)
    llvm::append_range(values,
                       e.b.fromWords(unit, element, 1U << packed.size()));
  ttg::Bases bases(packed);
  llvm::append_range(bases, registers);
  return renameRegisters(values, bases, goal.getBases(Input::Register));
}

static Values convertThroughMemory(KernelEmitter &e, ttg::ConvertLayoutOp op,
                                   unsigned bitWidth) {
  const LinearLayout &from = e.getLayout(op.getSrc());
  const LinearLayout &to = e.getLayout(op.getResult());
  Rounds rounds(e, op, from, to, bitWidth);
  LinearLayout writer = rounds.shrink(from);
  LinearLayout reader = rounds.shrink(to);
  LinearLayout shared = ttg::chooseSharedLayout(writer, reader, bitWidth,
                                                e.options.sharedLineBytes);

  Values results(to.getNumRegisters());
  for (unsigned round = 0; round < rounds.size(); ++round) {
    rounds.store(round, from, writer.locateIn(shared), e.get(op.getSrc()));
    Values loaded =
        loadShared(e, e.getSharedMemory(op), reader.locateIn(shared),
                   e.getElementType(op.getType()));
    Value *isOurs = rounds.takesPart(to, round);
    for (auto [reg, value] :
         llvm::zip_equal(rounds.getRegisters(to, round), loaded))
      results[reg] =
          results[reg] ? e.b.CreateSelect(isOurs, value, results[reg]) : value;
  }
  return results;
}

void emit(KernelEmitter &e, ttg::ConvertLayoutOp op) {
  const LinearLayout &from = e.getLayout(op.getSrc());
  const LinearLayout &to = e.getLayout(op.getResult());
  ArrayRef<Value *> values = e.get(op.getSrc());
  if (ttg::getThreadBases(from) == ttg::getThreadBases(to))
    return e.set(op, renameRegisters(values, from.getBases(Input::Register),
                                     to.getBases(Input::Register)));

  llvm::Type *type = e.getElementType(op.getType());
  unsigned bitWidth = e.b.getBitWidth(e.b.getStorageType(type));
  std::optional<ttg::LanePlan> plan = ttg::planInWarps(from, to, bitWidth);
  if (!plan)
    return e.set(op, convertThroughMemory(e, op, bitWidth));

  LaneConversion conversion(e, from, plan->packed, e.b.toStorage(values));
  for (const ttg::LaneStep &step : plan->steps)
    conversion.take(step);
  e.set(op, e.b.fromStorage(conversion.finish(to), type));
}

} // namespace tilewright::simt
