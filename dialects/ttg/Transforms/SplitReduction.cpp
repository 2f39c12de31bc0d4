#include "dialects/ttg/Transforms/Rewriting.h"
#include "dialects/ttg/Transforms/Splitting.h"
#include "dialects/ttg/Transforms/SubtileEmitter.h"

using namespace mlir;

namespace tilewright::ttg {

/// Applies a reduction's combiner to two of its partial results.
static SmallVector<Value> combinePartials(OpBuilder &builder,
                                          tt::ReduceOp reduce, ValueRange lhs,
                                          ValueRange rhs) {
  Location loc = reduce.getLoc();
  IRMapping mapping;
  if (auto type = dyn_cast<RankedTensorType>(lhs[0].getType())) {
    SmallVector<Value> pairs;
    for (auto [left, right] : llvm::zip_equal(lhs, rhs))
      pairs.push_back(tt::JoinOp::create(builder, loc, left, right));
    auto pairwise = tt::ReduceOp::create(builder, loc, pairs, type.getRank());
    reduce.getCombineOp().cloneInto(&pairwise.getCombineOp(), mapping);
    return pairwise.getResults();
  }
  Block &combiner = reduce.getCombineOp().front();
  mapping.map(combiner.getArguments().take_front(lhs.size()), lhs);
  mapping.map(combiner.getArguments().drop_front(lhs.size()), rhs);
  for (Operation &op : combiner.without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(
      combiner.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

/// The start of the run of operations before `op` that write no global memory.
/// Loads in that run can be repeated at `op`.
static Operation *findLastWriteEnd(Operation *op) {
  while (op->getPrevNode() && !mayWriteGlobalMemory(op->getPrevNode()))
    op = op->getPrevNode();
  return op;
}

void splitReduction(tt::ReduceOp reduce, int64_t subtileBits) {
  Operation *begin = findLastWriteEnd(reduce);
  AxisMap map = getWholeMap(reduce.getOperand(0));
  map[reduce.getAxis()] = 0;
  SubtilePlan whole(begin, reduce, {1});
  whole.demandOperands(reduce, map);
  CheapValues cheap(reduce->getParentOfType<tt::FuncOp>());
  int64_t count =
      std::min(whole.getLargestSubtileBits(cheap) / subtileBits,
               tt::getShape(reduce.getOperand(0).getType())[reduce.getAxis()]);
  auto isNumber = [](Type type) {
    return getElementTypeOrSelf(type).isIntOrFloat();
  };
  if (count < 2 || !llvm::all_of(reduce.getResultTypes(), isNumber))
    return;

  SubtilePlan plan(begin, reduce, {count});
  plan.demandOperands(reduce, map);
  OpBuilder outer(reduce);
  Location loc = reduce.getLoc();
  SmallVector<Value> unused;
  for (Type type : reduce.getResultTypes())
    unused.push_back(
        arith::ConstantOp::create(outer, loc, outer.getZeroAttr(type)));
  SubtileEmitter emitter(plan, unused);
  scf::ForOp loop = emitter.getLoop();
  emitter.emitDemands();
  ValueRange partial =
      emitter.copy(reduce, SmallVector<AxisMap>(unused.size(), map), {})
          ->getResults();

  OpBuilder &builder = emitter.getBuilder();
  SmallVector<Value> totals =
      combinePartials(builder, reduce, loop.getRegionIterArgs(), partial);
  Value isFirst =
      arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                            loop.getInductionVar(), loop.getLowerBound());
  for (auto [total, own] : llvm::zip_equal(totals, partial))
    total = arith::SelectOp::create(builder, loc, isFirst, own, total);
  scf::YieldOp::create(builder, loc, totals);
  reduce.replaceAllUsesWith(loop.getResults());
  reduce.erase();
}

/// The subtiles along K that bring a dot's two operands down to `operandBits`.
static int64_t countDotSubtiles(Operation *dot, int64_t operandBits) {
  // With this much of K left, a subtile still fills a matrix instruction, and
  // holds all the elements that share a scale.
  constexpr int64_t kLeastDepth = 16;
  constexpr int64_t kLeastScaledDepth = 64;
  int64_t leastDepth =
      isa<tt::DotScaledOp>(dot) ? kLeastScaledDepth : kLeastDepth;
  Type a = dot->getOperand(0).getType();
  int64_t bits = getTensorBits(a) + getTensorBits(dot->getOperand(1).getType());
  int64_t subtiles = 1;
  while (bits > subtiles * operandBits &&
         tt::getShape(a).back() > subtiles * leastDepth)
    subtiles *= 2;
  return subtiles;
}

/// K is the last dimension of A and of both scales.
static size_t getDepthDim(OpOperand &operand) {
  size_t rank = tt::getShape(operand.get().getType()).size();
  return rank - (operand.getOperandNumber() == 1 ? 2 : 1);
}

static void loopOverDot(Operation *dot, int64_t subtiles) {
  SubtilePlan plan(findLastWriteEnd(dot), dot, {subtiles});
  SmallVector<AxisMap> maps;
  for (OpOperand &operand : dot->getOpOperands()) {
    AxisMap &map = maps.emplace_back(getWholeMap(operand.get()));
    if (operand.getOperandNumber() != 2)
      map[getDepthDim(operand)] = 0;
    plan.demand(operand.get(), map);
  }
  SubtileEmitter emitter(plan, dot->getOperand(2));
  emitter.emitDemands();
  Operation *subtile = emitter.copy(dot, maps, {});
  subtile->setOperand(2, emitter.getLoop().getRegionIterArg(0));
  scf::YieldOp::create(emitter.getBuilder(), subtile->getResults());
  dot->replaceAllUsesWith(emitter.getLoop());
  dot->erase();
}

/// The two halves of `tensor` along `dim`.
static ValueRange halveTensor(OpBuilder &builder, Value tensor, size_t dim) {
  Location loc = tensor.getLoc();
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<int64_t> shape(type.getShape());
  shape[dim] /= 2;
  shape.insert(shape.begin() + dim, 2);
  Value halves = tt::ReshapeOp::create(builder, loc, type.clone(shape), tensor);
  auto order = llvm::to_vector(llvm::seq<int32_t>(shape.size()));
  std::rotate(order.begin() + dim, order.begin() + dim + 1, order.end());
  Value pairs = tt::TransOp::create(builder, loc, halves, order);
  return tt::SplitOp::create(builder, loc, pairs)->getResults();
}

static void sliceDot(Operation *dot, int64_t subtiles) {
  if (subtiles == 1)
    return;
  OpBuilder builder(dot);
  Operation *first = builder.clone(*dot);
  builder.setInsertionPoint(first);
  for (OpOperand &operand : dot->getOpOperands()) {
    if (operand.getOperandNumber() == 2)
      continue;
    ValueRange halves =
        halveTensor(builder, operand.get(), getDepthDim(operand));
    first->setOperand(operand.getOperandNumber(), halves[0]);
    operand.set(halves[1]);
  }
  dot->setOperand(2, first->getResult(0));
  sliceDot(first, subtiles / 2);
  sliceDot(dot, subtiles / 2);
}

void splitDot(Operation *dot, int64_t operandBits, bool slices) {
  int64_t subtiles = countDotSubtiles(dot, operandBits);
  if (slices)
    sliceDot(dot, subtiles);
  else if (subtiles > 1)
    loopOverDot(dot, subtiles);
}

} // namespace tilewright::ttg
