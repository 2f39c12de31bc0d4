#include "dialects/tt/IR/Shortage.h"
#include "dialects/ttg/Analysis/Allocation.h"
#include "dialects/ttg/Transforms/Passes.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_ALLOCATESHAREDMEMORY
#include "dialects/ttg/Transforms/Passes.h.inc"

static LogicalResult reportOverflow(const Allocation &allocation,
                                    unsigned capacity) {
  Allocation::Entry last = std::ranges::max(
      allocation.getEntries(), {},
      [](const Allocation::Entry &entry) { return entry.range.getEnd(); });
  auto total = static_cast<uint64_t>(allocation.getTotalBytes());
  return emitShortage(last.op->getLoc(), {"shared memory", total, capacity})
         << "the kernel needs " << total << " bytes of shared memory, "
         << last.range.bytes << " of them here, but the target has " << capacity
         << "; use smaller blocks or fewer stages";
}

static LogicalResult allocateSharedMemory(ModuleOp module, unsigned capacity) {
  if (failed(verifyNoBufferEscapes(module)))
    return failure();
  BufferLiveness liveness(module);
  if (LocalAllocOp buffer = liveness.getOverlappingAllocation())
    return buffer.emitOpError(
        "runs again while the buffer of an earlier trip may still be in use; "
        "allocate a ring before the loop");
  Allocation allocation(module, liveness, capacity);
  if (std::cmp_greater(allocation.getTotalBytes(), capacity))
    return reportOverflow(allocation, capacity);

  Builder builder(module);
  module.walk([](Operation *op) { op->removeAttr(kSharedRangeAttr); });
  for (const auto &[op, live, range] : allocation.getEntries())
    op->setAttr(kSharedRangeAttr, builder.getDenseI32ArrayAttr(
                                      {static_cast<int32_t>(range.offset),
                                       static_cast<int32_t>(range.bytes)}));
  module->setAttr(kSharedBytesAttr,
                  builder.getI32IntegerAttr(
                      static_cast<int32_t>(allocation.getTotalBytes())));
  return success();
}

namespace {

struct AllocateSharedMemoryPass
    : impl::AllocateSharedMemoryBase<AllocateSharedMemoryPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(allocateSharedMemory(getOperation(), capacity)))
      signalPassFailure();
  }
};

} // namespace

} // namespace tilewright::ttg
