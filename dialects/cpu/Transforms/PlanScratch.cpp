#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/IR/Dialect.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_PLANSCRATCH
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// The values that may hold an address that `user` is given.
ValueRange getDerivedAddresses(Operation *user) {
  if (isa<scf::YieldOp, scf::ConditionOp>(user))
    return user->getParentOp()->getResults();
  if (isa<arith::ArithDialect, LLVM::LLVMDialect, scf::SCFDialect>(
          user->getDialect()))
    return user->getResults();
  return {};
}

/// The last operation in the block of `buffer` that may access it.
Operation *findLastAccess(ScratchOp buffer) {
  Operation *last = buffer;
  SetVector<Value> addresses;
  addresses.insert(buffer);
  for (size_t next = 0; next < addresses.size(); ++next) {
    for (Operation *user : addresses[next].getUsers()) {
      addresses.insert_range(getDerivedAddresses(user));
      Operation *ancestor = buffer->getBlock()->findAncestorOpInBlock(*user);
      if (ancestor && last->isBeforeInBlock(ancestor))
        last = ancestor;
    }
  }
  return last;
}

/// First fit, in program order, in the bytes from `base` on.
class ScratchAllocator {
public:
  explicit ScratchAllocator(int64_t base) : base(base), size(base) {}

  void planBlock(Block &block);
  int64_t getSize() const { return size; }

private:
  int64_t allocate(int64_t bytes);

  /// The end of each live buffer, by its start.
  std::map<int64_t, int64_t> live;
  int64_t base;
  int64_t size;
};

int64_t ScratchAllocator::allocate(int64_t bytes) {
  bytes = llvm::alignToPowerOf2(bytes, kCacheLineBytes);
  int64_t offset = base;
  for (auto [start, end] : live) {
    if (offset + bytes <= start)
      break;
    offset = end;
  }
  live[offset] = offset + bytes;
  size = std::max(size, offset + bytes);
  return offset;
}

void ScratchAllocator::planBlock(Block &block) {
  DenseMap<Operation *, SmallVector<int64_t>> freedAfter;
  for (Operation &op : block) {
    if (auto buffer = dyn_cast<ScratchOp>(op); buffer && !buffer.getOffset()) {
      int64_t offset = allocate(buffer.getBytesAttr().getInt());
      buffer.setOffset(offset);
      freedAfter[findLastAccess(buffer)].push_back(offset);
    }
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        planBlock(nested);
    for (int64_t offset : freedAfter.lookup(&op))
      live.erase(offset);
  }
}

struct PlanScratch : impl::PlanScratchBase<PlanScratch> {
  void runOnOperation() override {
    auto planned =
        getOperation()->getAttrOfType<IntegerAttr>(kScratchBytesAttribute);
    ScratchAllocator allocator(planned ? planned.getInt() : 0);
    allocator.planBlock(getOperation().front());
    getOperation()->setAttr(
        kScratchBytesAttribute,
        OpBuilder(&getContext()).getI64IntegerAttr(allocator.getSize()));
  }
};

} // namespace
} // namespace tilewright::cpu
