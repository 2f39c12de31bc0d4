#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/LaneChoice.h"
#include "dialects/cpu/Analysis/WrapCheck.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_SPLITWRAPS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// Shorter runs cost more to set up than a gather does.
constexpr int64_t kShortestRun = 8;

/// The divisions and remainders of `start + index` by one number, for a row
/// that would gather or scatter.
SmallVector<Operation *> findWraps(scf::ParallelOp loop,
                                   IndexAnalysis &analysis) {
  auto isIrregular = [&](Operation &op) {
    std::optional<Access> access = getAccess(&op);
    return access && !analysis.isLinear(access->address, 0);
  };
  if (llvm::none_of(*loop.getBody(), isIrregular))
    return {};

  SmallVector<Operation *> wraps;
  for (Operation &op : *loop.getBody()) {
    if (!isa<arith::DivSIOp, arith::RemSIOp>(op))
      continue;
    Value dividend = op.getOperand(0);
    Value divisor = op.getOperand(1);
    if (analysis.getOnlyDimension(dividend) == 0 &&
        analysis.getConstantStride(dividend, 0) == 1 &&
        analysis.isInvariant(divisor) &&
        getConstantIntValue(divisor).value_or(kShortestRun) >= kShortestRun)
      wraps.push_back(&op);
  }
  return wraps;
}

class WrapSplitter {
public:
  explicit WrapSplitter(scf::ParallelOp loop)
      : loop(loop), analysis(loop, Extensions::Linear), builder(loop),
        wraps(findWraps(loop, analysis)) {}

  /// Gives the loop over one run, which replaces the old one, or null.
  scf::ParallelOp run();

private:
  Value buildDividendCheck();
  Value measureRun(Value start, Value isIrregular, IRMapping &atStart);
  scf::ParallelOp buildRun(Value start, Value length, IRMapping &atStart);

  scf::ParallelOp loop;
  IndexAnalysis analysis;
  Builder builder;
  SmallVector<Operation *> wraps;
};

/// Whether a dividend jumps, since it extends an integer that wraps in the row.
Value WrapSplitter::buildDividendCheck() {
  Value end = loop.getUpperBound()[0];
  std::optional<int64_t> longest = getUpperBound(end);
  IRMapping atOrigin;
  WrapCheck check(builder, analysis, longest ? builder.index(*longest) : end,
                  atOrigin);
  Value jumps = builder.boolean(false);
  for (Operation *wrap : wraps)
    jumps =
        builder.either(jumps, check.buildForExtensions(wrap->getOperand(0)));
  return jumps;
}

/// How many elements from `start` come before the next wrap. An irregular row
/// is taken one element at a time. So are negative operands, which round the
/// other way.
Value WrapSplitter::measureRun(Value start, Value isIrregular,
                               IRMapping &atStart) {
  Value end = loop.getUpperBound()[0];
  Value length =
      builder.select(isIrregular, builder.index(1), builder.sub(end, start));
  std::optional<int64_t> longest = getUpperBound(end);
  for (Operation *wrap : wraps) {
    analysis.buildCopy(builder, wrap->getResult(0), atStart);
    Value dividend = atStart.lookupOrDefault(wrap->getOperand(0));
    Value divisor = atStart.lookupOrDefault(wrap->getOperand(1));
    Type type = divisor.getType();
    Value largest = builder.integer(type, llvm::maxIntN(getElementBits(type)));
    Value one = builder.integer(type, 1);
    Value remainder = arith::RemSIOp::create(builder, dividend, divisor);
    Value beforeWrap = builder.sub(builder.sub(divisor, one), remainder);
    Value beforeOverflow = builder.sub(largest, dividend);
    Value room = builder.toIndex(
        builder.add(builder.min(beforeWrap, beforeOverflow), one));
    Value signs = arith::OrIOp::create(builder, dividend, divisor);
    Value isNegative = builder.less(signs, builder.zero(signs.getType()));
    length =
        builder.min(length, builder.select(isNegative, builder.index(1), room));
    if (std::optional<int64_t> period = getConstantIntValue(divisor))
      longest = std::min(*period, longest.value_or(*period));
  }
  // Changes no value, but lets the vectorizer fit its vectors to the run.
  return longest ? builder.min(length, builder.index(*longest)) : length;
}

scf::ParallelOp WrapSplitter::buildRun(Value start, Value length,
                                       IRMapping &atStart) {
  Values begins = loop.getLowerBound();
  Values ends = loop.getUpperBound();
  begins[0] = builder.index(0);
  ends[0] = length;
  auto run = scf::ParallelOp::create(builder, begins, ends, loop.getStep());
  run->setDiscardableAttrs(loop->getDiscardableAttrDictionary());

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(run.getBody());
  Value offset = run.getInductionVars()[0];
  IRMapping mapping;
  mapping.map(loop.getInductionVars(), run.getInductionVars());
  mapping.map(loop.getInductionVars()[0], builder.add(start, offset));
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (!llvm::is_contained(wraps, &op)) {
      builder.clone(op, mapping);
      continue;
    }
    Value value = atStart.lookup(op.getResult(0));
    if (isa<arith::RemSIOp>(op))
      value = builder.add(value, builder.castInteger(offset, value.getType()));
    mapping.map(op.getResult(0), value);
  }
  return run;
}

scf::ParallelOp WrapSplitter::run() {
  if (wraps.empty())
    return nullptr;
  scf::ParallelOp run;
  builder.when(buildIsNotEmpty(builder, loop), [&] {
    Value isIrregular = buildDividendCheck();
    builder.repeat(loop.getLowerBound()[0], [&](ValueRange carried) {
      IRMapping atStart;
      atStart.map(loop.getInductionVars()[0], carried[0]);
      Value length = measureRun(carried[0], isIrregular, atStart);
      run = buildRun(carried[0], length, atStart);
      Value next = builder.add(carried[0], length);
      return std::pair(builder.less(next, loop.getUpperBound()[0]),
                       Values{next});
    });
  });
  loop.erase();
  return run;
}

struct SplitWraps : impl::SplitWrapsBase<SplitWraps> {
  void runOnOperation() override {
    getOperation().walk([](scf::ParallelOp loop) {
      // A remainder that has become linear may itself be divided.
      while (loop)
        loop = WrapSplitter(loop).run();
    });
  }
};

} // namespace
} // namespace tilewright::cpu
