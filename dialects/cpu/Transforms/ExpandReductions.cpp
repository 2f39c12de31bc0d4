#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/Combiners.h"
#include "dialects/cpu/Analysis/ValueRange.h"
#include "dialects/cpu/IR/Dialect.h"
#include "dialects/tt/IR/Walk.h"
#include "dialects/tt/Transforms/TileBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_EXPANDREDUCTIONS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

using Kind = arith::AtomicRMWKind;
using Shape = SmallVector<int64_t>;
using tt::getShape;
using tt::TileBuilder;

/// Segments of more fields are much slower on the processors that we know.
constexpr int64_t kNeighboursInStep = 4;
/// A shorter row is cheaper to add to a tile in memory than to reduce.
constexpr int64_t kShortestSunkRow = 32;

Value buildReduction(TileBuilder &builder, Kind kind, Value tile,
                     unsigned axis) {
  auto op = tt::ReduceOp::create(builder, tile, axis);
  OpBuilder::InsertionGuard guard(builder);
  Type element = getElementTypeOrSelf(tile);
  Block *body = builder.createBlock(&op.getCombineOp(), {}, {element, element},
                                    {op.getLoc(), op.getLoc()});
  tt::ReduceReturnOp::create(builder,
                             arith::getReductionOp(kind, builder, op.getLoc(),
                                                   body->getArgument(0),
                                                   body->getArgument(1)));
  return op->getResult(0);
}

bool isLastAxis(tt::ReduceOp op) {
  return op.getAxis() + 1 == getShape(op->getOperand(0).getType()).size();
}

int64_t getAxisLength(tt::ReduceOp op) {
  return getShape(op->getOperand(0).getType())[op.getAxis()];
}

// Searches and picks

/// Whether each element of `tile` is its own position along `axis`.
bool holdsPositions(Value tile, unsigned axis) {
  int64_t length = getShape(tile.getType())[axis];
  while (Operation *op = tile.getDefiningOp()) {
    if (auto range = dyn_cast<tt::MakeRangeOp>(op))
      return range.getStart() == 0;
    if (!isa<tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp>(op) ||
        getShape(tile.getType())[axis] != length)
      return false;
    tile = op->getOperand(0);
    if (isa<tt::BroadcastOp>(op))
      continue;
    // Only a tile with one long dimension is sure to keep it in a new shape.
    ArrayRef<int64_t> shape = getShape(tile.getType());
    if (llvm::product_of(shape) != length || !llvm::is_contained(shape, length))
      return false;
    axis = llvm::find(shape, length) - shape.begin();
  }
  return false;
}

/// `reduced`, which is a scalar or a tile, with its axis back at length one.
Value restoreAxis(TileBuilder &builder, Value reduced, unsigned axis) {
  if (!isa<RankedTensorType>(reduced.getType()))
    return builder.broadcast(reduced, {1});
  return tt::ExpandDimsOp::create(builder, reduced, axis);
}

/// The element of `tile` at `position` along `axis`.
Value pick(TileBuilder &builder, Value tile, Value position, unsigned axis) {
  Value positions = restoreAxis(builder, position, axis);
  Type type =
      tt::withElementType(positions.getType(), getElementTypeOrSelf(tile));
  Value picked = tt::GatherOp::create(builder, type, tile, positions, axis);
  if (!isa<RankedTensorType>(position.getType()))
    return tt::UnsplatOp::create(builder, picked);
  return builder.reshape(picked, getShape(position.getType()));
}

/// The combiner is not associative for a NaN, so its result is open. This one
/// passes over NaNs, unless there is nothing else.
void expandExtremum(tt::ReduceOp op, Kind kind) {
  TileBuilder builder(op.getLoc(), op);
  unsigned axis = op.getAxis();
  Value values = op->getOperand(0);
  Value positions = op->getOperand(1);
  ArrayRef<int64_t> shape = getShape(values.getType());
  Value compared = values;
  bool isFloat = isa<FloatType>(getElementTypeOrSelf(values));
  if (isFloat && getElementBits(values.getType()) < 32)
    compared = arith::ExtFOp::create(
        builder, tt::withElementType(values.getType(), builder.getF32Type()),
        values);

  Value best = buildReduction(builder, kind, compared, axis);
  best = builder.broadcast(
      shape.size() == 1 ? best : restoreAxis(builder, best, axis), shape);
  Value isBest =
      isFloat ? Value(arith::CmpFOp::create(builder, arith::CmpFPredicate::OEQ,
                                            compared, best))
              : arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                      compared, best);
  Value candidates = arith::SelectOp::create(
      builder, isBest, positions, builder.integer(positions.getType(), -1));
  Value first = buildReduction(builder, Kind::minu, candidates, axis);
  first = arith::MinUIOp::create(
      builder, first, builder.integer(first.getType(), shape[axis] - 1));
  // Fetched again, because `best` may be a zero of the other sign.
  if (!op->getResult(0).use_empty())
    op->getResult(0).replaceAllUsesWith(pick(builder, values, first, axis));
  op->getResult(1).replaceAllUsesWith(first);
  op.erase();
}

