#include "conversion/GPUToLLVM/SharedAccess.h"

#include "dialects/ttg/Analysis/Allocation.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/IR/Swizzle.h"

#include "llvm/Analysis/ValueTracking.h"

namespace tilewright::simt {

/// Unlike the builder, this also looks into a pair that is partly constant.
static Value *getField(Builder &b, Value *pair, unsigned index) {
  Value *known = llvm::FindInsertedValue(pair, index);
  return known ? known : b.CreateExtractValue(pair, index);
}

SharedView::SharedView(KernelEmitter &e, mlir::Value buffer)
    : base(e.getScalar(buffer)) {
  auto type = mlir::cast<ttg::MemDescType>(buffer.getType());
  paddings = type.getPaddings();
  if (!type.isSlice())
    return;
  origin = getField(e.b, base, 1);
  base = getField(e.b, base, 0);
  for (const ttg::Bases &bases : ttg::getSliceOrigins(type))
    originMask |= ttg::uniteBases(bases);
}

LinearLayout locateInBuffer(KernelEmitter &e, mlir::Value tensor,
                            mlir::Value buffer) {
  const LinearLayout &tile = e.getLayout(buffer);
  return e.getLayout(tensor).resize(tile.getShape()).locateIn(tile);
}

/// The longest aligned run of offsets that `view` keeps together and aligned.
static uint32_t getLongestRun(const SharedView &view) {
  auto *constant = llvm::dyn_cast_if_present<llvm::ConstantInt>(view.origin);
  uint32_t breaks = constant ? constant->getZExtValue() : view.originMask;
  for (auto [interval, size] : view.paddings)
    breaks |= interval | size;
  return breaks == 0 ? UINT32_MAX : breaks & -breaks;
}

namespace {
/// Computes the address of each register of one access.
class SharedAddresses {
public:
  SharedAddresses(KernelEmitter &e, const SharedView &view,
                  const LinearLayout &offsets, unsigned bitWidth)
      : b(e.b), view(view), offsets(offsets), bytes(bitWidth / 8) {
    ttg::Bases threadBases = ttg::getThreadBases(offsets);
    variableMask = ttg::uniteBases(threadBases);
    for (uint32_t &basis : threadBases)
      basis *= bytes;
    variable = b.combineBases(threadBases, e.getThreadId());
    if (!view.origin)
      return;
    if (auto *known = llvm::dyn_cast<llvm::ConstantInt>(view.origin)) {
      constant = known->getZExtValue();
      return;
    }
    variable =
        b.CreateXor(variable, b.multiply(view.origin, b.getInt32(bytes)));
    variableMask |= view.originMask;
  }

  /// The bits that no lane can have set are added rather than xor'ed, and so
  /// end up in the instruction's immediate field.
  Value *get(unsigned reg) const {
    uint32_t offset = offsets.apply(Input::Register, reg) ^ constant;
    Value *mixed = pad(b.CreateXor(variable, (offset & variableMask) * bytes));
    Value *added = pad(b.getInt32((offset & ~variableMask) * bytes));
    Sum sum = Builder::splitSum(b.add(mixed, added));
    return b.CreateInBoundsPtrAdd(b.CreateInBoundsPtrAdd(view.base, sum.rest),
                                  b.getInt(sum.constant));
  }

private:
  /// Moves an offset in bytes past the gaps before it. The intervals are powers
  /// of two, so offsets with no bit in common can be padded one by one.
  Value *pad(Value *offset) const {
    Value *padded = offset;
    for (auto [interval, size] : view.paddings) {
      Value *gaps = b.CreateLShr(offset, llvm::Log2_32(interval * bytes));
      padded = b.add(padded, b.multiply(gaps, b.getInt32(size * bytes)));
    }
    return padded;
  }

