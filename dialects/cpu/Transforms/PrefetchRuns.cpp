#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/IR/Builder.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_PREFETCHRUNS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

constexpr int64_t kPageBytes = 4096;

/// One trip's share of a run of memory.
struct RunAccess {
  Operation *op;
  Value address;
  VectorType type;
};

std::optional<RunAccess> getContiguousAccess(Operation *op) {
  if (auto load = dyn_cast<VectorLoadOp>(op); load && !load.getStride())
    return RunAccess{op, load.getAddress(), load.getType()};
  if (auto store = dyn_cast<VectorStoreOp>(op); store && !store.getStride())
    return RunAccess{op, store.getAddress(), store.getValue().getType()};
  return std::nullopt;
}

bool isInScratch(Value address) {
  while (auto sum = address.getDefiningOp<arith::AddIOp>())
    address = sum.getLhs();
  return address.getDefiningOp<ScratchOp>() != nullptr;
}

/// Where the loop's run of the caller's memory starts; null if there is none.
Value findRunStart(scf::ForOp loop, Value address) {
  auto sum = address.getDefiningOp<arith::AddIOp>();
  if (!sum || !address.getType().isIndex() || isInScratch(address) ||
      !loop.isDefinedOutsideOfLoop(sum.getLhs()))
    return nullptr;
  return sum.getLhs();
}

size_t countLoopWork(const RunAccess &access) {
  return access.op->getBlock()->getOperations().size();
}

void prefetchNextPage(const RunAccess &access) {
  constexpr uint32_t kKeepInAllCaches = 3;
  constexpr uint32_t kDataCache = 1;
  Builder builder(access.op);
  Value pointer = LLVM::IntToPtrOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(),
      builder.castInteger(access.address, builder.getI64Type()));
  int64_t bytes = access.type.getNumElements() *
                  access.type.getElementTypeBitWidth() / CHAR_BIT;
  for (int64_t line = 0; line < bytes; line += kCacheLineBytes) {
    Value ahead = LLVM::GEPOp::create(
        builder, pointer.getType(), builder.getI8Type(), pointer,
        ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(kPageBytes + line)});
    LLVM::Prefetch::create(builder, ahead, isa<VectorStoreOp>(access.op),
                           kKeepInAllCaches, kDataCache);
  }
}

struct PrefetchRuns : impl::PrefetchRunsBase<PrefetchRuns> {
  void runOnOperation() override {
    llvm::MapVector<Value, RunAccess> busiest;
    getOperation().walk([&](scf::ForOp loop) {
      if (loop->getParentOfType<LoopLikeOpInterface>())
        return;
      for (Operation &op : *loop.getBody()) {
        std::optional<RunAccess> access = getContiguousAccess(&op);
        Value start = access ? findRunStart(loop, access->address) : nullptr;
        if (!start || !access->type.getElementType().isIntOrFloat())
          continue;
        RunAccess &chosen = busiest.insert({start, *access}).first->second;
        if (countLoopWork(*access) > countLoopWork(chosen))
          chosen = *access;
      }
    });
    for (const RunAccess &access : llvm::make_second_range(busiest))
      prefetchNextPage(access);
  }
};

} // namespace
} // namespace tilewright::cpu
