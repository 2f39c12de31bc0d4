#include "dialects/ttg/Analysis/PendingAccesses.h"

#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/Analysis/AsyncGroups.h"
#include "dialects/ttg/Analysis/CheapValues.h"
#include "dialects/ttg/Analysis/Plans.h"
#include "dialects/ttg/IR/Layouts.h"

namespace tilewright::ttg {

void PendingAccesses::merge(const PendingAccesses &other) {
  underWay.insert_range(other.underWay);
  arrived.insert_range(other.arrived);
}

void PendingAccesses::passBarrier(bool sharedOnly) {
  arrived.clear();
  if (!sharedOnly)
    underWay.clear();
}

/// The bases of the threads that make an access. A scalar has none.
static Bases getAccessingThreads(mlir::Operation *access) {
  mlir::Value pointers = access->getOperand(0);
  if (tt::getElementCount(pointers.getType()) == 1)
    return {};
  return getThreadBases(getLinearLayout(pointers));
}

/// Of the threads that hold copies of an element, all load it but only the
/// first writes it.
static bool staysInOneThread(mlir::Operation *earlier, mlir::Operation *later,
                             Overlap overlap) {
  if (!mlir::isa<tt::AccessOpInterface>(earlier) ||
      !mlir::isa<tt::AccessOpInterface>(later))
    return false;
  bool bothWrite = !onlyReads(earlier) && !onlyReads(later);
  Bases threads = getAccessingThreads(earlier);
  if (threads != getAccessingThreads(later))
    return false;
  if (threads.empty())
    return bothWrite;
  return overlap == Overlap::SamePosition &&
         (bothWrite || !llvm::is_contained(threads, 0U));
}

bool PendingAccesses::needsBarrierBefore(mlir::Operation *access) const {
  auto conflicts = [&](const Entry &entry) {
    auto [earlier, crossedLoop] = entry;
    Overlap overlap = order->findDependence(earlier, access, crossedLoop);
    return overlap != Overlap::None &&
           !staysInOneThread(earlier, access, overlap);
  };
  return llvm::any_of(underWay, conflicts) || llvm::any_of(arrived, conflicts);
}

void PendingAccesses::findInPlaceBarriers(mlir::Operation *access,
                                          InPlaceBarriers &barriers) const {
  for (auto [earlier, crossedLoop] : underWay) {
    Overlap overlap =
        order->findInPlaceDependence(earlier, access, crossedLoop);
    if (overlap == Overlap::None || staysInOneThread(earlier, access, overlap))
      continue;
    // One barrier before a loop does for all of its trips.
    mlir::Operation *place = access;
    while (!place->getParentOp()->isAncestor(earlier))
      place = place->getParentOp();
    for (mlir::Value written : order->getArguments(earlier))
      for (mlir::Value other : order->getArguments(access))
        barriers[place].insert({written, other});
  }
}

void PendingAccesses::repeatLoop(mlir::Operation *loop) {
  for (Entries *entries : {&underWay, &arrived}) {
    for (auto [access, crossedLoop] : entries->takeVector()) {
      bool isInside = loop->isAncestor(crossedLoop ? crossedLoop : access);
      entries->insert({access, isInside ? loop : crossedLoop});
    }
  }
}

void PendingAccesses::receive(
    llvm::function_ref<bool(const Entry &)> hasArrived) {
  arrived.insert_range(llvm::make_filter_range(underWay, hasArrived));
  underWay.remove_if(hasArrived);
}

/// Whether a thread needs all that it holds of the operands for the results.
static bool waitsForOperands(mlir::Operation *op) {
  return isPureElementwise(op) ||
         mlir::isa<tt::RearrangeOpInterface, tt::JoinOp, tt::ReduceOp>(op);
}

void PendingAccesses::receiveOperands(mlir::Operation *op) {
  // An atomic acts in only some threads, and a gather needs its indices last.
  if (underWay.empty() || accessesGlobalMemory(op) ||
      mlir::isa<tt::GatherOp>(op))
    return;
  llvm::SetVector<mlir::Value> needed(llvm::from_range, op->getOperands());
  for (size_t next = 0; next < needed.size(); ++next)
    if (mlir::Operation *source = needed[next].getDefiningOp();
        source && waitsForOperands(source))
      needed.insert_range(source->getOperands());
  receive([&](const Entry &entry) {
    auto [access, crossedLoop] = entry;
    return !crossedLoop && onlyReads(access) && access->getNumResults() == 1 &&
           needed.contains(access->getResult(0));
  });
}

void PendingAccesses::receiveCopies() {
  receive([](const Entry &entry) {
    return onlyReads(entry.first) && isAsynchronous(entry.first);
  });
}

} // namespace tilewright::ttg
