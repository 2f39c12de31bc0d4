#include "dialects/cpu/Analysis/FusionPlan.h"

#include "dialects/cpu/IR/Dialect.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tilewright::cpu {

/// Recomputing this much is no dearer than a store and a load.
constexpr unsigned kCheapCost = 3;
constexpr unsigned kExpensiveCost = 16;

static bool isFusable(Operation *op) {
  return isa_and_present<linalg::GenericOp, linalg::ReduceOp>(op);
}

/// Whether any nest can compute `op` at its usual cost.
static bool canRepeat(Operation *op) {
  return isMemoryEffectFree(op) && !op->hasAttr(kUnrolledAttribute);
}

static bool isRearrangement(LinalgOp op) {
  return llvm::hasSingleElement(*op.getBlock());
}

/// Whether `op` only widens its elements. To store the result would take more
/// room, and would hide the chance of a widening instruction from its user.
static bool isWidening(LinalgOp op) {
  Block &body = *op.getBlock();
  if (body.getOperations().size() != 2)
    return false;
  if (auto floats = dyn_cast<arith::ExtFOp>(body.front()))
    return getElementBits(floats.getIn().getType()) >= 16;
  return isa<arith::ExtSIOp, arith::ExtUIOp>(body.front());
}

static bool staysScalar(Operation *root) {
  return llvm::any_of(root->getRegion(0).front(),
                      llvm::IsaPred<tt::AtomicRMWOp, tt::AtomicCASOp>);
}

/// Addresses and masks are made of these. Analyses need to see them next to
/// the access, where most of them then fold into strides and sizes.
static bool isIndexArithmetic(Operation *op) {
  if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
    return op->getResult(0).getType().isInteger(1);
  if (isa<arith::SelectOp>(op))
    return op->getResult(0).getType().isIntOrIndex();
  return isa<linalg::IndexOp, arith::AddIOp, arith::SubIOp, arith::MulIOp,
             arith::DivSIOp, arith::RemSIOp, arith::DivUIOp, arith::RemUIOp,
             arith::MinSIOp, arith::MaxSIOp, arith::CmpIOp, arith::ExtSIOp,
             arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp>(op);
}

static unsigned getScalarCost(Operation *op) {
  if (isa<arith::ConstantOp, linalg::YieldOp>(op))
    return 0;
  if (isa<arith::DivFOp, arith::RemFOp, arith::DivSIOp, arith::DivUIOp,
          arith::RemSIOp, arith::RemUIOp>(op))
    return kExpensiveCost;
  bool isOneInstruction = isa<arith::ArithDialect>(op->getDialect()) ||
                          isa<math::AbsFOp, math::FmaOp, linalg::IndexOp>(op);
  return isOneInstruction ? 1 : kExpensiveCost;
}

/// Whether a nest that reads through `map` visits each element of `tile` once.
static bool visitsOnce(AffineMap map, Value tile) {
  ArrayRef<int64_t> shape = cast<ShapedType>(tile.getType()).getShape();
  unsigned loopsUsed = 0;
  for (auto [size, subscript] : llvm::zip(shape, map.getResults())) {
    if (isa<AffineDimExpr>(subscript))
      ++loopsUsed;
    else if (size > 1)
      return false;
  }
  return loopsUsed == map.getNumDims();
}

static size_t countLoopsUsed(AffineMap map) {
  return llvm::count_if(map.getResults(), llvm::IsaPred<AffineDimExpr>);
}

/// Whether two maps differ at most in the values of their constants.
static bool areParallelSlices(AffineMap first, AffineMap second) {
  return llvm::equal(
      first.getResults(), second.getResults(), [](AffineExpr a, AffineExpr b) {
        return a == b ||
               (isa<AffineConstantExpr>(a) && isa<AffineConstantExpr>(b));
      });
}

/// Whether a write may come after `load` and before the end of `root`.
static bool meetsWrite(Operation *load, Operation *root) {
  return !std::all_of(load->getIterator(), std::next(root->getIterator()),
                      [](Operation &op) { return isReadOnly(&op); });
}

static bool canComputeOnce(Operation *op, Operation *root, AffineMap map) {
  return root->getBlock() == op->getBlock() && !staysScalar(root) &&
         visitsOnce(map, op->getResult(0));
}

