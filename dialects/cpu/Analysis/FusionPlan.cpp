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

static bool mustBeRoot(LinalgOp op) {
  return op.getNumReductionLoops() > 0 || op->getNumResults() != 1 ||
         !isMemoryEffectFree(op);
}

static bool isRearrangement(LinalgOp op) {
  return llvm::hasSingleElement(*op.getBlock());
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

FusionPlan::FusionPlan(Operation *scope) {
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

unsigned FusionPlan::computeCost(LinalgOp op) const {
  if (mustBeRoot(op))
    return 1;
  unsigned cost = 0;
  for (OpOperand *input : op.getDpsInputOperands()) {
    // A broadcast element is fetched once for many uses.
    AffineMap map = op.getMatchingIndexingMap(input).compose(getNestMap(op));
    Operation *producer = input->get().getDefiningOp();
    if (!isa_and_present<linalg::FillOp>(producer) &&
        visitsOnce(map, input->get()))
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
  return cost <= kCheapCost && llvm::all_of(needs, [&](const Need &need) {
           return canComputeOnce(op, need.first, need.second);
         });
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
  if (isCheapFor(op, needs) ||
      (!escapes && needs.size() == 1 &&
       canComputeOnce(op, needs[0].first, needs[0].second))) {
    inlined.insert(op);
    evaluations[op] = needs;
    if (escapes)
      becomeRoot();
    return;
  }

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
      evaluations[op].insert({root, map});
      return;
    }
  }
  if (!readers.empty())
    becomeRoot();
}

} // namespace tilewright::cpu
