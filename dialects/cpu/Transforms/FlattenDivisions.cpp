// With `y = at / width` and `x = at % width`, the pass looks at a copy of the
// nest in which `y` and `x` are loops of their own. There the usual analyses
// tell whether an address is linear in both, and a comparison is a bound on
// one.

#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/Bounds.h"
#include "dialects/cpu/Analysis/Distance.h"
#include "dialects/cpu/Analysis/LaneChoice.h"
#include "dialects/cpu/Analysis/WrapCheck.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_FLATTENDIVISIONS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// The width and the nest's length are below this, which makes the fractions in
/// `buildColumnBound` exact.
constexpr int64_t kSizeLimit = 1 << 15;

struct RowAndColumn {
  arith::DivSIOp quotient;
  arith::RemSIOp remainder;
};

/// The row and the column of a position that follows the nest's last index.
std::optional<RowAndColumn> findRowAndColumn(scf::ParallelOp nest) {
  Block &body = *nest.getBody();
  if (body.getOps<arith::RemSIOp>().empty() ||
      nest->hasAttr(kUnrolledAttribute) ||
      !llvm::all_of(nest.getUpperBound(), [](Value extent) {
        return getUpperBound(extent).value_or(kSizeLimit) < kSizeLimit;
      }))
    return std::nullopt;
  IndexAnalysis analysis(nest, Extensions::Linear);
  unsigned last = nest.getNumLoops() - 1;
  for (arith::RemSIOp remainder : body.getOps<arith::RemSIOp>()) {
    if (analysis.getOnlyDimension(remainder.getLhs()) != last ||
        analysis.getConstantStride(remainder.getLhs(), last) != 1 ||
        !analysis.isInvariant(remainder.getRhs()))
      continue;
    for (arith::DivSIOp quotient : body.getOps<arith::DivSIOp>())
      if (llvm::equal(quotient->getOperands(), remainder->getOperands()))
        return RowAndColumn{quotient, remainder};
  }
  return std::nullopt;
}

class DivisionFlattener {
public:
  DivisionFlattener(scf::ParallelOp nest, RowAndColumn division)
      : nest(nest), division(division), builder(nest),
        laneDim(nest.getNumLoops() - 1), rowDim(laneDim + 1),
        columnDim(laneDim + 2) {}

  void run();

private:
  /// Builds the replacement of a value from the indices of the flat nest.
  using Replacement = std::function<Value(ValueRange indices)>;

  void buildOrigin();
  void buildProbe();
  bool usesDivision(Value inProbe) const {
    return analysis->dependsOn(inProbe, rowDim) ||
           analysis->dependsOn(inProbe, columnDim);
  }
  bool canFlatten();
  void require(Value holds) { refuseIf(builder.negate(holds)); }
  void refuseIf(Value fails) { isUnfit = builder.either(isUnfit, fails); }
  Replacement buildAddress(Value inProbe);
  Replacement buildBound(const Bound &bound);
  Replacement buildColumnBound(const Bound &bound, Value first, Value limit,
                               Value count);
  void findReplacements();
  void buildFlatNest();

  scf::ParallelOp nest;
  RowAndColumn division;
  Builder builder;
  unsigned laneDim;
  unsigned rowDim;
  unsigned columnDim;

  /// The largest extents of the probe's loops.
  Values extents;
  Value narrowWidth;
  Value width;
  Value firstRow;
  Value firstColumn;
  Value isUnfit;

  scf::ParallelOp probe;
  IRMapping toProbe;
  std::optional<IndexAnalysis> analysis;
  IRMapping atOrigin;
  DenseMap<Value, Replacement> replacements;
};

