// A scan climbs the levels of its axis, whichever of registers, lanes and warps
// they lie in. Each level scans its own blocks and hands their totals up; on
// the way down, each block is combined with all that came before it.
//
// A combiner need not commute, or have an identity. So operands keep their
// order, and a prefix carries a flag that says whether it is empty. Sums and
// products can do without the selections that this takes.

#include "conversion/GPUToLLVM/Elementwise.h"
#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/SharedAccess.h"
#include "dialects/tt/Analysis/Commutativity.h"

#include "llvm/ADT/TypeSwitch.h"

namespace tilewright::simt {

namespace arith = mlir::arith;

/// The value of `type` that leaves the other side as it is, even a negative
/// zero. Null unless the combiner is just the sum or the product of one tensor.
static llvm::Constant *findIdentity(mlir::Block &combiner, llvm::Type *type) {
  // Anything else in the combiner, such as an assertion, would see the value.
  if (combiner.getNumArguments() != 2 ||
      !llvm::hasSingleElement(combiner.without_terminator()) ||
      !tt::isPlainlyCommutative(combiner))
    return nullptr;
  mlir::Value result = combiner.getTerminator()->getOperand(0);
  // An 8-bit float is held as an integer.
  if (result.getType().isFloat(8))
    return nullptr;
  using Identity = llvm::Constant *;
  return llvm::TypeSwitch<mlir::Operation *, Identity>(result.getDefiningOp())
      .Case([&](arith::AddIOp) { return llvm::ConstantInt::get(type, 0); })
      .Case([&](arith::MulIOp) { return llvm::ConstantInt::get(type, 1); })
      .Case([&](arith::AddFOp) { return llvm::ConstantFP::get(type, -0.0); })
      .Case([&](arith::MulFOp) { return llvm::ConstantFP::get(type, 1.0); })
      .Default(Identity{nullptr});
}

namespace {
struct Prefix {
  Tuple tuple;
  /// For each register, whether anything comes before it.
  Values exists;
};

class ScanEmitter {
public:
  ScanEmitter(KernelEmitter &e, tt::ScanOp op)
      : e(e), op(op), layout(e.getLayout(op->getOperand(0))),
        registers(layout.getBases(Input::Register)),
        identity(findIdentity(op.getCombineOp().front(),
                              e.getElementType(op->getResultTypes()[0]))),
        exchanger(e, op) {}

  /// The prefix of each of `blocks`, with the block itself if `inclusive`.
  Prefix scan(ArrayRef<ttg::AxisLevel> levels, Tuple blocks, bool inclusive);

private:
  // Each of these replaces `blocks` by the totals of the level.
  Prefix scanRegisters(ArrayRef<RegisterGroup> groups, Tuple &blocks,
                       bool inclusive);
  Prefix scanLanes(const ttg::AxisLevel &level, Tuple &blocks, bool inclusive);
  Prefix scanWarps(const ttg::AxisLevel &level, Tuple &blocks, bool inclusive);

  SmallVector<Prefix> scanSequence(ArrayRef<Tuple> sequence, bool inclusive,
                                   Tuple &total);
  Prefix makePrefix(const Tuple &tuple, Value *exists) const;
  Prefix concatenate(const Prefix &first, const Prefix &second);
  Tuple fillWithIdentity(const Prefix &prefix);
  Tuple select(Value *condition, const Tuple &yes, Tuple no);

