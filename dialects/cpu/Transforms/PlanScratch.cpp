#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/IR/Builder.h"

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

/// The end of each live buffer, by its start.
using LiveBuffers = std::map<int64_t, int64_t>;

/// The first place that has room for `bytes`.
int64_t findFirstFit(const LiveBuffers &live, int64_t bytes) {
  int64_t offset = 0;
  for (auto [start, end] : live) {
    if (offset + bytes <= start)
      break;
    offset = end;
  }
  return offset;
}

/// Gives the size of the area.
int64_t planBuffers(func::FuncOp function) {
  int64_t size = 0;
  LiveBuffers live;
  DenseMap<Operation *, SmallVector<int64_t>> freedAfter;
  // In post-order, a buffer outlives the regions of its last user.
  function.walk([&](Operation *op) {
    if (auto buffer = dyn_cast<ScratchOp>(op)) {
      int64_t bytes = llvm::alignTo(buffer.getBytes(), kCacheLineBytes);
      int64_t offset = findFirstFit(live, bytes);
      buffer.setOffset(offset);
      live[offset] = offset + bytes;
      size = std::max(size, offset + bytes);
      freedAfter[findLastAccess(buffer)].push_back(offset);
    }
    for (int64_t offset : freedAfter.lookup(op))
      live.erase(offset);
  });
  return size;
}

/// Replaces the planned buffers of `function` by one that each caller passes.
void borrowFromCallers(func::FuncOp function, int64_t bytes, ModuleOp module) {
  if (bytes == 0)
    return;
  Value area = function.front().addArgument(IndexType::get(module.getContext()),
                                            function.getLoc());
  function.setType(FunctionType::get(module.getContext(),
                                     function.front().getArgumentTypes(), {}));
  function.walk([&](ScratchOp buffer) {
    Builder builder(buffer);
    Value offset = builder.index(buffer.getOffsetAttr().getInt());
    buffer.replaceAllUsesWith(builder.add(area, offset));
    buffer.erase();
  });
  module.walk([&](func::CallOp call) {
    if (call.getCallee() == function.getName())
      call.getOperandsMutable().append(Builder(call).scratch(bytes));
  });
}

struct PlanScratch : impl::PlanScratchBase<PlanScratch> {
  void runOnOperation() override {
    // Each function comes after its callers.
    auto functions = llvm::to_vector(getOperation().getOps<func::FuncOp>());
    for (func::FuncOp function : llvm::reverse(functions)) {
      int64_t bytes = planBuffers(function);
      if (function.isPrivate())
        borrowFromCallers(function, bytes, getOperation());
      else
        function->setAttr(kScratchBytesAttribute,
                          OpBuilder(function).getI64IntegerAttr(bytes));
    }
  }
};

} // namespace
} // namespace tilewright::cpu
