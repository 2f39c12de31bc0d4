#include "dialects/cpu/Analysis/WrapCheck.h"

#include "dialects/cpu/Analysis/ValueRange.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

void findExtensions(const IndexAnalysis &analysis, Value value, unsigned dim,
                    SetVector<Operation *> &extensions) {
  SetVector<Value> parts;
  parts.insert(value);
  for (size_t next = 0; next < parts.size(); ++next) {
    Operation *op = parts[next].getDefiningOp();
    if (!op || !analysis.dependsOn(parts[next], dim))
      continue;
    if (isExtension(op))
      extensions.insert(op);
    parts.insert_range(op->getOperands());
  }
}

/// Whether `first`, and all that lies up to `below` under it and up to `above`
/// over it, certainly fits its type.
static bool hasRoom(Value first, bool isSigned, int64_t below, int64_t above) {
  llvm::ConstantRange range = getValueRange(first, isSigned);
  if (!isSigned)
    return range.getUnsignedMin().uge(below) &&
           (~range.getUnsignedMax()).uge(above);
  unsigned bits = range.getBitWidth();
  return (range.getSignedMin() - APInt::getSignedMinValue(bits)).uge(below) &&
         (APInt::getSignedMaxValue(bits) - range.getSignedMax()).uge(above);
}

Value WrapCheck::buildForExtension(Operation *extension) {
  Value narrow = extension->getOperand(0);
  Value zero = builder.index(0);
  Value below = zero;
  Value above = zero;
  for (auto [dim, extent] : llvm::enumerate(extents)) {
    Value stride = analysis.buildStride(builder, narrow, dim, atOrigin);
    Value reach = builder.mul(stride, builder.sub(extent, builder.index(1)));
    Value backwards = builder.min(reach, zero);
    below = builder.sub(below, backwards);
    above = builder.add(above, builder.sub(reach, backwards));
  }

  bool isSigned = !isa<arith::ExtUIOp>(extension);
  std::optional<int64_t> knownBelow = getConstantIntValue(below);
  std::optional<int64_t> knownAbove = getConstantIntValue(above);
  if (knownBelow && knownAbove &&
      hasRoom(analysis.buildCopy(builder, narrow, atOrigin), isSigned,
              *knownBelow, *knownAbove))
    return builder.boolean(false);

  // One comparison tests both ends. Its other terms rarely change in a loop.
  int64_t count = int64_t{1} << getElementBits(narrow.getType());
  Value first = builder.toIndex(
      analysis.buildCopy(builder, extension->getResult(0), atOrigin));
  Value least = builder.add(below, builder.index(isSigned ? -count / 2 : 0));
  Value room = builder.sub(builder.index(count), builder.add(below, above));
  return builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::uge,
                                             builder.sub(first, least),
                                             builder.max(room, zero));
}

Value WrapCheck::buildForExtensions(Value value) {
  SetVector<Operation *> extensions;
  for (unsigned dim : llvm::seq(extents.size()))
    findExtensions(analysis, value, dim, extensions);
  Value wraps = builder.boolean(false);
  for (Operation *extension : extensions)
    wraps = builder.either(wraps, buildForExtension(extension));
  return wraps;
}

Value WrapCheck::buildForCounter(Value value, unsigned dim) {
  Value wraps = buildForExtensions(value);
  Value first = analysis.buildCopy(builder, value, atOrigin);
  int64_t reach = getConstantIntValue(extents[dim]).value() - 1;
  if (hasRoom(first, /*isSigned=*/true, 0, reach))
    return wraps;
  Type type = first.getType();
  Value limit =
      builder.integer(type, llvm::maxIntN(getElementBits(type)) - reach);
  return builder.either(wraps, builder.less(limit, first));
}

} // namespace tilewright::cpu
