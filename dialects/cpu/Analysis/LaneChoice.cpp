#include "dialects/cpu/Analysis/LaneChoice.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

/// The scalar cycles that it takes to start a strip.
constexpr double kStripOverhead = 10;
/// The length to assume for a loop that shows no bound.
constexpr int64_t kTypicalExtent = 16;
constexpr int64_t kTypicalLaneBits = 32;

std::optional<Access> getAccess(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op))
    return Access{load.getAddress(), load.getType()};
  if (auto store = dyn_cast<StoreOp>(op))
    return Access{store.getAddress(), store.getValue().getType()};
  if (auto accumulate = dyn_cast<AccumulateOp>(op))
    return Access{accumulate.getAddress(), accumulate.getValue().getType()};
  return std::nullopt;
}

StoreOp findCarriedStore(scf::ParallelOp nest) {
  for (StoreOp store : nest.getBody()->getOps<StoreOp>())
    if (store->hasAttr(kCarriedAttribute))
      return store;
  return nullptr;
}

Operation *findScalarOnlyOp(scf::ParallelOp nest,
                            const IndexAnalysis &analysis) {
  auto hasVectorForm = [&](Operation &op) {
    if (auto accumulate = dyn_cast<AccumulateOp>(op))
      return analysis.isAffine(accumulate.getAddress());
    return isa<LoadOp, StoreOp, InsideOp>(op) ||
           op.hasTrait<OpTrait::Vectorizable>() ||
           (isMemoryEffectFree(&op) && op.getNumOperands() == 0 &&
            op.getNumRegions() == 0);
  };
  for (Operation &op : nest.getBody()->without_terminator())
    if (!hasVectorForm(op))
      return &op;
  // A row of one element has no loop, which leaves only the rows.
  StoreOp carried = findCarriedStore(nest);
  if (carried &&
      !analysis.dependsOn(carried.getAddress(), nest.getNumLoops() - 1))
    return carried;
  return nullptr;
}

Value buildIsNotEmpty(Builder &builder, scf::ParallelOp nest) {
  Value result = builder.boolean(true);
  for (auto [begin, end] :
       llvm::zip(nest.getLowerBound(), nest.getUpperBound()))
    result = builder.both(result, builder.less(begin, end));
  return result;
}

bool scatters(scf::ParallelOp nest, const IndexAnalysis &analysis) {
  return llvm::any_of(nest.getBody()->getOps<StoreOp>(), [&](StoreOp store) {
    return !analysis.isAffine(store.getAddress());
  });
}

bool transposes(scf::ParallelOp nest, IndexAnalysis &analysis, unsigned from,
                unsigned to) {
  unsigned loads = 0;
  unsigned stores = 0;
  for (Operation &op : *nest.getBody()) {
    std::optional<Access> access = getAccess(&op);
    if (!access)
      continue;
    bool isLoad = isa<LoadOp>(op);
    if (isLoad && !(analysis.dependsOn(access->address, from) &&
                    analysis.dependsOn(access->address, to)))
      continue;
    if (isa<AccumulateOp>(op) || !analysis.isAffine(access->address) ||
        analysis.getConstantStride(access->address, isLoad ? from : to) !=
            getElementBytes(access->type))
      return false;
    ++(isLoad ? loads : stores);
  }
  return loads > 0 && stores == 1;
}

bool areRowsAdjacent(scf::ParallelOp nest, unsigned outer, unsigned inner) {
  IndexAnalysis analysis(nest);
  std::optional<int64_t> width =
      getConstantIntValue(nest.getUpperBound()[inner]);
  auto isPosition = [&](Value value) {
    return analysis.isAffine(value) && (analysis.dependsOn(value, outer) ||
                                        analysis.dependsOn(value, inner));
  };
  auto allowsMerge = [&](Operation &op) {
    std::optional<Access> access = getAccess(&op);
    if (!access)
      return analysis.isAffine(op.getResult(0)) ||
             llvm::none_of(op.getOperands(), isPosition);
    std::optional<int64_t> step =
        analysis.getConstantStride(access->address, inner);
    return step &&
           analysis.getConstantStride(access->address, outer) ==
               *step * *width &&
           llvm::count_if(op.getOperands(), isPosition) ==
               (isPosition(access->address) ? 1 : 0);
  };
  return width &&
         llvm::all_of(nest.getBody()->without_terminator(), allowsMerge);
}

