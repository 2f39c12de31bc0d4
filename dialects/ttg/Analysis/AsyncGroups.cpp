#include "dialects/ttg/Analysis/AsyncGroups.h"

using namespace mlir;

namespace tilewright::ttg {

bool isAsynchronous(Operation *op) {
  return !isa<AsyncWaitOp>(op) &&
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<AsyncTokenType>);
}

namespace {
/// The way that a path has taken through a select.
struct KnownCondition {
  Value condition;
  bool holds = false;
};
} // namespace

/// The fewest groups that running `op` commits. A loop may make no trip.
static unsigned countCommits(Operation *op, KnownCondition known = {}) {
  auto branch = dyn_cast<scf::IfOp>(op);
  if (!branch)
    return isa<AsyncCommitOp>(op) ? 1 : 0;
  auto countIn = [&](Region &region) {
    unsigned count = 0;
    for (Operation &inner : region.getOps())
      count += countCommits(&inner, known);
    return count;
  };
  unsigned ifTrue = countIn(branch.getThenRegion());
  unsigned ifFalse = countIn(branch.getElseRegion());
  if (branch.getCondition() == known.condition)
    return known.holds ? ifTrue : ifFalse;
  return std::min(ifTrue, ifFalse);
}

/// The fewest groups that are committed between a definition and its `use`.
static unsigned countCommitsBefore(OpOperand &use, KnownCondition known = {}) {
  Value token = use.get();
  unsigned count = 0;
  for (Operation *op = use.getOwner(); op; op = op->getParentOp()) {
    for (Operation *earlier = op->getPrevNode();
         earlier && earlier != token.getDefiningOp();
         earlier = earlier->getPrevNode())
      count += countCommits(earlier, known);
    if (op->getBlock() == token.getParentBlock())
      break;
  }
  return count;
}

/// The operands that a select, a branch or a loop may pass on to `use`, each
/// with the fewest groups that are committed on the way.
static SmallVector<std::pair<OpOperand *, unsigned>>
getIncomingTokens(OpOperand &use) {
  Value token = use.get();
  // Canonicalization splits a branch into a select and a smaller branch.
  if (auto select = token.getDefiningOp<arith::SelectOp>())
    return {{&select.getTrueValueMutable(),
             countCommitsBefore(use, {select.getCondition(), true})},
            {&select.getFalseValueMutable(),
             countCommitsBefore(use, {select.getCondition(), false})}};

  Operation *op = token.getDefiningOp();
  RegionBranchInverseSuccessorMapping sources;
  if (auto branch = dyn_cast<RegionBranchOpInterface>(
          op ? op : token.getParentBlock()->getParentOp()))
    branch.getSuccessorInputOperandMapping(sources);
  return llvm::map_to_vector(sources[token], [&](OpOperand *source) {
    return std::pair(source, countCommitsBefore(use));
  });
}

/// A search for the shortest path from the wait back to a commit.
FailureOr<std::optional<unsigned>> countLaterGroups(AsyncWaitOp wait) {
  SmallVector<std::pair<OpOperand *, unsigned>> worklist;
  for (OpOperand &use : wait->getOpOperands())
    worklist.emplace_back(&use, 0);

  DenseMap<OpOperand *, unsigned> visited;
  std::optional<unsigned> fewest;
  while (!worklist.empty()) {
    auto [use, count] = worklist.pop_back_val();
    Operation *definition = use->get().getDefiningOp();
    if (count >= visited.lookup_or(use, UINT_MAX) ||
        isa_and_present<AsyncWaitOp, ub::PoisonOp>(definition))
      continue;
    visited[use] = count;
    if (isa_and_present<AsyncCommitOp>(definition)) {
      fewest =
          std::min(count + countCommitsBefore(*use), fewest.value_or(UINT_MAX));
      continue;
    }
    auto incoming = getIncomingTokens(*use);
    if (incoming.empty())
      return failure();
    for (auto [source, commits] : incoming)
      worklist.emplace_back(source, count + commits);
  }
  return fewest;
}

unsigned getPendingGroups(AsyncWaitOp wait) {
  if (std::optional<uint32_t> given = wait.getNum())
    return *given;
  return countLaterGroups(wait).value_or(std::nullopt).value_or(0);
}

AsyncWaitOp findCoveringWait(Operation *copy) {
  // The first commit makes the copy's own group.
  unsigned commits = 0;
  for (Operation *op = copy; !isa<FunctionOpInterface, ModuleOp>(op);
       op = op->getParentOp()) {
    for (Operation *later = op->getNextNode(); later;
         later = later->getNextNode()) {
      auto wait = dyn_cast<AsyncWaitOp>(later);
      if (wait && commits > getPendingGroups(wait))
        return wait;
      commits += countCommits(later);
    }
  }
  return nullptr;
}

} // namespace tilewright::ttg