void DivisionFlattener::buildOrigin() {
  for (Value extent : nest.getUpperBound())
    extents.push_back(builder.index(getUpperBound(extent).value()));
  IndexAnalysis flat(nest, Extensions::Linear);
  IRMapping known;
  Value position = division.quotient.getLhs();
  isUnfit = WrapCheck(builder, flat, extents, known)
                .buildForCounter(position, laneDim);
  Value first = flat.buildCopy(builder, position, known);
  narrowWidth = flat.buildCopy(builder, division.quotient.getRhs(), known);
  width = builder.toIndex(narrowWidth);
  refuseIf(builder.less(first, builder.zero(first.getType())));
  refuseIf(builder.less(width, builder.index(2)));
  require(builder.less(width, builder.index(kSizeLimit)));
  firstRow = builder.createOrFold<arith::DivUIOp>(first, narrowWidth);
  firstColumn =
      builder.toIndex(builder.sub(first, builder.mul(firstRow, narrowWidth)));
  extents.push_back(builder.add(extents[laneDim], builder.index(1)));
  extents.push_back(builder.index(kSizeLimit));
}

void DivisionFlattener::buildProbe() {
  probe = scf::ParallelOp::create(
      builder, Values(extents.size(), builder.index(0)), extents,
      Values(extents.size(), builder.index(1)));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(probe.getBody());
  SmallVector<Value> indices = probe.getInductionVars();
  Type type = firstRow.getType();
  toProbe.map(nest.getInductionVars(), indices);
  toProbe.map(
      division.quotient.getResult(),
      builder.add(firstRow, builder.castInteger(indices[rowDim], type)));
  toProbe.map(division.remainder.getResult(),
              builder.castInteger(indices[columnDim], type));
  for (Operation &op : nest.getBody()->without_terminator())
    if (&op != division.quotient && &op != division.remainder)
      builder.clone(op, toProbe);
  analysis.emplace(probe, Extensions::Linear);
}

/// Whether the addresses that use the division may be contiguous.
bool DivisionFlattener::canFlatten() {
  bool hasAny = false;
  for (Operation &op : *probe.getBody()) {
    std::optional<Access> access = getAccess(&op);
    if (!access || !usesDivision(access->address))
      continue;
    if (!analysis->isAffine(access->address) ||
        !analysis->dependsOn(access->address, rowDim) ||
        analysis->getConstantStride(access->address, columnDim) !=
            getElementBytes(access->type))
      return false;
    hasAny = true;
  }
  return hasAny && !findScalarOnlyOp(probe, *analysis);
}

DivisionFlattener::Replacement DivisionFlattener::buildAddress(Value inProbe) {
  refuseIf(WrapCheck(builder, *analysis, extents, atOrigin)
               .buildForExtensions(inProbe));
  Values strides;
  for (unsigned dim : llvm::seq(columnDim + 1))
    strides.push_back(analysis->buildStride(builder, inProbe, dim, atOrigin));
  Value step = strides.pop_back_val();
  require(builder.equal(strides.pop_back_val(), builder.mul(width, step)));
  strides[laneDim] = builder.add(strides[laneDim], step);
  Value base = builder.add(analysis->buildCopy(builder, inProbe, atOrigin),
                           builder.mul(firstColumn, step));
  return [this, base, strides](ValueRange indices) {
    Value address = base;
    for (auto [index, stride] : llvm::zip_equal(indices, strides))
      address = builder.add(address, builder.mul(index, stride));
    return address;
  };
}

/// With m = ceil(2^32 / width), the low 32 bits of `at * m` are the fraction of
/// `at / width`. So `at % width < count` just if they are below `count * m`.
DivisionFlattener::Replacement
DivisionFlattener::buildColumnBound(const Bound &bound, Value first,
                                    Value limit, Value count) {
  std::optional<int64_t> start = getConstantIntValue(first);
  std::optional<int64_t> beyond = getConstantDistance(narrowWidth, limit);
  bool holdsForAll = start && beyond && std::abs(*beyond) < kSizeLimit &&
                     *start <= *beyond + (bound.isInclusive ? 1 : 0);
  if (holdsForAll || isZeroInteger(count))
    return [=, this](ValueRange) { return builder.boolean(holdsForAll); };

  Type narrow = builder.getI32Type();
  Value most = builder.index(UINT32_MAX);
  Value unit = builder.add(builder.createOrFold<arith::DivUIOp>(most, width),
                           builder.index(1));
  // Vector units compare with a scalar by `<=` and by `>`, but not by `>=`.
  require(builder.less(builder.index(0), count));
  Value last = builder.sub(builder.mul(count, unit), builder.index(1));
  Value threshold = builder.castInteger(builder.min(last, most), narrow);
  return [=, this](ValueRange indices) -> Value {
    Value at = builder.add(firstColumn, indices[laneDim]);
    Value fraction = builder.mul(builder.castInteger(at, narrow),
                                 builder.castInteger(unit, narrow));
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::ule, fraction,
                                 threshold);
  };
}

