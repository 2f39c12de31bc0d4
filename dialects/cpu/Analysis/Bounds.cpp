#include "dialects/cpu/Analysis/Bounds.h"

using namespace mlir;

namespace tilewright::cpu {

std::optional<Bound> matchBound(arith::CmpIOp op, IndexAnalysis &analysis) {
  using Predicate = arith::CmpIPredicate;
  Predicate predicate = op.getPredicate();
  bool isLess = predicate == Predicate::slt || predicate == Predicate::sle;
  bool isStrict = predicate == Predicate::slt || predicate == Predicate::sgt;
  if (!isLess && !isStrict && predicate != Predicate::sge)
    return std::nullopt;
  Value position = op.getLhs();
  Value limit = op.getRhs();
  if (analysis.isInvariant(position)) {
    std::swap(position, limit);
    isLess = !isLess;
  }
  std::optional<unsigned> dim = analysis.getOnlyDimension(position);
  if (!analysis.isInvariant(limit) || !dim ||
      analysis.getConstantStride(position, *dim) != 1)
    return std::nullopt;
  return Bound{position, limit, *dim, isLess != isStrict, !isLess};
}

Value countBelow(Builder &builder, Value first, Value limit, bool isInclusive,
                 int64_t extent) {
  Value zero = builder.index(0);
  Value extra = builder.index(isInclusive ? 1 : 0);
  if (getElementBits(first.getType()) < 64) {
    Value from = builder.toIndex(first);
    Value to = builder.add(builder.toIndex(limit), extra);
    Value positive = builder.max(builder.sub(to, from), zero);
    return builder.min(positive, builder.index(extent));
  }
  // The distance may not fit a signed integer.
  Value distance =
      builder.toIndex(builder.sub(builder.max(limit, first), first));
  Value count = builder.add(
      distance, builder.select(builder.less(limit, first), zero, extra));
  Value hasWrapped = builder.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::ult, count, distance);
  return builder.createOrFold<arith::MinUIOp>(
      builder.select(hasWrapped, distance, count), builder.index(extent));
}

} // namespace tilewright::cpu