AffineMap FusionPlan::getNestMap(LinalgOp root) {
  MLIRContext *context = root.getContext();
  SmallVector<AffineExpr> subscripts;
  unsigned loops = 0;
  for (int64_t size : root.getStaticLoopRanges())
    subscripts.push_back(size == 1 ? getAffineConstantExpr(0, context)
                                   : getAffineDimExpr(loops++, context));
  return AffineMap::get(loops, 0, subscripts, context);
}

AffineMap FusionPlan::getLoopMap(Operation *op, AffineMap elementMap) {
  AffineMap results =
      cast<LinalgOp>(op).getIndexingMapMatchingResult(op->getResult(0));
  SmallVector<AffineExpr> loops(results.getNumDims());
  for (auto [loop, subscript] :
       llvm::zip_equal(results.getResults(), elementMap.getResults()))
    if (auto index = dyn_cast<AffineDimExpr>(loop))
      loops[index.getPosition()] = subscript;
  return AffineMap::get(elementMap.getNumDims(), 0, loops, op->getContext());
}

FusionPlan::FusionPlan(Operation *scope, bool inlinesLoads)
    : inlinesLoads(inlinesLoads),
      maxFields(MachineAttr::lookupOrPlain(scope).getMaxFields()) {
  scope->walk([&](LinalgOp op) {
    if (!isFusable(op))
      return;
    ops.push_back(op);
    unsigned cost = computeCost(op);
    costs[op] = cost;
  });
  for (LinalgOp op : llvm::reverse(ops))
    plan(op);
}

bool FusionPlan::mustBeRoot(LinalgOp op) const {
  return op.getNumReductionLoops() > 0 || op->getNumResults() != 1 ||
         !(inlinesLoads ? isReadOnly(op) : isMemoryEffectFree(op));
}

std::optional<unsigned> FusionPlan::findShortLoop(LinalgOp root) const {
  AffineMap nestMap = getNestMap(root);
  if (auto chosen = root->getAttrOfType<IntegerAttr>(kUnrolledAttribute))
    return nestMap.getDimPosition(chosen.getInt());
  SmallVector<int64_t> ranges = root.getStaticLoopRanges();
  if (ranges.empty() || ranges.back() == 1 || ranges.back() > maxFields ||
      root.getIteratorTypesArray().back() != utils::IteratorType::parallel ||
      llvm::product_of(ranges) / ranges.back() < kEnoughLanes)
    return std::nullopt;
  return nestMap.getNumDims() - 1;
}

std::optional<unsigned> FusionPlan::getUnrolledLoop(Operation *root) const {
  if (!unrolled.contains(root) && !root->hasAttr(kUnrolledAttribute))
    return std::nullopt;
  return findShortLoop(cast<LinalgOp>(root));
}

unsigned FusionPlan::computeCost(LinalgOp op) const {
  if (mustBeRoot(op))
    return 1;
  if (!canRepeat(op))
    return kExpensiveCost;
  unsigned cost = 0;
  for (OpOperand *input : op.getDpsInputOperands()) {
    // A broadcast element is fetched once for many uses.
    AffineMap map = op.getMatchingIndexingMap(input).compose(getNestMap(op));
    Operation *producer = input->get().getDefiningOp();
    if (!isa_and_present<linalg::FillOp>(producer) &&
        countLoopsUsed(map) == map.getNumDims())
      cost += isFusable(producer) ? costs.lookup(producer) : 1;
  }
  bool isFromIndices = cost == 0;
  for (Operation &scalar : *op.getBlock())
    if (!(isFromIndices && isIndexArithmetic(&scalar)))
      cost += getScalarCost(&scalar);
  return std::min(cost, kExpensiveCost);
}

bool FusionPlan::isCheapFor(Operation *op, const Needs &needs) const {
  unsigned cost = costs.lookup(op);
  if (cost == 0 || isRearrangement(cast<LinalgOp>(op)))
    return true;
  bool widens = isWidening(cast<LinalgOp>(op));
  return cost <= kCheapCost && llvm::all_of(needs, [&](const Need &need) {
           auto [root, map] = need;
           // The rows of a reduction share what they all need.
           if (widens && root->getBlock() == op->getBlock() &&
               (cast<LinalgOp>(root).getNumReductionLoops() > 0 ||
                getElementTypeOrSelf(op->getResult(0)).isInteger()))
             return true;
           return canComputeOnce(op, root, map);
         });
}

