#include "conversion/CPU/LoopsToVector/Bundles.h"

#include "dialects/cpu/Analysis/Distance.h"
#include "dialects/cpu/Analysis/LaneChoice.h"

using namespace mlir;

namespace tilewright::cpu {

/// How many fields a record would have, if `op` can access one of them.
static std::optional<int64_t>
countFields(Operation *op, IndexAnalysis &analysis, MachineAttr machine) {
  auto load = dyn_cast<LoadOp>(op);
  auto store = dyn_cast<StoreOp>(op);
  if (!(load && isTrue(load.getMask()) && !load.getIsVolatile()) &&
      !(store && isTrue(store.getMask())))
    return std::nullopt;
  auto [address, type] = *getAccess(op);
  int64_t bytes = getElementBytes(type);
  int64_t stride = analysis.getConstantStride(address, 0).value_or(0);
  if (stride > bytes && stride % bytes == 0 &&
      stride <= bytes * machine.getMaxFields())
    return stride / bytes;
  if (store && machine.getScalable() && stride != bytes &&
      analysis.isLinear(address, 0) && analysis.dependsOn(address, 0))
    return kStridedFields;
  return std::nullopt;
}

/// The record whose first field `first` accesses, or nothing.
static Bundle findRecord(Operation *first, int64_t fields,
                         ArrayRef<Operation *> candidates) {
  auto [address, type] = *getAccess(first);
  int64_t bytes = getElementBytes(type);
  Bundle segment(fields);
  segment.front() = first;
  for (Operation *op : candidates) {
    if (!op || op->getName() != first->getName() || getAccess(op)->type != type)
      continue;
    int64_t offset =
        getConstantDistance(address, getAccess(op)->address).value_or(0);
    if (offset > 0 && offset % bytes == 0 && offset / bytes < fields)
      segment[offset / bytes] = op;
  }
  return llvm::is_contained(segment, nullptr) ? Bundle() : segment;
}

SmallVector<Bundle> findSegments(ArrayRef<Operation *> operations,
                                 IndexAnalysis &analysis, MachineAttr machine) {
  SmallVector<Operation *> candidates;
  for (Operation *op : operations)
    if (countFields(op, analysis, machine))
      candidates.push_back(op);

  SmallVector<Bundle> segments;
  for (Operation *const &first : candidates) {
    if (!first)
      continue;
    Bundle segment =
        findRecord(first, *countFields(first, analysis, machine), candidates);
    for (Operation *field : segment)
      *llvm::find(candidates, field) = nullptr;
    if (!segment.empty())
      segments.push_back(segment);
  }
  return segments;
}

SmallVector<Bundle> findSharedDivisions(ArrayRef<Operation *> operations,
                                        const IndexAnalysis &analysis,
                                        MachineAttr machine) {
  // The steps of `buildQuotients`, in simple operations.
  constexpr unsigned kCostOfSteps = 10;
  // A vector of reciprocals takes a division itself.
  constexpr size_t kFewestSharing = 3;
  CostsAttr costs = machine.getCostsOrTypical();
  if (costs.getDivide() <= kCostOfSteps * costs.getArithmetic())
    return {};

  // Those that all the rows share may be computed ahead of the others.
  llvm::MapVector<std::pair<Value, unsigned>, Bundle> byDivisor;
  for (Operation *op : operations) {
    auto division = dyn_cast<arith::DivFOp>(op);
    if (!division || !division.getType().isF32())
      continue;
    // It moves up to the first, so its dividend must be there by then.
    Bundle &bundle =
        byDivisor[{division.getRhs(), analysis.dependsOn(division, 1)}];
    Operation *dividend = division.getLhs().getDefiningOp();
    if (bundle.empty() || !dividend || dividend->getBlock() != op->getBlock() ||
        dividend->isBeforeInBlock(bundle.front()))
      bundle.push_back(op);
  }
  SmallVector<Bundle> bundles;
  for (Bundle &bundle : llvm::make_second_range(byDivisor))
    if (!analysis.dependsOn(bundle.front()->getOperand(1), 0) ||
        bundle.size() >= kFewestSharing)
      bundles.push_back(bundle);
  return bundles;
}

void gatherBundle(SmallVector<Operation *> &operations, const Bundle &bundle) {
  auto isMember = [&](Operation *op) { return llvm::is_contained(bundle, op); };
  auto *begin = llvm::find_if(operations, isMember);
  auto *end = llvm::find_if(llvm::reverse(operations), isMember).base();
  bool movesUp = !isa<StoreOp>(bundle.front());
  SmallVector<Operation *> others(begin, end);
  llvm::erase_if(others, isMember);
  llvm::copy(bundle, movesUp ? begin : begin + others.size());
  llvm::copy(others, movesUp ? begin + bundle.size() : begin);
}

} // namespace tilewright::cpu
