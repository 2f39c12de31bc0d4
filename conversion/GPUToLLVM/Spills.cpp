// Spill buffers, in a lane's private memory.

#include "conversion/GPUToLLVM/Lowerings.h"

namespace tilewright::simt {

namespace {
/// A slot of a spill buffer is an array of vectors.
struct SpillSlot {
  SpillSlot(KernelEmitter &e, mlir::Type tensor)
      : element(e.b.getStorageType(e.getElementType(tensor))) {
    unsigned registers = e.getLayout(tensor).getNumRegisters();
    run = std::min(registers, kMaxAccessBits / e.b.getBitWidth(element));
    type =
        llvm::ArrayType::get(e.b.getPackedType(element, run), registers / run);
  }

  llvm::Type *element;
  unsigned run;
  llvm::ArrayType *type;
};
} // namespace

static Value *getSpillAddress(KernelEmitter &e, const SpillSlot &slot,
                              mlir::Value buffer, mlir::Value index,
                              unsigned vector) {
  return e.b.CreateInBoundsGEP(slot.type, e.getScalar(buffer),
                               {e.getScalar(index), e.b.getInt32(vector)});
}

void emit(KernelEmitter &e, ttg::SpillAllocOp op) {
  if (op->use_empty())
    return;
  mlir::Operation *user = *op->user_begin();
  auto store = mlir::dyn_cast<ttg::SpillStoreOp>(user);
  SpillSlot slot(e, store ? store.getValue().getType()
                          : user->getResult(0).getType());
  e.set(op.getResult(),
        e.b.createVariable(llvm::ArrayType::get(slot.type, op.getSlots())));
}

void emit(KernelEmitter &e, ttg::SpillStoreOp op) {
  SpillSlot slot(e, op.getValue().getType());
  Values values = e.b.toStorage(e.get(op.getValue()));
  for (unsigned vector = 0; vector < slot.type->getNumElements(); ++vector)
    e.b.CreateStore(
        e.b.pack(ArrayRef(values).slice(size_t{vector} * slot.run, slot.run)),
        getSpillAddress(e, slot, op.getBuffer(), op.getSlot(), vector));
}

void emit(KernelEmitter &e, ttg::SpillLoadOp op) {
  SpillSlot slot(e, op.getType());
  Values values;
  for (unsigned vector = 0; vector < slot.type->getNumElements(); ++vector) {
    Value *packed = e.b.CreateLoad(
        slot.type->getElementType(),
        getSpillAddress(e, slot, op.getBuffer(), op.getSlot(), vector));
    llvm::append_range(values, e.b.unpack(packed, slot.element));
  }
  e.set(op.getResult(),
        e.b.fromStorage(values, e.getElementType(op.getType())));
}

} // namespace tilewright::simt
