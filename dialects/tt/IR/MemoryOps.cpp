#include "dialects/tt/IR/Dialect.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::tt {

void MaskedAccessOpInterface::restrictTo(OpBuilder &builder, Value condition) {
  Value pointers = getPtr();
  Location loc = pointers.getLoc();
  if (isa<RankedTensorType>(pointers.getType()))
    condition = SplatOp::create(builder, loc, getMaskType(pointers.getType()),
                                condition);
  if (Value mask = getMask())
    condition = arith::AndIOp::create(builder, loc, mask, condition);
  setMask(condition);
}

static LogicalResult verifyBoundaryCheck(Operation *op, Value pointer,
                                         Value mask, ArrayRef<int32_t> dims) {
  if (!isBlockPointer(pointer.getType())) {
    if (dims.empty())
      return success();
    return op->emitOpError("checks boundaries only with a block pointer");
  }
  if (mask)
    return op->emitOpError("takes no mask with a block pointer");
  size_t rank = getShape(getPointeeType(pointer.getType())).size();
  for (int32_t dim : dims)
    if (dim < 0 || static_cast<size_t>(dim) >= rank)
      return op->emitOpError("has no dimension ") << dim << " to check";
  return success();
}

LogicalResult LoadOp::verify() {
  if (getOther() && !getMask())
    return emitOpError("needs a mask to go with `other`");
  return verifyBoundaryCheck(*this, getPtr(), getMask(), getBoundaryCheck());
}

void LoadOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  effects.emplace_back(MemoryEffects::Read::get(), &getPtrMutable());
  // Keeps a volatile load from being merged, moved or dropped.
  if (getIsVolatile() || getCache() == CacheModifier::CV)
    effects.emplace_back(MemoryEffects::Write::get());
}

LogicalResult LoadOp::canonicalize(LoadOp op, PatternRewriter &rewriter) {
  if (!op.getMask())
    return failure();
  if (matchPattern(op.getMask(), m_One())) {
    rewriter.modifyOpInPlace(op, [&] {
      op.getOtherMutable().clear();
      op.getMaskMutable().clear();
    });
    return success();
  }
  if (op.getOther() && matchPattern(op.getMask(), m_Zero())) {
    rewriter.replaceOp(op, op.getOther());
    return success();
  }
  return failure();
}

LogicalResult StoreOp::verify() {
  return verifyBoundaryCheck(*this, getPtr(), getMask(), getBoundaryCheck());
}

LogicalResult StoreOp::canonicalize(StoreOp op, PatternRewriter &rewriter) {
  if (!op.getMask())
    return failure();
  if (matchPattern(op.getMask(), m_One())) {
    rewriter.modifyOpInPlace(op, [&] { op.getMaskMutable().clear(); });
    return success();
  }
  if (matchPattern(op.getMask(), m_Zero())) {
    rewriter.eraseOp(op);
    return success();
  }
  return failure();
}

LogicalResult AtomicRMWOp::verify() {
  Type element = getElementTypeOrSelf(getType());
  RMWOp kind = getAtomicRmwOp();
  if (kind != RMWOp::XCHG && isa<FloatType>(element) != (kind == RMWOp::FADD))
    return emitOpError("cannot apply ")
           << stringifyRMWOp(kind) << " to " << element;
  return success();
}

} // namespace tilewright::tt
