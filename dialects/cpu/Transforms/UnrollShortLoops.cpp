#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/LaneChoice.h"
#include "dialects/cpu/Analysis/WrapCheck.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_UNROLLSHORTLOOPS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// Builds several iterations of a nest in one body. All their loads come before
/// their stores, so that equal ones can be merged. They add to each total once.
class IterationJoiner {
public:
  /// `analysis` tells which addresses change along `dim`, which is unrolled.
  IterationJoiner(Builder &builder, const IndexAnalysis &analysis, unsigned dim,
                  Block &body)
      : builder(builder), analysis(analysis), dim(dim), body(body) {}

  /// Leaves out the operations whose results `mapping` has already.
  void addIteration(IRMapping mapping);
  void finish();

private:
  Builder &builder;
  const IndexAnalysis &analysis;
  unsigned dim;
  Block &body;
  SmallVector<Operation *> effects;
  DenseMap<Operation *, AccumulateOp> totals;
};

void IterationJoiner::addIteration(IRMapping mapping) {
  for (Operation &op : body.without_terminator()) {
    if (op.getNumResults() > 0 && mapping.contains(op.getResult(0)))
      continue;
    if (AccumulateOp total = totals.lookup(&op)) {
      Value term = mapping.lookupOrDefault(cast<AccumulateOp>(op).getValue());
      total.getValueMutable().set(
          builder.combine(total.getKind(), total.getValue(), term));
      continue;
    }
    Operation *copy = builder.clone(op, mapping);
    if (isa<StoreOp, AccumulateOp>(op))
      effects.push_back(copy);
    if (auto total = dyn_cast<AccumulateOp>(op);
        total && !analysis.dependsOn(total.getAddress(), dim))
      totals[&op] = cast<AccumulateOp>(copy);
  }
}

void IterationJoiner::finish() {
  for (Operation *effect : effects)
    effect->moveBefore(builder.getBlock(), builder.getInsertionPoint());
}

/// A nest from zero to `extents` in place of `old`, whose body `fill` builds.
void buildLike(Builder &builder, scf::ParallelOp old, ValueRange extents,
               function_ref<void(ValueRange indices)> fill) {
  auto nest = scf::ParallelOp::create(
      builder, Values(extents.size(), builder.index(0)), extents,
      Values(extents.size(), builder.index(1)));
  if (Attribute cold = old->getAttr(kColdAttribute))
    nest->setAttr(kColdAttribute, cold);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(nest.getBody());
  fill(nest.getInductionVars());
}

void unrollFully(scf::ParallelOp nest, const IndexAnalysis &analysis,
                 unsigned dim) {
  Builder builder(nest);
  Values extents = nest.getUpperBound();
  int64_t count = getConstantIntValue(extents[dim]).value();
  extents.erase(extents.begin() + dim);
  buildLike(builder, nest, extents, [&](ValueRange others) {
    IterationJoiner joiner(builder, analysis, dim, *nest.getBody());
    for (int64_t position : llvm::seq(count)) {
      Values indices = others;
      indices.insert(indices.begin() + dim, builder.index(position));
      IRMapping mapping;
      mapping.map(nest.getInductionVars(), indices);
      joiner.addIteration(std::move(mapping));
    }
    joiner.finish();
  });
  nest.erase();
}

/// Whether the last loop is short, and to unroll it gives only segments and
/// contiguous accesses along the loop before it.
bool formsSegments(scf::ParallelOp nest, IndexAnalysis &analysis,
                   unsigned maxFields) {
  if (nest.getNumLoops() < 2 || findScalarOnlyOp(nest, analysis))
    return false;
  unsigned last = nest.getNumLoops() - 1;
  int64_t count = getConstantIntValue(nest.getUpperBound()[last]).value_or(0);
  if (count < 2 || count > maxFields ||
      getUpperBound(nest.getUpperBound()[last - 1]) < kEnoughLanes ||
      areRowsAdjacent(nest, last - 1, last))
    return false;
  return llvm::all_of(*nest.getBody(), [&](Operation &op) {
    std::optional<Access> access = getAccess(&op);
    if (!access)
      return true;
    int64_t bytes = getElementBytes(access->type);
    auto across = analysis.getConstantStride(access->address, last - 1);
    return across == 0 || across == bytes ||
           (across == count * bytes &&
            analysis.getConstantStride(access->address, last) == bytes);
  });
}

