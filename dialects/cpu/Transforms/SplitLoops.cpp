#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/LaneChoice.h"
#include "dialects/tt/IR/Walk.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_SPLITLOOPS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

constexpr int64_t kJammedRows = 4;
constexpr size_t kMaxJammedOps = 32;
/// Beyond this, masks cost little next to the rest, and copies of the body
/// much.
constexpr size_t kMaxSplitOps = 400;

std::optional<unsigned> getBoundedDimension(InsideOp inside,
                                            scf::ParallelOp nest) {
  auto index = dyn_cast<BlockArgument>(inside.getIndex());
  if (!index || index.getOwner() != nest.getBody())
    return std::nullopt;
  return index.getArgNumber();
}

/// Whether it is the elements from the size onwards that are of interest.
bool isLowerBound(InsideOp inside) {
  return llvm::all_of(inside->getUsers(), [](Operation *user) {
    return user->getNumResults() == 1 && getNegated(user->getResult(0));
  });
}

/// Ends each loop at a size that masks all the nest's effects, and drops the
/// masks that the loop's end then implies.
void trimToMasks(scf::ParallelOp nest) {
  Block &body = *nest.getBody();
  Builder builder(nest);
  for (InsideOp inside : llvm::to_vector(body.getOps<InsideOp>())) {
    std::optional<unsigned> dim = getBoundedDimension(inside, nest);
    if (!dim)
      continue;
    auto isMasked = [&](Operation &op) {
      if (auto store = dyn_cast<StoreOp>(op))
        return llvm::is_contained(getConjuncts(store.getMask()),
                                  inside.getResult());
      return isa<LoadOp>(op) || isMemoryEffectFree(&op);
    };
    OpOperand &end = nest.getUpperBoundMutable()[*dim];
    if (end.get() != inside.getSize()) {
      if (!llvm::all_of(body.without_terminator(), isMasked))
        continue;
      end.set(builder.min(inside.getSize(), end.get()));
    }
    inside.replaceAllUsesWith(builder.boolean(true));
    inside.erase();
  }
}

class NestSplitter {
public:
  explicit NestSplitter(scf::ParallelOp nest)
      : nest(nest), body(*nest.getBody()), analysis(nest, Extensions::Linear),
        builder(nest), machine(MachineAttr::lookupOrPlain(nest)),
        extents(nest.getUpperBound()) {}

  /// Gives the operation that keeps the nest scalar, if one does.
  Operation *run();

private:
  /// What the bounds masks along one dimension are in a part of its range.
  enum class Part : uint8_t { Inside, Edge, Outside };

  struct Span {
    Value begin;
    Value end;
    Part part = Part::Inside;
    /// How many rows one iteration takes: a power of two.
    int64_t count = 1;
    bool isBorder = false;
  };

  Value getRowIndex() { return body.getArgument(outerDims.back()); }
  void mergeRows();
  bool sharesLoadsBetweenRows();
  bool prefersStridedSegments();
  SmallVector<Span> split(unsigned dim, Value isInside);
  Value areOuterIndicesInside();
  void buildOuterLoops(ArrayRef<unsigned> dims, function_ref<void()> inner);
  void buildPlane();
  void buildRows(Span rows);
  void buildParts(Span rows);
  void buildPart(Span lanes, Span rows);
  void cloneOp(Operation &op, Span lanes, Span rows, IRMapping &mapping);

  scf::ParallelOp nest;
  Block &body;
  /// Its strides only guide choices, so it may overlook wraps.
  IndexAnalysis analysis;
  Builder builder;
  MachineAttr machine;
  Values extents;
  unsigned laneDim = 0;
  /// Whether several rows at a time give the fields of strided stores.
  bool joinsStores = false;
  /// The last of them runs over the rows.
  SmallVector<unsigned> outerDims;
  IRMapping outerIndices;
};

void NestSplitter::mergeRows() {
  if (outerDims.empty() || !areRowsAdjacent(nest, outerDims.back(), laneDim))
    return;
  unsigned row = outerDims.pop_back_val();
  extents[laneDim] = builder.mul(extents[row], extents[laneDim]);
  outerIndices.map(body.getArgument(row), builder.index(0));
}

/// Whether this reduces each row, with an operand that all rows have in common.
bool NestSplitter::sharesLoadsBetweenRows() {
  if (body.getOperations().size() > kMaxJammedOps ||
      !body.getOps<StoreOp>().empty())
    return false;
  // The vectorizer keeps a short operand in registers for all the rows.
  constexpr int64_t kLaneBits = 32;
  std::optional<int64_t> length = getUpperBound(extents[laneDim]);
  if (machine.getScalable() && length &&
      *length * kLaneBits <=
          int64_t{machine.getMaxGroup()} * machine.getRegisterBits())
    return false;
  auto variesOnlyWith = [&](Value address, unsigned dim, unsigned notDim) {
    return analysis.dependsOn(address, dim) &&
           !analysis.dependsOn(address, notDim);
  };
  unsigned row = outerDims.back();
  return getUpperBound(extents[row]) >= kJammedRows &&
         llvm::any_of(body.getOps<AccumulateOp>(),
                      [&](AccumulateOp op) {
                        return variesOnlyWith(op.getAddress(), row, laneDim);
                      }) &&
         llvm::any_of(body.getOps<LoadOp>(), [&](LoadOp op) {
           return variesOnlyWith(op, laneDim, row);
         });
}