/// Leaves out the bound's negation.
DivisionFlattener::Replacement
DivisionFlattener::buildBound(const Bound &bound) {
  refuseIf(WrapCheck(builder, *analysis, extents, atOrigin)
               .buildForCounter(bound.position, bound.dim));
  Value first = analysis->buildCopy(builder, bound.position, atOrigin);
  Value limit = analysis->buildCopy(builder, bound.limit, atOrigin);
  Value count = countBelow(builder, first, limit, bound.isInclusive,
                           getConstantIntValue(extents[bound.dim]).value());
  if (bound.dim == columnDim)
    return buildColumnBound(bound, first, limit, count);
  Value size = builder.sub(builder.mul(count, width), firstColumn);
  size = builder.min(builder.max(size, builder.index(0)), extents[laneDim]);
  return [=, this](ValueRange indices) -> Value {
    return InsideOp::create(builder, indices[laneDim], size);
  };
}

void DivisionFlattener::findReplacements() {
  for (Operation &op : nest.getBody()->without_terminator()) {
    if (std::optional<Access> access = getAccess(&op)) {
      Value address = toProbe.lookupOrDefault(access->address);
      if (usesDivision(address))
        replacements[access->address] = buildAddress(address);
    }
    auto comparison = dyn_cast<arith::CmpIOp>(op);
    if (!comparison)
      continue;
    std::optional<Bound> bound = matchBound(
        toProbe.lookup(comparison.getResult()).getDefiningOp<arith::CmpIOp>(),
        *analysis);
    if (!bound || bound->dim < rowDim)
      continue;
    replacements[comparison] = [this, isNegated = bound->isNegated,
                                build =
                                    buildBound(*bound)](ValueRange indices) {
      Value isBelow = build(indices);
      return isNegated ? builder.negate(isBelow) : isBelow;
    };
  }
}

/// Whatever else uses the row or the column still divides.
void DivisionFlattener::buildFlatNest() {
  auto flat = cast<scf::ParallelOp>(builder.clone(*nest, toProbe));
  flat->setAttr(kFlatAttribute, builder.getUnitAttr());
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(flat.getBody());
  for (Operation &op : nest.getBody()->without_terminator())
    for (Value result : op.getResults())
      if (auto found = replacements.find(result); found != replacements.end())
        toProbe.lookup(result).replaceAllUsesWith(
            found->second(flat.getInductionVars()));
}

void DivisionFlattener::run() {
  // The conditions may load, which an empty loop must not.
  auto notEmpty = scf::IfOp::create(builder, buildIsNotEmpty(builder, nest));
  builder.setInsertionPointToStart(notEmpty.thenBlock());
  buildOrigin();
  buildProbe();
  if (!canFlatten())
    return notEmpty.erase();
  findReplacements();
  probe.erase();
  toProbe.clear();
  builder.when(
      builder.unlikely(isUnfit), [&] { builder.clone(*nest); },
      [&] { buildFlatNest(); });
  nest.erase();
}

struct FlattenDivisions : impl::FlattenDivisionsBase<FlattenDivisions> {
  void runOnOperation() override {
    getOperation().walk([](scf::ParallelOp nest) {
      if (std::optional<RowAndColumn> division = findRowAndColumn(nest))
        DivisionFlattener(nest, *division).run();
    });
  }
};

} // namespace
} // namespace tilewright::cpu
