#include "capi/WrittenArguments.h"

#include "mlir/Interfaces/ControlFlowInterfaces.h"

namespace tilewright::capi {

static bool holdsPointers(mlir::Type type) {
  return mlir::isa<tt::PointerType>(mlir::getElementTypeOrSelf(type));
}

static bool onlyMakesPointers(mlir::Operation *op) {
  return mlir::isMemoryEffectFree(op) && op->getNumRegions() == 0 &&
         op->getNumResults() > 0 &&
         llvm::all_of(op->getResultTypes(), holdsPointers);
}

llvm::BitVector findWrittenArguments(tt::FuncOp kernel) {
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value>> sources;
  llvm::SetVector<mlir::Value> written;
  mlir::RegionBranchSuccessorMapping forwarded;
  kernel.walk([&](mlir::RegionBranchOpInterface branch) {
    branch.getSuccessorOperandInputMapping(forwarded);
  });
  kernel.walk([&](mlir::Operation *op) {
    for (mlir::OpOperand &operand : op->getOpOperands()) {
      bool isLoadedFrom =
          mlir::isa<tt::LoadOp>(op) && operand.getOperandNumber() == 0;
      if (!holdsPointers(operand.get().getType()) || isLoadedFrom)
        continue;
      llvm::SmallVector<mlir::Value> derived = forwarded.lookup(&operand);
      if (onlyMakesPointers(op))
        llvm::append_range(derived, op->getResults());
      if (derived.empty())
        written.insert(operand.get());
      for (mlir::Value pointer : derived)
        sources[pointer].push_back(operand.get());
    }
  });
  for (size_t next = 0; next < written.size(); ++next)
    written.insert_range(sources.lookup(written[next]));

  llvm::BitVector flags;
  for (mlir::Value argument : kernel.getArguments())
    flags.push_back(written.contains(argument));
  return flags;
}

} // namespace tilewright::capi
