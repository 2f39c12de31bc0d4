#include "conversion/CPU/Passes.h"

#include "conversion/CPU/LoopsToVector/Registers.h"
#include "conversion/CPU/LoopsToVector/Strip.h"
#include "dialects/cpu/Analysis/LaneChoice.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_VECTORIZEROWS
#include "conversion/CPU/Passes.h.inc"

namespace {

/// A longer body gains too little from a second copy for whole vectors.
constexpr size_t kMaxPeeledOps = 48;

/// Hardware prefetchers follow about this many rows at once.
constexpr int64_t kFewRows = 8;
/// In smaller groups, the loop's own instructions cost what sharing saves.
constexpr unsigned kSmallestSharingGroup = 4;

/// What combining `count` copies of `value` gives.
Value combineCopies(Builder &builder, arith::AtomicRMWKind kind, Value value,
                    Value count) {
  Type type = value.getType();
  if (kind == arith::AtomicRMWKind::addf) {
    Value factor = arith::SIToFPOp::create(
        builder, type, builder.castInteger(count, builder.getI32Type()));
    return arith::MulFOp::create(builder, value, factor);
  }
  if (kind == arith::AtomicRMWKind::addi)
    return builder.mul(value, builder.castInteger(count, type));
  if (kind == arith::AtomicRMWKind::xori) {
    Value isOdd = builder.castInteger(count, builder.getI1Type());
    return builder.select(isOdd, value, builder.zero(type));
  }
  return value;
}

class RowVectorizer {
public:
  RowVectorizer(scf::ParallelOp loop, MachineAttr machine)
      : loop(loop), machine(machine), body(loop, machine), builder(loop),
        keepsShared(shouldKeepShared()), group(chooseGroup(keepsShared)),
        row{body, chooseShape()}, begin(loop.getLowerBound()[0]),
        end(loop.getUpperBound()[0]) {}

  void run();
  void reportAccesses(DenseSet<Location> &reported);

private:
  bool fitsBits(int64_t bits) {
    std::optional<int64_t> longest = getUpperBound(loop.getUpperBound()[0]);
    return longest && *longest * body.getLaneBits() <= bits;
  }
  unsigned chooseGroup(bool withShared);
  VectorType chooseShape();
  bool areRowsShort(unsigned inGroup);
  bool shouldKeepShared();
  void buildUniformEffects();
  Values forEachRow(ValueRange totals, function_ref<Values(ValueRange)> build);
  void forEachRow(function_ref<void()> build);
  void buildColumns(Value start, Value length);
  Value buildIdentity(AccumulateOp op) {
    return builder.constant(getIdentity(op.getKind(), op.getValue().getType()));
  }
  Value loadTotal(AccumulateOp op);
  void buildShortRow(Value start, Value length);
  void buildLongRow();
  void buildSearch(Value condition);
  void buildVectorPart();

  Values forEachStrip(ValueRange totals,
                      function_ref<Values(Value, Value, ValueRange)> strip);
  Values buildWholeStripsThenRest(Value start, ValueRange totals);