  KernelEmitter &e;
  tt::ScanOp op;
  const LinearLayout &layout;
  /// The register bases that are left at the current level.
  ttg::Bases registers;
  /// Null if the combiner has none that is known.
  llvm::Constant *identity;
  /// The bits of an element's index that the levels so far have covered.
  uint32_t covered = 0;
  WarpExchanger exchanger;
};
} // namespace

Prefix ScanEmitter::makePrefix(const Tuple &tuple, Value *exists) const {
  return {tuple, Values(tuple.front().size(), exists)};
}

Tuple ScanEmitter::select(Value *condition, const Tuple &yes, Tuple no) {
  for (auto [chosen, others] : llvm::zip_equal(yes, no))
    for (auto [one, other] : llvm::zip_equal(chosen, others))
      other = e.b.CreateSelect(condition, one, other);
  return no;
}

Tuple ScanEmitter::fillWithIdentity(const Prefix &prefix) {
  return {mapElements({prefix.exists, prefix.tuple.front()},
                      [&](ArrayRef<Value *> x) {
                        return e.b.CreateSelect(x[0], x[1], identity);
                      })};
}

Prefix ScanEmitter::concatenate(const Prefix &first, const Prefix &second) {
  Builder &b = e.b;
  if (identity)
    return makePrefix(e.combine(op.getCombineOp(), fillWithIdentity(first),
                                fillWithIdentity(second)),
                      b.getTrue());
  Prefix both{e.combine(op.getCombineOp(), first.tuple, second.tuple), {}};
  for (size_t reg = 0; reg < first.exists.size(); ++reg) {
    for (auto [index, list] : llvm::enumerate(both.tuple))
      list[reg] = b.CreateSelect(first.exists[reg],
                                 b.CreateSelect(second.exists[reg], list[reg],
                                                first.tuple[index][reg]),
                                 second.tuple[index][reg]);
    both.exists.push_back(b.CreateOr(first.exists[reg], second.exists[reg]));
  }
  return both;
}

SmallVector<Prefix> ScanEmitter::scanSequence(ArrayRef<Tuple> sequence,
                                              bool inclusive, Tuple &total) {
  SmallVector<Prefix> prefixes(sequence.size());
  for (size_t step = 0; step < sequence.size(); ++step) {
    size_t position = op.getReverse() ? sequence.size() - 1 - step : step;
    const Tuple &next = sequence[position];
    Tuple before = step == 0 ? next : total;
    total = step == 0 ? next : e.combine(op.getCombineOp(), before, next);
    prefixes[position] = makePrefix(inclusive ? total : before,
                                    e.b.getInt1(inclusive || step > 0));
  }
  return prefixes;
}

/// Gives each register of `whole` at `position` of a group that group's value.
static void setColumn(Prefix &whole, ArrayRef<RegisterGroup> groups,
                      unsigned position, const Prefix &column) {
  for (auto [index, group] : llvm::enumerate(groups)) {
    whole.exists[group[position]] = column.exists[index];
    for (auto [list, source] : llvm::zip_equal(whole.tuple, column.tuple))
      list[group[position]] = source[index];
  }
}

Prefix ScanEmitter::scanRegisters(ArrayRef<RegisterGroup> groups, Tuple &blocks,
                                  bool inclusive) {
  SmallVector<Tuple> sequence;
  for (unsigned position = 0; position < groups.front().size(); ++position)
    sequence.push_back(selectColumn(blocks, groups, position));
  Prefix whole = makePrefix(blocks, nullptr);
  for (auto [position, column] :
       llvm::enumerate(scanSequence(sequence, inclusive, blocks)))
    setColumn(whole, groups, position, column);
  return whole;
}

Prefix ScanEmitter::scanLanes(const ttg::AxisLevel &level, Tuple &blocks,
                              bool inclusive) {
  Builder &b = e.b;
  // Partners must end with the same totals, so neither may fuse a product.
  llvm::SaveAndRestore exact(e.mayContract, false);
  Prefix prefix = makePrefix(blocks, b.getInt1(inclusive));
  uint32_t agreeing = layout.getCopyMask(Input::Lane);
  for (uint32_t basis : level.bases) {
    uint32_t bit = *ttg::solveBases(layout.getBases(Input::Lane), basis);
    Tuple partner = blocks;
    for (Values &list : partner)
      list = b.mapWords(list, [&](Value *word) {
        return e.target.readPartner(b, word, bit, agreeing);
      });
    Value *isLater = b.CreateXor(b.anyBitSet(e.getThreadId(), bit),
                                 b.getInt1(op.getReverse()));
    prefix = concatenate(makePrefix(partner, isLater), prefix);
    if (tt::isPlainlyCommutative(op.getCombineOp().front()))
      blocks = e.combine(op.getCombineOp(), blocks, partner);
    else
      blocks = e.combine(op.getCombineOp(), select(isLater, partner, blocks),
                         select(isLater, blocks, partner));
    agreeing |= bit;
  }
  return prefix;
}

Prefix ScanEmitter::scanWarps(const ttg::AxisLevel &level, Tuple &blocks,
                              bool inclusive) {
  Builder &b = e.b;
  SmallVector<Tuple> sequence(1U << level.bases.size());
  exchanger.exchange(level, covered, blocks, [&](ArrayRef<Tuple> round) {
    for (auto [whole, part] : llvm::zip_equal(sequence, round))
      appendRegisters(whole, part);
  });

  Value *ours = b.CreateAnd(e.getFirstElement(layout), level.getBits());
  SmallVector<Prefix> prefixes = scanSequence(sequence, inclusive, blocks);
  Tuple tuple = prefixes.front().tuple;
  Value *exists = prefixes.front().exists.front();
  for (auto [position, prefix] : llvm::drop_begin(llvm::enumerate(prefixes))) {
    Value *isOurs =
        b.CreateICmpEQ(ours, b.getInt32(position * level.bases.front()));
    tuple = select(isOurs, prefix.tuple, tuple);
    exists = b.CreateSelect(isOurs, prefix.exists.front(), exists);
  }
  return makePrefix(tuple, exists);
}

Prefix ScanEmitter::scan(ArrayRef<ttg::AxisLevel> levels, Tuple blocks,
                         bool inclusive) {
  if (levels.empty())
    return makePrefix(blocks, e.b.getInt1(inclusive));
  const ttg::AxisLevel &level = levels.front();
  bool inRegisters = level.input == Input::Register;
  SmallVector<RegisterGroup> groups = groupRegisters(
      registers, inRegisters ? ArrayRef(level.bases) : ArrayRef<uint32_t>());

  Prefix inner;
  if (inRegisters)
    inner = scanRegisters(groups, blocks, inclusive);
  else if (level.input == Input::Lane)
    inner = scanLanes(level, blocks, inclusive);
  else
    inner = scanWarps(level, blocks, inclusive);
  if (levels.size() == 1)
    return inner;

  for (uint32_t basis : level.bases) {
    covered |= basis;
    llvm::erase(registers, basis);
  }
  Prefix perGroup = scan(levels.drop_front(), blocks, /*inclusive=*/false);
  Prefix outer = inner;
  for (unsigned position = 0; position < groups.front().size(); ++position)
    setColumn(outer, groups, position, perGroup);
  return concatenate(outer, inner);
}

void emit(KernelEmitter &e, tt::ScanOp op) {
  SmallVector<ttg::AxisLevel> levels =
      ttg::getAxisLevels(e.getLayout(op->getOperand(0)), op.getAxis());
  Prefix prefix = ScanEmitter(e, op).scan(
      levels, Tuple(e.getAll(op->getOperands())), /*inclusive=*/true);
  for (auto [result, values] : llvm::zip_equal(op->getResults(), prefix.tuple))
    e.set(result, values);
}

} // namespace tilewright::simt
