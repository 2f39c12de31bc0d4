#include "dialects/ttg/Analysis/CheapValues.h"

#include "dialects/tt/IR/Dialect.h"

using namespace mlir;

namespace tilewright::ttg {

bool isPureElementwise(Operation *op) {
  return op->hasTrait<OpTrait::Elementwise>() && isMemoryEffectFree(op) &&
         !isa<tt::ElementwiseInlineAsmOp>(op);
}

constexpr int64_t kMostReloadedIndices = 256;

static bool loadsIndices(Operation *op) {
  auto load = dyn_cast<tt::LoadOp>(op);
  if (!load || load.getIsVolatile() ||
      tt::getElementCount(load.getType()) > kMostReloadedIndices)
    return false;
  SetVector<Operation *> users(llvm::from_range, op->getUsers());
  for (size_t next = 0; next < users.size(); ++next) {
    Operation *user = users[next];
    if (isa<tt::AddPtrOp>(user))
      return true;
    if (isPureElementwise(user) ||
        isa<tt::ShapeViewOpInterface, tt::BroadcastOp>(user))
      users.insert_range(user->getUsers());
  }
  return false;
}

CheapValues::CheapValues(Operation *root, bool reloadsIndices)
    : reloadsIndices(reloadsIndices) {
  visit(root);
}

bool CheapValues::isCheap(Operation *op) const {
  if (isa<tt::MakeRangeOp, tt::SplatOp, tt::BroadcastOp, arith::ConstantOp>(op))
    return true;
  if (!isPureElementwise(op) && !isa<tt::ShapeViewOpInterface>(op) &&
      !(reloadsIndices && loadsIndices(op)))
    return false;
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    return !isa<RankedTensorType>(operand.getType()) || contains(operand);
  });
}

void CheapValues::mark(Value value, bool isCheap) {
  if (isCheap)
    cheap.insert(value);
  else
    cheap.erase(value);
}

void CheapValues::visit(Operation *op) {
  if (op->getNumResults() == 1 && op->getNumRegions() == 0 &&
      isa<RankedTensorType>(op->getResultTypes()[0]))
    mark(op->getResult(0), isCheap(op));

  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop) {
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        visit(&inner);
    return;
  }
  // Assume that carried values stay cheap, until an iteration shows otherwise.
  for (auto [carried, init, result] : llvm::zip_equal(
           loop.getRegionIterArgs(), loop.getInitArgs(), loop.getResults()))
    mark(carried, contains(init) && result.use_empty() &&
                      !isa<FloatType>(getElementTypeOrSelf(init)));
  for (bool changed = true; changed;) {
    for (Operation &inner : *loop.getBody())
      visit(&inner);
    changed = false;
    for (auto [carried, next] :
         llvm::zip_equal(loop.getRegionIterArgs(), loop.getYieldedValues()))
      changed |= !contains(next) && cheap.erase(carried);
  }
  for (auto [carried, result] :
       llvm::zip_equal(loop.getRegionIterArgs(), loop.getResults()))
    mark(result, contains(carried));
}

} // namespace tilewright::ttg
