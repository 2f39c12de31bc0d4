#include "dialects/cpu/Analysis/Clamps.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// An operation that gives `position` for as long as that is below a limit. The
/// position rises by one with each step along `dim`.
struct Clamp {
  Operation *op;
  Value position;
  Value limit;
  unsigned dim;
};

std::optional<Clamp> matchClamp(Operation *op, IndexAnalysis &analysis) {
  auto select = dyn_cast<arith::SelectOp>(op);
  auto inside =
      select ? select.getCondition().getDefiningOp<InsideOp>() : nullptr;
  if (!inside && !isa<arith::RemSIOp, arith::MinSIOp>(op))
    return std::nullopt;
  Value position = inside ? select.getTrueValue() : op->getOperand(0);
  Value limit = inside ? inside.getSize() : op->getOperand(1);
  // The clamp of a neighbour, as in `minimum(rows + 1, m - 1)`, is there to
  // act.
  Operation *shift = position.getDefiningOp();
  if (isa_and_present<arith::AddIOp, arith::SubIOp>(shift) &&
      getConstantIntValue(shift->getOperand(1)).value_or(0) != 0)
    return std::nullopt;
  std::optional<unsigned> dim = analysis.getOnlyDimension(position);
  if (!dim || analysis.getOnlyDimension(op->getResult(0)) != dim ||
      analysis.getConstantStride(position, *dim) != 1 ||
      !analysis.isInvariant(limit))
    return std::nullopt;
  return Clamp{op, position, limit, *dim};
}

/// The arguments, program ids and loaded scalars that `value` is computed from.
DenseSet<Value> findSources(Value value) {
  DenseSet<Value> sources;
  SetVector<Value> parts;
  parts.insert(value);
  for (size_t next = 0; next < parts.size(); ++next) {
    Operation *op = parts[next].getDefiningOp();
    if (op && (isa<arith::ArithDialect>(op->getDialect()) ||
               isa<InsideOp, linalg::IndexOp>(op)))
      parts.insert_range(op->getOperands());
    else
      sources.insert(parts[next]);
  }
  return sources;
}

/// Whether `clamp` leaves the first `count` positions as they are.
Value buildIsIdle(Builder &builder, const IndexAnalysis &analysis,
                  const Clamp &clamp, Value count) {
  IRMapping atOrigin;
  auto copy = [&](Value value) {
    return builder.toIndex(analysis.buildCopy(builder, value, atOrigin));
  };
  auto isAtMost = [&](Value lhs, Value rhs) {
    return builder.negate(builder.less(rhs, lhs));
  };
  Value limit = copy(clamp.limit);
  if (isa<arith::SelectOp>(clamp.op))
    return isAtMost(count, limit);
  Value zero = builder.index(0);
  Value first = copy(clamp.position);
  Value reach =
      builder.sub(count, builder.index(isa<arith::MinSIOp>(clamp.op)));
  Value fits = isAtMost(zero, first);
  fits = builder.both(fits, isAtMost(first, limit));
  fits = builder.both(fits, isAtMost(reach, builder.sub(limit, first)));
  return builder.either(fits, builder.equal(count, zero));
}

} // namespace

std::optional<Unclamped> removeClamps(linalg::GenericOp nest, LoadOp load,
                                      ArrayRef<Value> demand) {
  IndexAnalysis analysis(nest, Extensions::Linear);
  Builder outside(nest);
  Builder inside(load);
  Value differs = outside.boolean(false);
  IRMapping unclamped;
  auto isUnclamped = [&](Value value) { return unclamped.contains(value); };
  auto earlier = llvm::make_range(nest.getBody()->begin(), load->getIterator());
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(earlier))) {
    std::optional<Clamp> clamp = matchClamp(op, analysis);
    // A clamp that knows more than the store's mask is likely there to act, as
    // in a ring buffer. The test would then send every tile down the slow path.
    if (clamp && demand[clamp->dim] &&
        llvm::set_is_subset(findSources(op->getResult(0)),
                            findSources(demand[clamp->dim]))) {
      Value isIdle = buildIsIdle(outside, analysis, *clamp, demand[clamp->dim]);
      differs = outside.either(differs, outside.negate(isIdle));
      unclamped.map(op->getResult(0), clamp->position);
    } else if (llvm::any_of(op->getOperands(), isUnclamped)) {
      inside.clone(*op, unclamped);
    }
  }
  if (!isUnclamped(load.getAddress()))
    return std::nullopt;
  return Unclamped{unclamped.lookup(load.getAddress()), differs};
}

} // namespace tilewright::cpu
