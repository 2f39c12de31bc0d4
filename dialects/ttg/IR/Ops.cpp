// Checks, folds and text of the operations, apart from views of buffers.

#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/IR/Layouts.h"

using namespace mlir;

namespace tilewright::ttg {

bool ConvertLayoutOp::areCastCompatible(TypeRange inputs, TypeRange outputs) {
  auto from = dyn_cast<RankedTensorType>(inputs.front());
  auto to = dyn_cast<RankedTensorType>(outputs.front());
  return from && to && from.cloneWithEncoding(to.getEncoding()) == to;
}

OpFoldResult ConvertLayoutOp::fold(FoldAdaptor /*adaptor*/) {
  if (getSrc().getType() == getType())
    return getSrc();
  if (auto earlier = getSrc().getDefiningOp<ConvertLayoutOp>()) {
    getSrcMutable().assign(earlier.getSrc());
    return getResult();
  }
  return {};
}

static LogicalResult verifyFills(Operation *op, RankedTensorType tensor,
                                 MemDescType buffer) {
  if (buffer.isRing())
    return op->emitOpError("needs one tile, not a ring; use ttg.memdesc_index");
  if (tensor.getShape() != buffer.getShape() ||
      tensor.getElementType() != buffer.getElementType())
    return op->emitOpError("needs a tensor with the buffer's shape and type");
  return success();
}

LogicalResult LocalAllocOp::verify() {
  if (getType().getShape() != getType().getAllocShape())
    return emitOpError("makes a whole buffer, not a slice");
  return getSrc() ? verifyFills(*this, getSrc().getType(), getType())
                  : success();
}

void LocalAllocOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  OpResult buffer = getOperation()->getOpResult(0);
  effects.emplace_back(MemoryEffects::Allocate::get(), buffer,
                       SharedMemory::get());
  if (getSrc())
    effects.emplace_back(MemoryEffects::Write::get(), buffer,
                         SharedMemory::get());
}

LogicalResult LocalStoreOp::verify() {
  return verifyFills(*this, getSrc().getType(), getDst().getType());
}

LogicalResult LocalLoadOp::verify() {
  return verifyFills(*this, getType(), getSrc().getType());
}

LogicalResult AsyncCopyOp::verify() {
  RankedTensorType pointers = getPtr().getType();
  if (!isa<tt::PointerType>(pointers.getElementType()))
    return emitOpError("needs a tensor of pointers");
  return verifyFills(*this,
                     cast<RankedTensorType>(tt::getPointeeType(pointers)),
                     getDst().getType());
}

ParseResult BarrierOp::parse(OpAsmParser &parser, OperationState &result) {
  do {
    StringRef space;
    if (parser.parseKeyword(&space))
      return failure();
  } while (succeeded(parser.parseOptionalVerticalBar()));
  return parser.parseOptionalAttrDict(result.attributes);
}

void BarrierOp::print(OpAsmPrinter &printer) {
  printer << " all";
  printer.printOptionalAttrDict((*this)->getAttrs());
}

LogicalResult SpillAllocOp::verify() {
  SmallVector<Type> types;
  for (Operation *user : getResult().getUsers()) {
    if (auto store = dyn_cast<SpillStoreOp>(user))
      types.push_back(store.getValue().getType());
    else if (auto load = dyn_cast<SpillLoadOp>(user))
      types.push_back(load.getType());
    else
      return emitOpError("can only be stored to and loaded from");
  }
  if (!llvm::all_equal(types))
    return emitOpError("holds tensors of one type only");
  return success();
}

} // namespace tilewright::ttg
