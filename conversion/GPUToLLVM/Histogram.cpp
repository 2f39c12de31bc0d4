// The bins of a histogram are counters in shared memory.

#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/SharedAccess.h"

namespace tilewright::simt {

void emit(KernelEmitter &e, tt::HistogramOp op) {
  Builder &b = e.b;
  const LinearLayout &bins = e.getLayout(op.getResult());
  Value *counters = e.getSharedMemory(op);
  storeShared(e, counters, bins, Values(bins.getNumRegisters(), b.getInt32(0)));
  e.emitBarrier();

  llvm::SyncScope::ID scope = e.target.getScope(b, tt::MemSyncScope::CTA);
  Value *isOwner = e.isOwner(e.getLayout(op.getSrc()));
  for (auto [reg, value] : llvm::enumerate(e.get(op.getSrc()))) {
    Value *wide = b.CreateZExt(value, b.getInt64Ty());
    Value *inRange = b.CreateICmpULT(wide, b.getInt64(bins.getNumElements()));
    Value *counts =
        b.CreateAnd({isOwner, e.getMask(op.getMask(), reg), inRange});
    // Adding zero to some bin is cheaper than a branch.
    Value *bin = b.CreateAnd(b.CreateZExtOrTrunc(value, b.getInt32Ty()),
                             bins.getNumElements() - 1);
    b.CreateAtomicRMW(llvm::AtomicRMWInst::Add,
                      b.CreateInBoundsGEP(b.getInt32Ty(), counters, bin),
                      b.CreateZExt(counts, b.getInt32Ty()), llvm::MaybeAlign(),
                      llvm::AtomicOrdering::Monotonic, scope);
  }
  e.emitBarrier();

  Values totals = loadShared(e, counters, bins, b.getInt32Ty());
  for (Value *&total : totals)
    total = b.CreateZExtOrTrunc(total, e.getElementType(op.getType()));
  e.set(op.getResult(), totals);
}

} // namespace tilewright::simt