/// The one value in `tile`, as a scalar; or null.
Value getUniformScalar(TileBuilder &builder, Value tile) {
  if (SplatElementsAttr splat; matchPattern(tile, m_Constant(&splat)))
    return arith::ConstantOp::create(builder, splat.getSplatValue<TypedAttr>());
  auto splat = tile.getDefiningOp<tt::SplatOp>();
  return splat ? splat.getSrc() : Value();
}

/// Triton has no indexing, so `x[i]` is `sum(where(positions == i, x, 0))`.
/// Gives whether `op` was such a sum.
bool expandPick(tt::ReduceOp op, Kind kind) {
  auto select = op->getOperand(0).getDefiningOp<arith::SelectOp>();
  if (!select || (kind != Kind::addf && kind != Kind::addi) ||
      getAxisLength(op) <= kEnoughLanes ||
      !(matchPattern(select.getFalseValue(), m_PosZeroFloat()) ||
        matchPattern(select.getFalseValue(), m_Zero())))
    return false;
  Value mask = select.getCondition();
  if (auto broadcast = mask.getDefiningOp<tt::BroadcastOp>())
    mask = broadcast.getSrc();
  auto equal = mask.getDefiningOp<arith::CmpIOp>();
  unsigned axis = op.getAxis();
  if (!equal || equal.getPredicate() != arith::CmpIPredicate::eq ||
      !isa<RankedTensorType>(mask.getType()) ||
      getShape(mask.getType())[axis] != getAxisLength(op) ||
      !holdsPositions(equal.getLhs(), axis))
    return false;
  TileBuilder builder(op.getLoc(), op);
  Value position = getUniformScalar(builder, equal.getRhs());
  if (!position)
    return false;

  Type type = op->getResult(0).getType();
  Value exists = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::ult, position,
      builder.integer(position.getType(), getAxisLength(op)));
  Value picked = pick(builder, select.getTrueValue(),
                      builder.broadcast(position, getShape(type)), axis);
  Value zero = builder.zero(type);
  // The other terms turn a -0.0 into 0.0.
  picked = arith::getReductionOp(kind, builder, op.getLoc(), picked, zero);
  op->getResult(0).replaceAllUsesWith(
      arith::SelectOp::create(builder, exists, picked, zero));
  op.erase();
  return true;
}

// Accumulators

/// `next = total + term`, or `where(mask, total + term, total)`.
struct Update {
  Value term;
  Value mask;
};

/// The update that is the only use of `total`, and has no other use than
/// `yielded`.
std::optional<Update> matchUpdate(Value total, OpOperand &yielded, Kind kind) {
  Update update;
  Value next = yielded.get();
  auto select = next.getDefiningOp<arith::SelectOp>();
  if (select && next.hasOneUse() && select.getFalseValue() == total) {
    update.mask = select.getCondition();
    next = select.getTrueValue();
  }
  Operation *step = next.getDefiningOp();
  if (!step || getReductionKind(step) != kind || !next.hasOneUse() ||
      llvm::count(step->getOperands(), total) != 1 ||
      !total.hasNUses(update.mask ? 2 : 1))
    return std::nullopt;
  update.term = step->getOperand(step->getOperand(0) == total ? 1 : 0);
  return update;
}

/// Whether to combine `element` with itself gives `element`.
bool isIdempotent(Kind kind, Attribute element) {
  if (llvm::is_contained({Kind::maxnumf, Kind::minnumf, Kind::maximumf,
                          Kind::minimumf, Kind::maxs, Kind::mins, Kind::maxu,
                          Kind::minu, Kind::andi, Kind::ori},
                         kind))
    return true;
  return matchPattern(element, m_Zero()) ||
         matchPattern(element, m_AnyZeroFloat());
}

Value buildUniform(TileBuilder &builder, TypedAttr element, Type type) {
  Value scalar = arith::ConstantOp::create(builder, element);
  return builder.broadcast(scalar, getShape(type));
}