/// A transposition must stride on one side. A store can do that for several
/// neighbours at once, which takes fewer cycles for each.
bool NestSplitter::prefersStridedSegments() {
  static_assert(kJammedRows == kStridedFields);
  if (nest.getNumLoops() < 2 || !machine.getScalable() ||
      machine.getMaxFields() < kStridedFields ||
      nest->hasAttr(kColdAttribute) || findCarriedStore(nest) ||
      body.getOperations().size() > kMaxJammedOps)
    return false;
  unsigned last = nest.getNumLoops() - 1;
  return getUpperBound(extents[last]) >= 2 * kEnoughLanes &&
         getUpperBound(extents[last - 1]) >= 2 * kEnoughLanes &&
         transposes(nest, analysis, last - 1, last);
}

void NestSplitter::buildOuterLoops(ArrayRef<unsigned> dims,
                                   function_ref<void()> inner) {
  if (dims.empty())
    return inner();
  Value zero = builder.index(0);
  builder.loop(zero, extents[dims[0]], builder.index(1), [&](Value index) {
    outerIndices.map(body.getArgument(dims[0]), index);
    buildOuterLoops(dims.drop_front(), inner);
  });
}

void NestSplitter::cloneOp(Operation &op, Span lanes, Span rows,
                           IRMapping &mapping) {
  auto inside = dyn_cast<InsideOp>(op);
  std::optional<unsigned> dim =
      inside ? getBoundedDimension(inside, nest) : std::nullopt;
  Part part = Part::Edge;
  if (dim == laneDim)
    part = lanes.part;
  else if (dim && (dim == outerDims.back() || rows.part == Part::Inside))
    part = rows.part;

  if (part == Part::Inside)
    mapping.map(inside.getResult(), builder.boolean(!isLowerBound(inside)));
  else if (part == Part::Outside && !isLowerBound(inside))
    mapping.map(inside.getResult(), builder.boolean(false));
  else
    builder.clone(op, mapping);
}

/// Without an end, `rows` stands for the rows at the current outer indices.
void NestSplitter::buildPart(Span lanes, Span rows) {
  Values begins{lanes.begin};
  Values ends{lanes.end};
  if (rows.end) {
    // Every loop has a step of one, so that either may supply the lanes.
    begins.push_back(builder.index(0));
    ends.push_back(builder.createOrFold<arith::ShRUIOp>(
        builder.sub(rows.end, rows.begin),
        builder.index(llvm::Log2_64(rows.count))));
  }
  Values steps(begins.size(), builder.index(1));
  auto loop = scf::ParallelOp::create(builder, begins, ends, steps);
  if (nest->hasAttr(kColdAttribute) || lanes.part != Part::Inside)
    loop->setAttr(kColdAttribute, builder.getUnitAttr());
  if (lanes.isBorder)
    loop->setAttr(kBorderAttribute, builder.getUnitAttr());

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  IRMapping mapping = outerIndices;
  mapping.map(body.getArgument(laneDim), loop.getInductionVars()[0]);
  if (rows.end)
    mapping.map(getRowIndex(),
                builder.add(rows.begin, builder.mul(loop.getInductionVars()[1],
                                                    rows.count)));
  for (Operation &op : body.without_terminator())
    cloneOp(op, lanes, rows, mapping);

  // Later rows reuse whatever does not depend on the row.
  for (int64_t later = 1; later < rows.count; ++later) {
    Value previous = mapping.lookup(getRowIndex());
    mapping.map(getRowIndex(), builder.add(previous, builder.index(1)));
    for (Operation &op : body.without_terminator())
      if (op.getNumResults() == 0 ||
          analysis.dependsOn(op.getResult(0), outerDims.back()))
        cloneOp(op, lanes, rows, mapping);
  }
}

