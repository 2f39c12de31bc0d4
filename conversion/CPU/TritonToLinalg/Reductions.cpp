#include "conversion/CPU/TritonToLinalg/Reductions.h"

#include "dialects/cpu/Analysis/Combiners.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::cpu {

bool isShortReduction(tt::ReduceOp op) {
  ArrayRef<int64_t> shape = tt::getShape(op->getOperand(0).getType());
  int64_t length = shape[op.getAxis()];
  auto isPlainArithmetic = [](Operation &step) {
    return step.getNumRegions() == 0 && isMemoryEffectFree(&step);
  };
  // Down the columns, a standard reduction keeps its totals in registers.
  bool hasLanes = op.getAxis() + 1 < shape.size() && getStandardCombiner(op);
  int64_t longest = MachineAttr::lookupOrPlain(op).getMaxFields();
  return length > 1 &&
         length <= (hasLanes ? std::min<int64_t>(2, longest) : longest) &&
         llvm::product_of(shape) / length >= kEnoughLanes &&
         llvm::all_of(op.getCombineOp().front(), isPlainArithmetic);
}

/// Combines neighbouring groups of `count` values, in order, until one is left.
static Values combineTree(Builder &builder, Block &combiner, ValueRange groups,
                          size_t count) {
  if (groups.size() == count)
    return groups;
  size_t half = groups.size() / 2;
  Values both = combineTree(builder, combiner, groups.take_front(half), count);
  both.append(combineTree(builder, combiner, groups.drop_front(half), count));
  return builder.cloneBody(combiner, both);
}

void convertShortReduction(Builder &builder, tt::ReduceOp op) {
  ArrayRef<int64_t> shape = tt::getShape(op->getOperand(0).getType());
  int64_t rank = std::ssize(shape) - 1;
  AffineMap identity = builder.getMultiDimIdentityMap(rank);
  Values slices;
  SmallVector<AffineMap> maps;
  for (int64_t position : llvm::seq(shape[op.getAxis()])) {
    llvm::append_range(slices, op->getOperands());
    maps.append(op->getNumOperands(),
                identity.insertResult(builder.getAffineConstantExpr(position),
                                      op.getAxis()));
  }
  maps.push_back(identity);

  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  for (OpResult result : op->getResults()) {
    auto yield = [&](OpBuilder &, Location, ValueRange elements) {
      Values totals = combineTree(builder, op.getCombineOp().front(),
                                  elements.drop_back(), op->getNumOperands());
      linalg::YieldOp::create(builder, totals[result.getResultNumber()]);
    };
    Value empty =
        tensor::EmptyOp::create(builder, result.getType(), ValueRange());
    result.replaceAllUsesWith(
        linalg::GenericOp::create(builder, TypeRange{result.getType()}, slices,
                                  empty, maps, iterators, yield)
            .getResult(0));
  }
  op.erase();
}

bool isSumFromZero(Value total, Operation *update) {
  auto carried = dyn_cast<BlockArgument>(total);
  auto loop = dyn_cast<scf::ForOp>(total.getParentBlock()->getParentOp());
  if (!carried || !loop || !isa<arith::AddFOp>(update) ||
      loop.getTiedLoopYieldedValue(carried)->get() != update->getResult(0))
    return false;
  Value first = loop.getTiedLoopInit(carried)->get();
  if (auto fill = first.getDefiningOp<linalg::FillOp>())
    first = fill.getInputs().front();
  return matchPattern(first, m_PosZeroFloat());
}

} // namespace tilewright::cpu
