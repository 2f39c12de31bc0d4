#include "dialects/ttg/Analysis/BufferAliases.h"

#include "dialects/tt/IR/Walk.h"

#include "mlir/Analysis/DataFlow/ConstantPropagationAnalysis.h"
#include "mlir/Analysis/DataFlow/DeadCodeAnalysis.h"
#include "mlir/Analysis/DataFlow/SparseAnalysis.h"

using namespace mlir;

namespace tilewright::ttg {

namespace {

struct AllocationSet {
  static AllocationSet join(AllocationSet lhs, const AllocationSet &rhs) {
    lhs.allocations.insert_range(rhs.allocations);
    return lhs;
  }
  bool operator==(const AllocationSet &) const = default;
  void print(raw_ostream &os) const { os << allocations.size() << " buffers"; }

  SmallPtrSet<Operation *, 2> allocations;
};

struct AliasLattice : dataflow::Lattice<AllocationSet> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AliasLattice)
  using Lattice::Lattice;
};

/// The framework carries the sets along branches and around loops.
struct AliasPropagation
    : dataflow::SparseForwardDataFlowAnalysis<AliasLattice> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AliasPropagation)
  using SparseForwardDataFlowAnalysis::SparseForwardDataFlowAnalysis;

  LogicalResult visitOperation(Operation *op,
                               ArrayRef<const AliasLattice *> operands,
                               ArrayRef<AliasLattice *> results) override {
    AllocationSet sources;
    if (isa<LocalAllocOp>(op))
      sources.allocations.insert(op);
    for (const AliasLattice *operand : operands)
      sources.allocations.insert_range(operand->getValue().allocations);
    for (AliasLattice *result : results)
      if (isa<MemDescType>(result->getAnchor().getType()))
        propagateIfChanged(result, result->join(sources));
    return success();
  }

  void setToEntryState(AliasLattice * /*lattice*/) override {}
};

/// Folds nothing, so that every branch counts as taken. All are compiled.
struct NoConstants : dataflow::SparseConstantPropagation {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NoConstants)
  using SparseConstantPropagation::SparseConstantPropagation;
  using State = dataflow::Lattice<dataflow::ConstantValue>;

  LogicalResult visitOperation(Operation * /*op*/,
                               ArrayRef<const State *> /*operands*/,
                               ArrayRef<State *> results) override {
    setAllToEntryStates(results);
    return success();
  }
};

} // namespace

/// The buffers among the results of `op` and the arguments of its regions.
static SmallVector<Value> getDefinedBuffers(Operation *op) {
  return llvm::filter_to_vector(tt::getDefinedValues(op), [](Value value) {
    return isa<MemDescType>(value.getType());
  });
}

BufferAliases::BufferAliases(Operation *root) {
  SmallVector<Value> buffers;
  root->walk([&](Operation *op) { buffers.append(getDefinedBuffers(op)); });
  if (buffers.empty())
    return;

  DataFlowSolver solver;
  solver.load<dataflow::DeadCodeAnalysis>();
  solver.load<NoConstants>();
  solver.load<AliasPropagation>();
  if (failed(solver.initializeAndRun(root)))
    llvm_unreachable("none of the analyses can fail");

  for (Value buffer : buffers) {
    AllocationSet found;
    if (const auto *state = solver.lookupState<AliasLattice>(buffer))
      found = state->getValue();
    // The solver passes over a function that is never called.
    if (auto allocation = buffer.getDefiningOp<LocalAllocOp>())
      found.allocations.insert(allocation);
    for (Operation *allocation : found.allocations) {
      allocations[buffer].push_back(allocation);
      aliases[allocation].push_back(buffer);
    }
  }
}

static SmallVector<MemoryEffects::EffectInstance>
getSharedEffects(Operation *op) {
  SmallVector<MemoryEffects::EffectInstance> effects;
  if (auto declared = dyn_cast<MemoryEffectOpInterface>(op))
    declared.getEffectsOnResource(SharedMemory::get(), effects);
  return effects;
}

BufferAccesses BufferAliases::getAccesses(Operation *op) const {
  BufferAccesses accesses;
  for (const MemoryEffects::EffectInstance &effect : getSharedEffects(op)) {
    SmallVector<Operation *, 2> touched = allocations.lookup_or(
        effect.getValue(), SmallVector<Operation *, 2>(1));
    if (isa<MemoryEffects::Read>(effect.getEffect()))
      accesses.reads.append(touched);
    if (isa<MemoryEffects::Write>(effect.getEffect()))
      accesses.writes.append(touched);
  }
  return accesses;
}

/// Whether `op` does nothing with its buffers but pass them on.
static bool forwardsBuffers(Operation *op) {
  if (isa<RegionBranchTerminatorOpInterface>(op))
    op = op->getParentOp();
  return isa<ViewLikeOpInterface, SelectLikeOpInterface,
             RegionBranchOpInterface>(op);
}

static LogicalResult verifyBuffersOf(Operation *op) {
  if (forwardsBuffers(op))
    return success();
  if (!isa<LocalAllocOp, ub::PoisonOp>(op) && !getDefinedBuffers(op).empty())
    return op->emitOpError("brings in a buffer, but a buffer must come from a "
                           "ttg.local_alloc in the same function");
  SmallVector<Value> declared =
      llvm::map_to_vector(getSharedEffects(op),
                          [](const auto &effect) { return effect.getValue(); });
  // No barrier can stand in a region that combines or maps elements.
  Operation *scope = op->getParentOp();
  while (isa_and_present<RegionBranchOpInterface>(scope))
    scope = scope->getParentOp();
  if (!declared.empty() && !isa<FunctionOpInterface, ModuleOp>(scope))
    return op->emitOpError("cannot use shared memory inside ")
           << scope->getName();
  for (Value operand : op->getOperands())
    if (isa<MemDescType>(operand.getType()) &&
        !llvm::is_contained(declared, operand))
      return op->emitOpError("lets a buffer escape: it takes one, but declares "
                             "no effect on it in shared memory");
  return success();
}

LogicalResult verifyNoBufferEscapes(Operation *root) {
  WalkResult walk = root->walk<WalkOrder::PreOrder>(
      [](Operation *op) { return WalkResult(verifyBuffersOf(op)); });
  return failure(walk.wasInterrupted());
}

} // namespace tilewright::ttg