/// Whether one nest has all the needs, and would compute no element twice. It
/// may read a few slices of the tile, and may have to be unrolled for this.
bool FusionPlan::tryToComputeOnce(Operation *op, const Needs &needs) {
  if (needs.empty())
    return false;
  auto root = cast<LinalgOp>(needs.front().first);
  if (!llvm::all_equal(llvm::make_first_range(needs)) || staysScalar(root) ||
      root->getBlock() != op->getBlock() ||
      (!isMemoryEffectFree(op) && meetsWrite(op, root)))
    return false;

  auto areFewSlices = [&](ArrayRef<AffineMap> maps, size_t loops) {
    return maps.size() <= maxFields && llvm::all_of(maps, [&](AffineMap map) {
             return countLoopsUsed(map) == loops &&
                    areParallelSlices(map, maps.front());
           });
  };
  auto maps = llvm::to_vector(llvm::make_second_range(needs));
  unsigned loops = maps.front().getNumDims();
  auto own = op->getAttrOfType<IntegerAttr>(kUnrolledAttribute);
  if (!own && areFewSlices(maps, loops))
    return true;

  std::optional<unsigned> loop = findShortLoop(root);
  if (!loop)
    return false;
  AffineExpr index = getAffineDimExpr(*loop, op->getContext());
  // What was fused into `op` still relies on its own loop being unrolled.
  if (own && (maps.size() > 1 ||
              getLoopMap(op, maps[0]).getResult(own.getInt()) != index))
    return false;
  int64_t extent =
      root.getStaticLoopRanges()[*getNestMap(root).getResultPosition(index)];
  llvm::SmallSetVector<AffineMap, 8> slices;
  for (AffineMap map : maps)
    for (int64_t position : llvm::seq(extent))
      slices.insert(map.replace(
          index, getAffineConstantExpr(position, op->getContext()), loops, 0));
  if (!areFewSlices(slices.getArrayRef(), loops - 1))
    return false;
  unrolled.insert(root);
  return true;
}

void FusionPlan::plan(LinalgOp op) {
  Needs needs;
  // The operations that read the tile, or in whose nest it is read.
  SmallVector<Operation *> readers;
  bool escapes = false;
  for (OpOperand &use : op->getUses()) {
    auto user = dyn_cast<LinalgOp>(use.getOwner());
    if (!isFusable(user) || !user.isDpsInput(&use)) {
      escapes = true;
      readers.push_back(use.getOwner());
      continue;
    }
    if (user.getMatchingBlockArgument(&use).use_empty())
      continue;
    for (auto [root, map] : evaluations[user])
      if (needs.insert({root, user.getMatchingIndexingMap(&use).compose(map)}))
        readers.push_back(root);
  }

  auto becomeRoot = [&] {
    roots.insert(op);
    evaluations[op].insert({op, getNestMap(op)});
  };
  if (mustBeRoot(op))
    return becomeRoot();
  if (isCheapFor(op, needs) || (!escapes && tryToComputeOnce(op, needs))) {
    inlined.insert(op);
    for (auto [root, map] : needs)
      evaluations[op].insert({root, getLoopMap(op, map)});
    if (escapes)
      becomeRoot();
    return;
  }
  if (!canRepeat(op))
    return becomeRoot();

  for (Operation *&reader : readers)
    reader = op->getBlock()->findAncestorOpInBlock(*reader);
  for (auto [root, map] : needs) {
    bool isFirstReader =
        canComputeOnce(op, root, map) && llvm::count(readers, root) == 1 &&
        llvm::none_of(readers, [first = root](Operation *reader) {
          return reader->isBeforeInBlock(first);
        });
    if (isFirstReader) {
      hosts[op] = root;
      evaluations[op].insert({root, getLoopMap(op, map)});
      return;
    }
  }
  if (!readers.empty())
    becomeRoot();
}

} // namespace tilewright::cpu