  Builder &b;
  const SharedView &view;
  const LinearLayout &offsets;
  unsigned bytes;
  uint32_t constant = 0;
  Value *variable;
  uint32_t variableMask;
};
} // namespace

void forEachSharedVector(
    KernelEmitter &e, const SharedView &view, const LinearLayout &offsets,
    unsigned bitWidth,
    llvm::function_ref<void(const RegisterGroup &, Value *address)> visit) {
  SharedAddresses addresses(e, view, offsets, bitWidth);
  unsigned length = std::min(ttg::getSharedVectorLength(offsets, bitWidth),
                             getLongestRun(view));
  ttg::Bases run;
  for (uint32_t step = 1; step < length; step *= 2)
    run.push_back(step);
  for (const RegisterGroup &group :
       groupRegisters(offsets.getBases(Input::Register), run))
    visit(group, addresses.get(group.front()));
}

void storeShared(KernelEmitter &e, const SharedView &view,
                 const LinearLayout &offsets, ArrayRef<Value *> values) {
  Builder &b = e.b;
  Values stored = b.toStorage(values);
  unsigned bitWidth = b.getBitWidth(stored.front()->getType());
  auto store = [&](const RegisterGroup &group, Value *address) {
    b.CreateAlignedStore(b.pack(selectRegisters(stored, group)), address,
                         llvm::Align(group.size() * bitWidth / 8));
  };
  forEachSharedVector(e, view, offsets, bitWidth, store);
}

static Values loadCooperatively(KernelEmitter &e, const SharedView &view,
                                const CooperativeLoad &load,
                                llvm::Type *element) {
  SharedAddresses addresses(e, view, load.requests, e.b.getBitWidth(element));
  Values values;
  for (unsigned reg = 0; reg < load.requests.getNumRegisters();
       reg += load.elements)
    llvm::append_range(values,
                       e.b.unpack(load.emit(e.b, addresses.get(reg)), element));
  return values;
}

Values loadShared(KernelEmitter &e, const SharedView &view,
                  const LinearLayout &offsets, llvm::Type *type) {
  Builder &b = e.b;
  llvm::Type *element = b.getStorageType(type);
  unsigned bitWidth = b.getBitWidth(element);
  std::optional<CooperativeLoad> cooperative =
      e.target.planCooperativeLoad(offsets, bitWidth);
  if (cooperative && cooperative->elements <= getLongestRun(view))
    return b.fromStorage(loadCooperatively(e, view, *cooperative, element),
                         type);

  Values values(offsets.getNumRegisters());
  auto load = [&](const RegisterGroup &group, Value *address) {
    Value *packed =
        b.CreateAlignedLoad(b.getPackedType(element, group.size()), address,
                            llvm::Align(group.size() * bitWidth / 8));
    for (auto [reg, value] : llvm::zip_equal(group, b.unpack(packed, element)))
      values[reg] = value;
  };
  forEachSharedVector(e, view, offsets, bitWidth, load);
  return b.fromStorage(values, type);
}

/// The offsets at which an exchange writes and reads. The partners' results lie
/// side by side, so that a reader takes them as one vector.
static std::pair<LinearLayout, LinearLayout>
layOutExchange(KernelEmitter &e, const ttg::WarpExchange &exchange) {
  int64_t slots = exchange.getNumSlots();
  LinearLayout writer(slots);
  LinearLayout reader(slots);
  uint32_t nextPartner = 1;
  uint32_t next = 1U << llvm::popcount(exchange.partners);
  for (uint32_t bit = 1; bit < e.getWarpSize() * e.getNumWarps(); bit *= 2) {
    Input input = bit < e.getWarpSize() ? Input::Lane : Input::Warp;
    if ((exchange.partners & bit) != 0) {
      writer.append(input, nextPartner);
      reader.append(input, 0);
      reader.append(Input::Register, nextPartner);
      nextPartner *= 2;
      continue;
    }
    uint32_t basis =
        (exchange.distinct & bit) != 0 ? std::exchange(next, next * 2) : 0;
    writer.append(input, basis);
    reader.append(input, basis);
  }
  for (; next < slots; next *= 2) {
    writer.append(Input::Register, next);
    reader.append(Input::Register, next);
  }
  return {writer, reader};
}

/// Returns the tuple of each partner, in the order of their warps.
SmallVector<Tuple> WarpExchanger::exchangeRound(const ttg::WarpExchange &round,
                                                ArrayRef<Values> tuple) {
  Builder &b = e.b;
  if (usedBytes + ttg::getExchangeBytes(round, op) >
      ttg::getSharedRange(op)->bytes) {
    e.emitBarrier();
    usedBytes = 0;
  }
  auto [writer, reader] = layOutExchange(e, round);
  Values bases;
  for (const Values &values : tuple) {
    bases.push_back(
        b.CreatePtrAdd(e.getSharedMemory(op), b.getInt32(usedBytes)));
    storeShared(e, bases.back(), writer, values);
    usedBytes += round.getBytes(
        b.getBitWidth(b.getStorageType(values.front()->getType())));
  }
  e.emitBarrier();

  unsigned count = 1U << llvm::popcount(round.partners);
  SmallVector<Tuple> partners(count, Tuple(tuple.size()));
  for (auto [operand, base] : llvm::enumerate(bases)) {
    Values loaded = loadShared(e, base, reader, tuple[operand][0]->getType());
    for (auto [reg, value] : llvm::enumerate(loaded))
      partners[reg % count][operand].push_back(value);
  }
  return partners;
}

void WarpExchanger::exchange(const ttg::AxisLevel &level, uint32_t combined,
                             ArrayRef<Values> tuple,
                             llvm::function_ref<void(ArrayRef<Tuple>)> take) {
  const LinearLayout &layout = e.getLayout(op->getOperand(0));
  ttg::WarpExchange round =
      ttg::planExchange(layout, combined, level.getBits());
  while (ttg::getExchangeBytes(round, op) > ttg::getSharedRange(op)->bytes)
    round.registers /= 2;
  ttg::Bases warpOrder = llvm::filter_to_vector<8>(
      layout.getBases(Input::Warp),
      [&](uint32_t basis) { return (basis & level.getBits()) != 0; });

  for (size_t first = 0; first < tuple[0].size(); first += round.registers) {
    Tuple part;
    for (ArrayRef<Value *> values : tuple)
      part.emplace_back(values.slice(first, round.registers));
    SmallVector<Tuple> partners = exchangeRound(round, part);
    SmallVector<Tuple> sequence;
    for (size_t position = 0; position < partners.size(); ++position)
      sequence.push_back(partners[*ttg::solveBases(
          warpOrder, ttg::combineBases(level.bases, position))]);
    take(sequence);
  }
}

void appendRegisters(Tuple &tuple, ArrayRef<Values> more) {
  tuple.resize(more.size());
  for (auto [list, values] : llvm::zip_equal(tuple, more))
    llvm::append_range(list, values);
}

Rounds::Rounds(KernelEmitter &e, mlir::Operation *op,
               const LinearLayout &writer, const LinearLayout &reader,
               unsigned bitWidth)
    : e(e), scratch(e.getSharedMemory(op)),
      roundMask(ttg::chooseRoundBits(
          writer, reader, ttg::getSharedRange(op)->bytes * 8 / bitWidth)) {
  uint32_t next = 1;
  for (uint32_t bit = 1; bit < writer.getNumElements(); bit *= 2) {
    bool givesRound = (roundMask & bit) != 0;
    if (givesRound)
      roundBases.push_back(bit);
    shrunkBases.push_back(givesRound ? 0 : std::exchange(next, next * 2));
  }
}

Value *Rounds::shrink(Value *element) const {
  return e.b.combineBases(shrunkBases, element);
}

LinearLayout Rounds::shrink(const LinearLayout &layout) const {
  LinearLayout shrunk(static_cast<int64_t>(layout.getNumElements() / size()));
  for (Input input : ttg::kInputs)
    for (uint32_t basis : layout.getBases(input))
      shrunk.append(input, ttg::combineBases(shrunkBases, basis));
  return shrunk;
}

Value *Rounds::isInRound(Value *element, unsigned round) const {
  return e.b.CreateICmpEQ(e.b.CreateAnd(element, roundMask),
                          e.b.getInt32(ttg::combineBases(roundBases, round)));
}

Value *Rounds::takesPart(const LinearLayout &layout, unsigned round) const {
  uint32_t mask = roundMask & ttg::uniteBases(ttg::getThreadBases(layout));
  return e.b.CreateICmpEQ(
      e.b.CreateAnd(e.getFirstElement(layout), mask),
      e.b.getInt32(ttg::combineBases(roundBases, round) & mask));
}

RegisterGroup Rounds::getRegisters(const LinearLayout &layout,
                                   unsigned round) const {
  uint32_t mask = roundMask & ttg::uniteBases(layout.getBases(Input::Register));
  uint32_t wanted = ttg::combineBases(roundBases, round) & mask;
  RegisterGroup registers;
  for (unsigned reg = 0; reg < layout.getNumRegisters(); ++reg)
    if ((layout.apply(Input::Register, reg) & mask) == wanted)
      registers.push_back(reg);
  return registers;
}

void Rounds::store(unsigned round, const LinearLayout &layout,
                   const LinearLayout &offsets,
                   ArrayRef<Value *> values) const {
  // The barrier before the first round, if it needs one, is already in the IR.
  if (round > 0)
    e.emitBarrier();
  e.b.runIf(takesPart(layout, round), [&] {
    storeShared(e, scratch, offsets,
                selectRegisters(values, getRegisters(layout, round)));
  });
  e.emitBarrier();
}

Values shareWithCopies(KernelEmitter &e, mlir::Operation *op, Values values) {
  Builder &b = e.b;
  const LinearLayout &layout = e.getLayout(op->getResult(0));
  if (ttg::getSharedRange(op)) {
    Value *scratch = e.getSharedMemory(op);
    b.runIf(e.isOwner(layout),
            [&] { storeShared(e, scratch, layout, values); });
    e.emitBarrier();
    return loadShared(e, scratch, layout, values.front()->getType());
  }
  uint32_t copies = layout.getCopyMask(Input::Lane);
  if (copies == 0)
    return values;
  Value *owner = b.CreateAnd(e.getThreadId(), (e.getWarpSize() - 1) & ~copies);
  return b.mapWords(
      values, [&](Value *word) { return e.target.readLane(b, word, owner); });
}

} // namespace tilewright::simt
