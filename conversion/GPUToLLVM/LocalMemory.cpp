// Buffers in shared memory, and their views. A buffer is the address of its
// first tile. A slice is a pair of that and the offset of its first element:
// the layout is linear, so that offset is xor'ed into those of the others.

#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/SharedAccess.h"
#include "dialects/ttg/IR/Layouts.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace tilewright::simt {

static void storeBuffer(KernelEmitter &e, mlir::Value tensor,
                        mlir::Value buffer) {
  storeShared(e, SharedView(e, buffer), locateInBuffer(e, tensor, buffer),
              e.get(tensor));
}

void emit(KernelEmitter &e, ttg::LocalAllocOp op) {
  e.set(op.getResult(), e.getSharedMemory(op));
  if (op.getSrc())
    storeBuffer(e, op.getSrc(), op.getResult());
}

void emit(KernelEmitter &e, ttg::LocalStoreOp op) {
  storeBuffer(e, op.getSrc(), op.getDst());
}

void emit(KernelEmitter &e, ttg::LocalLoadOp op) {
  e.set(op.getResult(), loadShared(e, SharedView(e, op.getSrc()),
                                   locateInBuffer(e, op, op.getSrc()),
                                   e.getElementType(op.getType())));
}

static void setView(KernelEmitter &e, mlir::TypedValue<ttg::MemDescType> buffer,
                    const SharedView &view) {
  if (!buffer.getType().isSlice())
    return e.set(buffer, view.base);
  Value *pair = llvm::PoisonValue::get(e.getElementType(buffer.getType()));
  pair = e.b.CreateInsertValue(pair, view.base, 0);
  e.set(buffer, e.b.CreateInsertValue(pair, view.origin, 1));
}

static void skipTiles(Builder &b, SharedView &view, ttg::MemDescType ring,
                      Value *count) {
  view.base = b.CreateInBoundsPtrAdd(
      view.base, b.multiply(count, b.getInt32(ttg::getTileBytes(ring))));
}

void emit(KernelEmitter &e, ttg::MemDescIndexOp op) {
  SharedView view(e, op.getSrc());
  skipTiles(e.b, view, op.getSrc().getType(), e.getScalar(op.getIndex()));
  setView(e, op.getResult(), view);
}

void emit(KernelEmitter &e, ttg::MemDescSubsliceOp op) {
  Builder &b = e.b;
  Values offsets;
  for (mlir::OpFoldResult offset : op.getOffsets()) {
    std::optional<int64_t> constant = mlir::getConstantIntValue(offset);
    offsets.push_back(constant ? b.getInt32(*constant)
                               : e.getScalar(mlir::cast<mlir::Value>(offset)));
  }
  SharedView view(e, op.getSrc());
  if (op.getType().isRing())
    skipTiles(b, view, op.getType(), offsets.front());

  SmallVector<ttg::Bases> origins = ttg::getSliceOrigins(op.getType());
  for (auto [bases, start] :
       llvm::zip_equal(origins, ArrayRef(offsets).take_back(origins.size()))) {
    Value *origin = b.combineBases(bases, start);
    view.origin = view.origin ? b.CreateXor(view.origin, origin) : origin;
  }
  setView(e, op.getResult(), view);
}

} // namespace tilewright::simt