/// A division of a position by a constant, or the remainder of one.
struct Division {
  Value dividend;
  int64_t divisor;
  bool isRemainder;
};

/// The shifts and masks count, since the position must not be negative anyway.
std::optional<Division> matchDivision(Operation *op) {
  if (!isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
           arith::ShRSIOp, arith::ShRUIOp, arith::AndIOp>(op))
    return std::nullopt;
  int64_t operand = getConstantIntValue(op->getOperand(1)).value_or(0);
  if (operand <= 0 || operand >= 32)
    return std::nullopt;
  Division division{op->getOperand(0), operand,
                    isa<arith::RemSIOp, arith::RemUIOp, arith::AndIOp>(op)};
  if (isa<arith::ShRSIOp, arith::ShRUIOp>(op))
    division.divisor = int64_t{1} << operand;
  else if (isa<arith::AndIOp>(op))
    division.divisor = operand + 1;
  if (!llvm::isPowerOf2_64(division.divisor) || division.divisor == 1)
    return std::nullopt;
  return division;
}

/// Unrolls a loop by the `period` that its position is divided by. In
/// each *phase* the remainder is then a constant, and the quotient is linear.
class PhaseSplitter {
public:
  PhaseSplitter(scf::ParallelOp nest, IndexAnalysis &analysis,
                Division division)
      : nest(nest), analysis(analysis), builder(nest),
        dim(*analysis.getOnlyDimension(division.dividend)),
        position(division.dividend), period(division.divisor) {}

  void run();

private:
  bool isCoarserDivision(Operation *op) const {
    return isa<arith::DivSIOp>(op) && op->getOperand(0) == position &&
           analysis.isInvariant(op->getOperand(1)) && !isByPeriod(op);
  }
  bool isByPeriod(Operation *op) const {
    std::optional<Division> division = matchDivision(op);
    return division && division->dividend == position &&
           division->divisor == period;
  }
  bool isBound(Operation *op) {
    auto inside = dyn_cast<InsideOp>(op);
    return inside && inside.getIndex() == nest.getInductionVars()[dim];
  }
  Value countPeriods(Value value);
  void buildConditions();
  IRMapping mapPhase(ValueRange indices, int64_t phase);

  scf::ParallelOp nest;
  IndexAnalysis &analysis;
  Builder builder;
  unsigned dim;
  Value position;
  int64_t period;
  Value isIrregular;
  /// What must be a whole number of periods, and that number.
  IRMapping periods;
};

Value PhaseSplitter::countPeriods(Value value) {
  Type type = value.getType();
  // The sign bit too, since negative numbers round the other way.
  int64_t strayBits = llvm::minIntN(getElementBits(type)) | (period - 1);
  Value stray = builder.createOrFold<arith::AndIOp>(
      value, builder.integer(type, strayBits));
  isIrregular = builder.either(
      isIrregular, builder.negate(builder.equal(stray, builder.zero(type))));
  return builder.createOrFold<arith::ShRUIOp>(
      value, builder.integer(type, llvm::Log2_64(period)));
}

void PhaseSplitter::buildConditions() {
  Values extents = nest.getUpperBound();
  Value end = extents[dim];
  extents[dim] = builder.index(getUpperBound(end).value());
  IRMapping atOrigin;
  isIrregular = WrapCheck(builder, analysis, extents, atOrigin)
                    .buildForCounter(position, dim);
  Values multiples{end, position};
  for (Operation &op : *nest.getBody())
    if (isBound(&op) || isCoarserDivision(&op))
      multiples.push_back(op.getOperand(1));
  for (Value value : multiples)
    periods.map(value,
                countPeriods(analysis.buildCopy(builder, value, atOrigin)));
}