/// Splits `dim` at its greatest lower bound, and at its least and its greatest
/// upper bound. Nothing is inside unless `isInside` holds.
SmallVector<NestSplitter::Span> NestSplitter::split(unsigned dim,
                                                    Value isInside) {
  Value zero = builder.index(0);
  Value extent = extents[dim];
  if (body.getOperations().size() > kMaxSplitOps)
    return {Span{zero, extent, Part::Edge}};

  SetVector<Value> starts;
  SetVector<Value> sizes;
  for (InsideOp inside : body.getOps<InsideOp>())
    if (getBoundedDimension(inside, nest) == dim)
      (isLowerBound(inside) ? starts : sizes).insert(inside.getSize());

  Value least = extent;
  Value most = sizes.empty() ? extent : Value();
  for (Value size : sizes) {
    Value clipped = builder.min(size, extent);
    least = most ? builder.min(least, clipped) : clipped;
    most = most ? builder.max(most, clipped) : clipped;
  }
  least = builder.select(isInside, least, zero);
  Value first = zero;
  for (Value start : starts)
    first = builder.max(first, builder.min(start, least));

  // The taps of a stencil have bounds on both sides, which differ by little.
  bool isBorder =
      !starts.empty() && sizes.size() > 1 && !nest->hasAttr(kFlatAttribute);
  SmallVector<Span> spans{{zero, first, Part::Edge, 1, isBorder},
                          {first, least, Part::Inside},
                          {least, most, Part::Edge, 1, isBorder},
                          {most, extent, Part::Outside}};
  llvm::erase_if(spans, [](Span span) { return span.begin == span.end; });
  return spans;
}

/// Whether the loops around the rows are within their bounds.
Value NestSplitter::areOuterIndicesInside() {
  Value result = builder.boolean(true);
  for (InsideOp inside : body.getOps<InsideOp>()) {
    std::optional<unsigned> dim = getBoundedDimension(inside, nest);
    if (!dim || dim == laneDim || dim == outerDims.back())
      continue;
    Value isBelow =
        builder.less(outerIndices.lookup(inside.getIndex()), inside.getSize());
    result = builder.both(result, isLowerBound(inside) ? builder.negate(isBelow)
                                                       : isBelow);
  }
  return result;
}

/// Only the rows that are inside their bounds are worth splitting.
void NestSplitter::buildParts(Span rows) {
  if (rows.part != Part::Inside)
    return buildPart({builder.index(0), extents[laneDim], Part::Edge}, rows);
  for (Span lanes : split(laneDim, builder.boolean(true)))
    buildPart(lanes, rows);
}

/// The loop over rows is left to the vectorizer, unless their order matters.
void NestSplitter::buildRows(Span rows) {
  if (!scatters(nest, analysis))
    return buildParts(rows);
  builder.loop(rows.begin, rows.end, builder.index(1), [&](Value row) {
    outerIndices.map(getRowIndex(), row);
    buildParts({.part = rows.part});
  });
}

/// All the rows at the current indices of the loops around them.
void NestSplitter::buildPlane() {
  for (Span rows : split(outerDims.back(), areOuterIndicesInside())) {
    if (rows.part == Part::Inside &&
        (joinsStores || sharesLoadsBetweenRows())) {
      Value count = builder.createOrFold<arith::AndIOp>(
          builder.sub(rows.end, rows.begin), builder.index(-kJammedRows));
      Value end = builder.add(rows.begin, count);
      buildRows({rows.begin, end, Part::Inside, kJammedRows});
      nest->setAttr(kColdAttribute, builder.getUnitAttr());
      rows.begin = end;
    }
    buildRows(rows);
  }
}

Operation *NestSplitter::run() {
  outerDims = llvm::to_vector(llvm::seq(nest.getNumLoops()));
  if (Operation *obstacle = findScalarOnlyOp(nest, analysis)) {
    buildOuterLoops(outerDims, [&] {
      for (Operation &op : body.without_terminator())
        builder.clone(op, outerIndices);
    });
    return obstacle;
  }

  joinsStores = prefersStridedSegments();
  laneDim = joinsStores ? nest.getNumLoops() - 2
                        : chooseLaneDimension(nest, analysis, machine);
  llvm::erase(outerDims, laneDim);
  mergeRows();
  if (outerDims.empty())
    buildParts({});
  else
    buildOuterLoops(ArrayRef(outerDims).drop_back(), [&] { buildPlane(); });
  return nullptr;
}

StringRef explainScalar(Operation *obstacle) {
  if (isa<PrintOp>(obstacle))
    return "it prints";
  if (isa<StoreOp>(obstacle))
    return "each element depends on the one before it";
  if (isa<AccumulateOp>(obstacle))
    return "several elements may count towards the same bin";
  auto isFromAtomic = [](Operation *op) {
    return op->getDialect()->getNamespace() == "llvm";
  };
  if (tt::anyOp(obstacle, isFromAtomic))
    return "atomic operations have no vector form";
  return "its combining function has control flow or effects";
}

struct SplitLoops : impl::SplitLoopsBase<SplitLoops> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](scf::ParallelOp nest) {
      trimToMasks(nest);
      Operation *obstacle = NestSplitter(nest).run();
      if (obstacle && remarks)
        emitRemark(obstacle->getLoc())
            << "this loop stays scalar: " << explainScalar(obstacle);
      nest.erase();
    });
  }
};

} // namespace
} // namespace tilewright::cpu