  scf::ParallelOp loop;
  MachineAttr machine;
  VectorBody body;
  Builder builder;
  /// Whether what the rows have in common is computed once for each strip.
  bool keepsShared;
  unsigned group;
  Row row;
  Value begin;
  Value end;
};

unsigned RowVectorizer::chooseGroup(bool withShared) {
  std::optional<int64_t> length = getUpperBound(loop.getUpperBound()[0]);
  return RegisterPressure(body, machine, withShared)
      .chooseGroup(loop->hasAttr(kBorderAttribute) ? 1 : length);
}

/// Where masks are slow, a short row gets a part of a register that it fills.
VectorType RowVectorizer::chooseShape() {
  unsigned bits = body.getLaneBits();
  VectorType shape =
      machine.getVectorType(builder.getIntegerType(bits), group, bits);
  std::optional<int64_t> length = getUpperBound(loop.getUpperBound()[0]);
  if (!machine.getSlowMasks() || shape.isScalable() || !length || *length < 1)
    return shape;
  auto lanes = static_cast<int64_t>(llvm::PowerOf2Ceil(*length));
  return VectorType::get(std::min(shape.getNumElements(), lanes),
                         shape.getElementType());
}

bool RowVectorizer::areRowsShort(unsigned inGroup) {
  int64_t shortStrips = body.getReductions().empty() ? 2 : 1;
  return machine.getScalable() &&
         fitsBits(shortStrips * inGroup * machine.getRegisterBits());
}

/// That puts the loop over the rows inside, which is fine for memory only while
/// the rows are short or few.
bool RowVectorizer::shouldKeepShared() {
  if (!body.hasSharedLoads())
    return false;
  unsigned kept = chooseGroup(/*withShared=*/true);
  if (kept < std::min(chooseGroup(/*withShared=*/false), kSmallestSharingGroup))
    return false;
  std::optional<int64_t> rows = getUpperBound(loop.getUpperBound()[1]);
  return body.keepsColumns() || areRowsShort(kept) ||
         (machine.getScalable() && body.getReductions().empty() && rows &&
          *rows <= kFewRows);
}

void RowVectorizer::buildUniformEffects() {
  for (Operation *op : body.getUniformEffects()) {
    for (Value operand : op->getOperands())
      body.getAnalysis().buildCopy(builder, operand, row.scalars);
    auto accumulate = dyn_cast<AccumulateOp>(builder.clone(*op, row.scalars));
    if (!accumulate)
      continue;
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(accumulate);
    accumulate.getValueMutable().set(
        combineCopies(builder, accumulate.getKind(), accumulate.getValue(),
                      builder.sub(end, begin)));
  }
}

Values RowVectorizer::forEachRow(ValueRange totals,
                                 function_ref<Values(ValueRange)> build) {
  row.scalars.clear();
  if (loop.getNumLoops() == 1)
    return build(totals);
  auto buildAt = [&](Value index, ValueRange current) {
    row.scalars.map(loop.getInductionVars()[1], index);
    return build(current);
  };
  Value first = loop.getLowerBound()[1];
  Value last = loop.getUpperBound()[1];
  if (getUpperBound(last) == 1)
    return buildAt(first, totals);
  return builder.loop(first, last, builder.index(1), totals, buildAt);
}

void RowVectorizer::forEachRow(function_ref<void()> build) {
  forEachRow({}, [&](ValueRange) {
    build();
    return Values();
  });
}

/// One copy of `strip`, which always gets a start and a length.
Values RowVectorizer::forEachStrip(
    ValueRange totals, function_ref<Values(Value, Value, ValueRange)> strip) {
  constexpr unsigned kLeastScalableBits = 128;
  if (fitsBits(int64_t{group} * (machine.getScalable()
                                     ? kLeastScalableBits
                                     : machine.getRegisterBits())))
    return strip(begin, builder.sub(end, begin), totals);

  Values carried{begin};
  llvm::append_range(carried, totals);
  Values results = builder.repeat(carried, [&](ValueRange current) {
    Value start = current.front();
    Value length =
        StripLengthOp::create(builder, builder.sub(end, start), row.shape);
    Values next = strip(start, length, current.drop_front());
    next.insert(next.begin(), builder.add(start, length));
    return std::pair(builder.less(next.front(), end), next);
  });
  return llvm::to_vector(llvm::drop_begin(results));
}

/// A constant step saves the length and address arithmetic of each strip.
Values RowVectorizer::buildWholeStripsThenRest(Value start, ValueRange totals) {
  Value lanes = builder.countLanes(row.shape);
  Value laneMask = builder.sub(lanes, builder.index(1));
  Value rest =
      builder.createOrFold<arith::AndIOp>(builder.sub(end, start), laneMask);
  Value wholeEnd = builder.sub(end, rest);
  Values partial = builder.loop(
      start, wholeEnd, lanes, totals, [&](Value next, ValueRange current) {
        return buildStrip(builder, row, next, {}, current);
      });
  return builder.branch(
      builder.equal(rest, builder.index(0)), [&] { return partial; },
      [&] { return buildStrip(builder, row, wholeEnd, rest, partial); });
}

Value RowVectorizer::loadTotal(AccumulateOp op) {
  return builder.load(op.getValue().getType(),
                      row.scalars.lookupOrDefault(op.getAddress()));
}

/// A strip of a short row reduces straight into memory.
void RowVectorizer::buildShortRow(Value start, Value length) {
  row.prepare(builder);
  ArrayRef<AccumulateOp> reductions = body.getReductions();
  Values totals = llvm::map_to_vector(
      reductions, [&](AccumulateOp op) { return loadTotal(op); });
  totals = buildStrip(builder, row, start, length, totals);
  for (auto [op, total] : llvm::zip(llvm::to_vector(reductions), totals))
    builder.store(total, row.scalars.lookupOrDefault(op.getAddress()));
}

/// A long row keeps a vector of partial results, and reduces it once.
void RowVectorizer::buildLongRow() {
  row.prepare(builder);
  SmallVector<AccumulateOp> reductions(body.getReductions());
  Values totals = llvm::map_to_vector(reductions, [&](AccumulateOp op) {
    return builder.splat(buildIdentity(op), row.shape);
  });

  Value usedLanes;
  if (loop->hasAttr(kColdAttribute) ||
      (machine.getScalable() && body.getOperations().size() > kMaxPeeledOps)) {
    totals =
        forEachStrip(totals, [&](Value start, Value length, ValueRange old) {
          return buildStrip(builder, row, start, length, old);
        });
  } else if (machine.getScalable() && !totals.empty()) {
    // The first strip's elements are the initial totals. No other strip
    // follows unless it fills every lane.
    usedLanes =
        builder.min(builder.sub(end, begin), builder.countLanes(row.shape));
    totals = buildStrip(builder, row, begin, usedLanes, Values(totals.size()));
    totals = buildWholeStripsThenRest(builder.add(begin, usedLanes), totals);
  } else {
    totals = buildWholeStripsThenRest(begin, totals);
  }

  // All the reductions come first, so that none waits for the one before it.
  // They start from nothing, since many small additions to a large total would
  // each lose bits.
  for (auto [op, total] : llvm::zip(reductions, totals))
    total = ReduceOp::create(builder, op.getKind(), buildIdentity(op), total,
                             usedLanes);
  for (auto [op, total] : llvm::zip(reductions, totals))
    builder.store(builder.combine(op.getKind(), loadTotal(op), total),
                  row.scalars.lookupOrDefault(op.getAddress()));
}

/// Stops at the first strip that has a match. An earlier part of the row may
/// have had one already.
void RowVectorizer::buildSearch(Value condition) {
  row.prepare(builder);
  AccumulateOp least = body.getReductions().front();
  Value known = arith::IndexCastUIOp::create(builder, builder.getIndexType(),
                                             loadTotal(least));
  Value limit = builder.createOrFold<arith::MinUIOp>(known, end);
  builder.when(builder.less(begin, limit), [&] {
    Value found = builder.repeat(begin, [&](ValueRange current) {
      Value start = current.front();
      Value length =
          StripLengthOp::create(builder, builder.sub(limit, start), row.shape);
      Value matches = buildVectorOf(condition, builder, row, start, length);
      Value misses = FindFirstOp::create(builder, matches, length);
      Value next = builder.add(start, misses);
      return std::pair(builder.both(builder.equal(misses, length),
                                    builder.less(next, limit)),
                       Values{next});
    })[0];
    builder.when(builder.less(found, limit), [&] {
      builder.store(builder.castInteger(found, least.getValue().getType()),
                    row.scalars.lookupOrDefault(least.getAddress()));
    });
  });
}

/// One strip of every row, with the columns' totals in registers throughout.
void RowVectorizer::buildColumns(Value start, Value length) {
  IRMapping atStart;
  atStart.map(loop.getInductionVars()[0], start);
  Values addresses;
  Values totals;
  SmallVector<Operation *> accesses(body.getReductions());
  llvm::append_range(accesses, body.getCarriedLoads());
  for (Operation *op : accesses) {
    auto [address, element] = *getAccess(op);
    addresses.push_back(
        body.getAnalysis().buildCopy(builder, address, atStart));
    VectorType type = row.shape.clone(element);
    totals.push_back(builder.loadVector(type, addresses.back(), length));
  }
  totals = forEachRow(totals, [&](ValueRange current) {
    row.prepare(builder);
    return buildStrip(builder, row, start, length, current);
  });
  for (auto [total, address] : llvm::zip(totals, addresses))
    builder.storeVector(total, address, length);
}

void RowVectorizer::buildVectorPart() {
  if (Value condition = body.getSoughtCondition())
    return forEachRow([&] { buildSearch(condition); });
  if (!areRowsShort(group) && !body.keepsColumns() && !keepsShared)
    return forEachRow([&] { buildLongRow(); });
  // The rows share the choice of a length, so their loop goes inside.
  forEachStrip({}, [&](Value start, Value length, ValueRange) {
    if (keepsShared) {
      row.scalars.map(loop.getInductionVars()[1], loop.getLowerBound()[1]);
      row.prepare(builder);
      buildSharedVectors(builder, row, start, length);
    }
    if (body.keepsColumns())
      buildColumns(start, length);
    else
      forEachRow([&] { buildShortRow(start, length); });
    return Values();
  });
}

void RowVectorizer::run() {
  if (!loop->hasAttr(kColdAttribute))
    body.reorder(RegisterPressure(body, machine, keepsShared).schedule(group));
  builder.when(buildIsNotEmpty(builder, loop), [&] {
    if (!body.getOperations().empty())
      buildVectorPart();
    if (!body.getUniformEffects().empty())
      forEachRow([&] { buildUniformEffects(); });
  });
}

void RowVectorizer::reportAccesses(DenseSet<Location> &reported) {
  IndexAnalysis &analysis = body.getAnalysis();
  for (Operation *op : body.getOperations()) {
    std::optional<Access> access = getAccess(op);
    if (!access || !body.varies(access->address))
      continue;
    bool isLinear = analysis.isLinear(access->address, 0);
    std::optional<int64_t> stride =
        analysis.getConstantStride(access->address, 0);
    if (stride == getElementBytes(access->type) || body.getBundle(op) ||
        !reported.insert(op->getLoc()).second)
      continue;

    bool isLoad = isa<LoadOp>(op);
    InFlightDiagnostic remark = emitRemark(op->getLoc());
    remark << (isLoad ? "this load " : "this store ");
    if (!isLinear)
      remark << (isLoad ? "is a gather" : "is a scatter")
             << ": its address is not linear along a row of the tile";
    else if (stride)
      remark << "is strided: its elements are " << *stride << " bytes apart";
    else
      remark << "may be strided: its stride is only known at run time";
  }
}

/// For a part of one column, whose only loop runs over the rows.
void runInOrder(scf::ParallelOp loop) {
  Builder builder(loop);
  builder.loop(loop.getLowerBound()[0], loop.getUpperBound()[0],
               loop.getStep()[0],
               [&](Value row) { builder.cloneBody(*loop.getBody(), row); });
  loop.erase();
}

struct VectorizeRows : impl::VectorizeRowsBase<VectorizeRows> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<MachineAttr> machine = MachineAttr::lookup(getOperation());
    if (failed(machine))
      return signalPassFailure();
    DenseSet<Location> reported;
    getOperation().walk([&](scf::ParallelOp loop) {
      if (loop.getNumLoops() > 2 ||
          !llvm::all_of(loop.getStep(), isOneInteger)) {
        loop.emitOpError("must be split into rows before it is vectorized");
        return signalPassFailure();
      }
      if (StoreOp carried = findCarriedStore(loop);
          carried && !IndexAnalysis(loop).dependsOn(carried.getAddress(), 0))
        return runInOrder(loop);
      RowVectorizer vectorizer(loop, *machine);
      if (remarks)
        vectorizer.reportAccesses(reported);
      vectorizer.run();
      loop.erase();
    });
  }
};

} // namespace
} // namespace tilewright::cpu