IRMapping PhaseSplitter::mapPhase(ValueRange indices, int64_t phase) {
  IRMapping mapping;
  mapping.map(nest.getInductionVars(), indices);
  mapping.map(
      nest.getInductionVars()[dim],
      builder.add(builder.mul(indices[dim], period), builder.index(phase)));
  Type type = position.getType();
  Value quotient = builder.add(periods.lookup(position),
                               builder.castInteger(indices[dim], type));
  for (Operation &op : nest.getBody()->without_terminator()) {
    Value replacement;
    if (isBound(&op))
      replacement = InsideOp::create(builder, indices[dim],
                                     periods.lookup(op.getOperand(1)));
    else if (isCoarserDivision(&op))
      replacement = builder.createOrFold<arith::DivSIOp>(
          quotient, periods.lookup(op.getOperand(1)));
    else if (isByPeriod(&op))
      replacement = matchDivision(&op)->isRemainder
                        ? builder.integer(type, phase)
                        : quotient;
    if (replacement)
      mapping.map(op.getResult(0), replacement);
  }
  return mapping;
}

void PhaseSplitter::run() {
  auto keep = [&] { builder.clone(*nest); };
  auto unroll = [&] {
    Values extents = nest.getUpperBound();
    extents[dim] = periods.lookup(extents[dim]);
    buildLike(builder, nest, extents, [&](ValueRange indices) {
      IterationJoiner joiner(builder, analysis, dim, *nest.getBody());
      for (int64_t phase : llvm::seq(period))
        joiner.addIteration(mapPhase(indices, phase));
      joiner.finish();
    });
  };
  // The conditions may load, which an empty loop must not.
  builder.when(buildIsNotEmpty(builder, nest), [&] {
    buildConditions();
    builder.when(builder.unlikely(isIrregular), keep, unroll);
  });
  nest.erase();
}

/// A division of an index that makes a load irregular.
std::optional<Division>
findPeriod(scf::ParallelOp nest, IndexAnalysis &analysis, unsigned maxFields) {
  if (findScalarOnlyOp(nest, analysis) || scatters(nest, analysis))
    return std::nullopt;
  for (Operation &op : *nest.getBody()) {
    std::optional<Division> division = matchDivision(&op);
    if (!division || division->isRemainder || division->divisor > maxFields)
      continue;
    std::optional<unsigned> dim = analysis.getOnlyDimension(division->dividend);
    auto isIrregular = [&](LoadOp load) {
      return !analysis.isLinear(load.getAddress(), *dim);
    };
    if (dim && analysis.getConstantStride(division->dividend, *dim) == 1 &&
        getUpperBound(nest.getUpperBound()[*dim]) >= 2 * division->divisor &&
        llvm::any_of(nest.getBody()->getOps<LoadOp>(), isIrregular))
      return division;
  }
  return std::nullopt;
}

struct UnrollShortLoops : impl::UnrollShortLoopsBase<UnrollShortLoops> {
  void runOnOperation() override {
    unsigned maxFields =
        MachineAttr::lookupOrPlain(getOperation()).getMaxFields();
    getOperation().walk([&](scf::ParallelOp nest) {
      if (findCarriedStore(nest))
        return;
      IndexAnalysis analysis(nest, Extensions::Linear);
      if (auto dim = nest->getAttrOfType<IntegerAttr>(kUnrolledAttribute))
        unrollFully(nest, analysis, dim.getInt());
      else if (formsSegments(nest, analysis, maxFields))
        unrollFully(nest, analysis, nest.getNumLoops() - 1);
      else if (auto division = findPeriod(nest, analysis, maxFields))
        PhaseSplitter(nest, analysis, *division).run();
    });
  }
};

} // namespace
} // namespace tilewright::cpu