namespace {

/// Estimates the cycles for each element, with the lanes along `dim`.
class CostEstimate {
public:
  CostEstimate(scf::ParallelOp nest, IndexAnalysis &analysis, unsigned dim,
               MachineAttr machine)
      : nest(nest), analysis(analysis), dim(dim), machine(machine),
        costs(machine.getCostsOrTypical()) {
    int64_t lanesInRegister = machine.getRegisterBits() / kTypicalLaneBits;
    int64_t extent =
        getUpperBound(nest.getUpperBound()[dim]).value_or(kTypicalExtent);
    lanes = static_cast<double>(
        std::clamp<int64_t>(extent, 1, lanesInRegister * kRegistersInStrip));
    registers = std::max(1.0, lanes / static_cast<double>(lanesInRegister));
  }

  double compute();

private:
  static constexpr int64_t kRegistersInStrip = 8;

  double computeAccess(Operation *op, const Access &access);

  scf::ParallelOp nest;
  IndexAnalysis &analysis;
  unsigned dim;
  MachineAttr machine;
  CostsAttr costs;
  double lanes;
  double registers;
};

double CostEstimate::computeAccess(Operation *op, const Access &access) {
  std::optional<int64_t> stride =
      analysis.getConstantStride(access.address, dim);
  int64_t bytes = getElementBytes(access.type);
  double contiguous = registers * costs.getContiguous();
  double arithmetic = registers * costs.getArithmetic();
  bool accumulates = isa<AccumulateOp>(op);
  if (stride == 0 && isa<LoadOp>(op))
    return 1;
  if (stride == 0 && accumulates)
    return 2 * arithmetic + costs.getReduction();
  if (stride == bytes)
    return accumulates ? 2 * contiguous + arithmetic : contiguous;
  if (!analysis.isLinear(access.address, dim))
    return lanes * costs.getIndexed();
  if (dim + 1 == nest.getNumLoops()) {
    // Most likely contiguous at run time.
    if (!stride)
      return 2 * contiguous;
    // Most likely a field of a segment.
    if (*stride > 0 && *stride <= bytes * machine.getMaxFields())
      return registers * costs.getSegment();
  }
  // A store to many cache lines holds up more than a load does.
  return lanes * costs.getStrided() * (isa<LoadOp>(op) ? 1 : 1.5);
}

double CostEstimate::compute() {
  double cycles = kStripOverhead;
  for (Operation &op : nest.getBody()->without_terminator()) {
    if (std::optional<Access> access = getAccess(&op))
      cycles += computeAccess(&op, *access);
    else if (!op.getResultTypes()[0].isIndex() &&
             !analysis.isLinear(op.getResult(0), dim))
      cycles += registers * costs.getArithmetic();
  }
  return cycles / lanes;
}

} // namespace

unsigned chooseLaneDimension(scf::ParallelOp nest, IndexAnalysis &analysis,
                             MachineAttr machine) {
  unsigned best = nest.getNumLoops() - 1;
  if (scatters(nest, analysis) || findCarriedStore(nest))
    return best;

  double bestCost = CostEstimate(nest, analysis, best, machine).compute();
  for (unsigned dim : llvm::reverse(llvm::seq(best))) {
    double cost = CostEstimate(nest, analysis, dim, machine).compute();
    if (cost < bestCost)
      std::tie(best, bestCost) = std::pair(dim, cost);
  }
  return best;
}

} // namespace tilewright::cpu