/// Moves the reduction of a loop's accumulator into the loop, which then
/// carries only the totals.
void sinkIntoLoop(tt::ReduceOp op, Kind kind) {
  auto result = dyn_cast<OpResult>(op->getOperand(0));
  auto loop = result ? dyn_cast<scf::ForOp>(result.getOwner()) : nullptr;
  if (!loop || !result.hasOneUse() ||
      getShape(result.getType()).back() < kShortestSunkRow)
    return;
  // A column would have only one running total, and lose accuracy.
  if (kind == Kind::addf && !isLastAxis(op))
    return;
  OpOperand *init = loop.getTiedLoopInit(result);
  BlockArgument total = loop.getTiedLoopRegionIterArg(init);
  OpOperand *yielded = loop.getTiedLoopYieldedValue(total);
  std::optional<Update> update = matchUpdate(total, *yielded, kind);
  SplatElementsAttr start;
  if (!update || !matchPattern(init->get(), m_Constant(&start)) ||
      !isIdempotent(kind, start.getSplatValue<Attribute>()))
    return;

  Type reduced = op->getResult(0).getType();
  TileBuilder builder(op.getLoc(), loop);
  init->set(buildUniform(builder, start.getSplatValue<TypedAttr>(), reduced));
  builder.setInsertionPoint(yielded->getOwner());
  Value term = update->term;
  if (update->mask) {
    TypedAttr identity = getIdentity(kind, start.getElementType());
    term = arith::SelectOp::create(
        builder, update->mask, term,
        buildUniform(builder, identity, term.getType()));
  }
  Value part = buildReduction(builder, kind, term, op.getAxis());
  Operation *stale = yielded->get().getDefiningOp();
  Operation *step = update->mask ? stale->getOperand(1).getDefiningOp() : stale;
  total.setType(reduced);
  result.setType(reduced);
  yielded->set(arith::getReductionOp(kind, builder, op.getLoc(), total, part));
  if (stale != step)
    stale->erase();
  step->erase();
  op->getResult(0).replaceAllUsesWith(result);
  op.erase();
}

// Short rows

/// Whether `op` adds to the totals of a loop, whose trips may later be merged
/// into long rows.
bool feedsCarriedTotal(tt::ReduceOp op) {
  return llvm::any_of(op->getUsers(), [](Operation *user) {
    return getReductionKind(user) &&
           llvm::any_of(user->getOperands(), llvm::IsaPred<BlockArgument>);
  });
}

/// Whether steps over neighbours take fewer cycles than one reduction for each
/// row. They store each register once more, and load it as a segment.
bool prefersSteps(tt::ReduceOp op, MachineAttr machine) {
  Value tile = op->getOperand(0);
  int64_t length = getAxisLength(op);
  int64_t rows = llvm::product_of(getShape(tile.getType())) / length;
  if (!isLastAxis(op) || machine.getMaxFields() < kNeighboursInStep ||
      length <= machine.getMaxFields() || rows < 2 * kEnoughLanes ||
      feedsCarriedTotal(op))
    return false;
  int64_t bits = isa<IntegerType>(getElementTypeOrSelf(tile))
                     ? getNarrowestType(tile).bits
                     : getElementBits(tile.getType());
  CostsAttr costs = machine.getCostsOrTypical();
  int64_t cyclesForRegister =
      costs.getContiguous() + costs.getSegment() + 2 * costs.getArithmetic();
  return length * bits * cyclesForRegister <=
         int64_t{costs.getReduction()} * machine.getRegisterBits();
}

void reduceInSteps(tt::ReduceOp op, Kind kind) {
  TileBuilder builder(op.getLoc(), op);
  Value tile = op->getOperand(0);
  Shape shape(getShape(tile.getType()));
  int64_t count = llvm::product_of(shape);
  while (shape.back() > kNeighboursInStep) {
    shape.back() /= kNeighboursInStep;
    count /= kNeighboursInStep;
    Value neighbours = builder.reshape(tile, {count, kNeighboursInStep});
    tile = buildReduction(builder, kind, neighbours, /*axis=*/1);
  }
  op->setOperand(0, builder.reshape(tile, shape));
}

struct ExpandReductions : impl::ExpandReductionsBase<ExpandReductions> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    MachineAttr machine = MachineAttr::lookupOrPlain(module);
    for (tt::ReduceOp op : tt::collectOps<tt::ReduceOp>(module)) {
      if (std::optional<Kind> kind = getStandardCombiner(op)) {
        if (!expandPick(op, *kind))
          sinkIntoLoop(op, *kind);
        continue;
      }
      std::optional<Kind> kind = getExtremumCombiner(op);
      if (kind && getAxisLength(op) > machine.getMaxFields() &&
          getElementBits(op->getOperand(0).getType()) >= 8 &&
          holdsPositions(op->getOperand(1), op.getAxis()))
        expandExtremum(op, *kind);
    }
    for (tt::ReduceOp op : tt::collectOps<tt::ReduceOp>(module))
      if (std::optional<Kind> kind = getStandardCombiner(op);
          kind && prefersSteps(op, machine))
        reduceInSteps(op, *kind);
  }
};

} // namespace
} // namespace tilewright::cpu
