#include "dialects/tt/IR/Dialect.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::tt {

LogicalResult BitcastOp::verify() {
  Type from = getElementTypeOrSelf(getSrc());
  Type to = getElementTypeOrSelf(getType());
  if (isa<PointerType>(from) != isa<PointerType>(to))
    return emitOpError("cannot cast between a pointer and a number");
  if (getElementBitWidth(from) != getElementBitWidth(to))
    return emitOpError("cannot change the width, from ")
           << from << " to " << to;
  return success();
}

OpFoldResult BitcastOp::fold(FoldAdaptor) {
  if (getSrc().getType() == getType())
    return getSrc();
  auto inner = getSrc().getDefiningOp<BitcastOp>();
  if (inner && inner.getSrc().getType() == getType())
    return inner.getSrc();
  return {};
}

LogicalResult FpToFpOp::verify() {
  bool narrows =
      getElementBitWidth(getType()) < getElementBitWidth(getSrc().getType());
  if (narrows && !getRounding())
    return emitOpError("needs a rounding mode to narrow");
  return success();
}

OpFoldResult FpToFpOp::fold(FoldAdaptor adaptor) {
  if (getSrc().getType() == getType())
    return getSrc();
  // Zero is the usual `other` of a load, and backends have fast paths for it.
  if (adaptor.getSrc() && matchPattern(adaptor.getSrc(), m_PosZeroFloat()))
    return Builder(getContext()).getZeroAttr(getType());
  return {};
}

OpFoldResult AddPtrOp::fold(FoldAdaptor adaptor) {
  if (adaptor.getOffset() && matchPattern(adaptor.getOffset(), m_Zero()))
    return getPtr();
  return {};
}

LogicalResult ElementwiseInlineAsmOp::verify() {
  if (getPackedElementAttr().getInt() < 1)
    return emitOpError("needs a positive packed_element");
  if (getNumResults() == 0)
    return emitOpError("needs a result");
  return success();
}

/// The element type of each of `types`, `pack` times over.
static SmallVector<Type> getPackedTypes(TypeRange types, unsigned pack) {
  SmallVector<Type> packed;
  for (Type type : types)
    packed.append(pack, getElementTypeOrSelf(type));
  return packed;
}

LogicalResult MapElementwiseOp::verifyRegions() {
  if (getSrcs().empty())
    return emitOpError("needs an operand");
  unsigned pack = getPack();
  if (!llvm::isPowerOf2_32(pack) ||
      pack > getElementCount(getSrcs().front().getType()))
    return emitOpError("needs a pack that divides its number of elements");

  if (!llvm::equal(getScalarOp().getArgumentTypes(),
                   getPackedTypes(getOperandTypes(), pack)))
    return emitOpError("needs ") << pack << " region arguments per operand";
  for (auto exit : getScalarOp().getOps<MapElementwiseReturnOp>())
    if (!llvm::equal(exit.getOperandTypes(),
                     getPackedTypes(getResultTypes(), pack)))
      return exit.emitOpError("needs ") << pack << " values per result";
  return success();
}

} // namespace tilewright::tt
