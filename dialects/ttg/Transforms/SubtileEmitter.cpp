#include "dialects/ttg/Transforms/SubtileEmitter.h"

#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Rewriting.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilewright::ttg {

SubtileEmitter::SubtileEmitter(const SubtilePlan &plan, ValueRange inits)
    : plan(plan), builder(plan.getEnd()->getLoc(), plan.getEnd()) {
  int64_t stride = llvm::product_of(plan.getSubtilesPerAxis());
  Value zero = createIndex(builder, 0);
  Value end = createIndex(builder, stride);
  loop = scf::ForOp::create(builder, zero, end, createIndex(builder, 1), inits);
  builder.setInsertionPointToStart(loop.getBody());
  for (int64_t count : plan.getSubtilesPerAxis()) {
    stride /= count;
    Value row = arith::DivUIOp::create(builder, loop.getInductionVar(),
                                       createIndex(builder, stride));
    position.push_back(
        arith::RemUIOp::create(builder, row, createIndex(builder, count)));
  }
}

void SubtileEmitter::provide(Value value, const AxisMap &map, Value subtile) {
  subtiles[value].emplace_back(map, subtile);
}

Value SubtileEmitter::getSubtile(Value value, const AxisMap &map) {
  if (!plan.isRecomputed(value, map))
    return value;
  for (const auto &[known, subtile] : subtiles[value])
    if (known == map)
      return subtile;
  return readSlice(value, map);
}

Value SubtileEmitter::getOrigin(int axis, int64_t extent) {
  if (axis == kWhole)
    return createIndex(builder, 0);
  return arith::MulIOp::create(builder, position[axis],
                               createIndex(builder, extent));
}

Value SubtileEmitter::isLastVisit(const AxisMap &map) {
  Value isLast = arith::ConstantIntOp::create(builder, 1, 1);
  for (auto [axis, count] : llvm::enumerate(plan.getSubtilesPerAxis())) {
    if (llvm::is_contained(map, static_cast<int>(axis)))
      continue;
    Value atEnd =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, position[axis],
                              createIndex(builder, count - 1));
    isLast = arith::AndIOp::create(builder, isLast, atEnd);
  }
  return isLast;
}

Value SubtileEmitter::readSlice(Value value, const AxisMap &map) {
  assert(!isWhole(map) && "the plan covers what is needed whole");
  auto type = cast<RankedTensorType>(value.getType());
  MLIRContext *context = type.getContext();
  Attribute rowMajor = getRowMajorLayout(context, type.getRank());
  Value whole = getSubtile(value, getWholeMap(value));
  OpBuilder filler =
      plan.isAvailable(value) ? OpBuilder(loop) : OpBuilder(builder);
  Value buffer =
      LocalAllocOp::create(filler, value.getLoc(),
                           MemDescType::get(context, type.getShape(),
                                            type.getElementType(), rowMajor),
                           whole);

  Type subtileType = plan.getSubtileType(value, map);
  SmallVector<OpFoldResult> origin;
  for (auto [axis, extent] : llvm::zip_equal(map, tt::getShape(subtileType)))
    origin.push_back(getOrigin(axis, extent));
  Value window = MemDescSubsliceOp::create(builder, value.getLoc(), buffer,
                                           tt::getShape(subtileType), origin);
  return LocalLoadOp::create(builder, value.getLoc(), subtileType, window);
}

/// A promise about the first value of each contiguous group does not hold for a
/// subtile that starts inside a group.
static void weakenPromises(Operation *op, const AxisMap &map) {
  auto promised =
      op->getAttrOfType<DenseIntElementsAttr>(tt::kDivisibilityAttr);
  if (!promised || op->getNumResults() != 1 ||
      std::cmp_not_equal(promised.size(), map.size()))
    return;
  SmallVector<APInt> values(promised.getValues<APInt>());
  for (auto [value, axis, extent] :
       llvm::zip_equal(values, map, tt::getShape(op->getResultTypes()[0])))
    if (axis != kWhole && value.sgt(extent))
      value = std::gcd(value.getSExtValue(), extent);
  op->setAttr(tt::kDivisibilityAttr,
              DenseIntElementsAttr::get(promised.getType(), values));
}

Operation *SubtileEmitter::copy(Operation *op, ArrayRef<AxisMap> operandMaps,
                                const AxisMap &resultMap) {
  SmallVector<Value> operands;
  for (auto [operand, map] : llvm::zip_equal(op->getOperands(), operandMaps))
    operands.push_back(getSubtile(operand, map));
  IRMapping captured;
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    captured.map(use->get(), getSubtile(use->get(), getWholeMap(use->get())));
  });
  Operation *subtile = builder.clone(*op, captured);
  subtile->setOperands(operands);
  if (isWhole(resultMap))
    return subtile;
  for (Value result : subtile->getResults())
    setTensorType(
        result, cast<RankedTensorType>(plan.getSubtileType(result, resultMap)));
  weakenPromises(subtile, resultMap);
  return subtile;
}

void SubtileEmitter::emitRange(Operation *range, const AxisMap &map) {
  Location loc = range->getLoc();
  Type type = plan.getSubtileType(range->getResult(0), map);
  int64_t extent = tt::getElementCount(type);
  int64_t start = cast<tt::MakeRangeOp>(range).getStartAttr().getInt();
  Value first =
      tt::MakeRangeOp::create(builder, loc, type, start, start + extent);
  Value origin =
      tt::SplatOp::create(builder, loc, type, getOrigin(map[0], extent));
  provide(range->getResult(0), map,
          arith::AddIOp::create(builder, loc, first, origin));
}

void SubtileEmitter::emitBody(Block *from, Block *to, const Subtiles &results) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(to);
  for (Operation &op : from->without_terminator())
    emit(&op);
  Operation *yield = from->getTerminator();
  SmallVector<Value> yielded;
  for (const auto &[result, map] : results)
    yielded.push_back(getSubtile(
        yield->getOperand(cast<OpResult>(result).getResultNumber()), map));
  scf::YieldOp::create(builder, yield->getLoc(), yielded);
}

void SubtileEmitter::emitLoop(scf::ForOp original, const Subtiles &results) {
  SmallVector<Value> inits;
  for (const auto &[result, map] : results)
    inits.push_back(getSubtile(
        original.getTiedLoopInit(cast<OpResult>(result))->get(), map));
  auto subtile = scf::ForOp::create(builder, original.getLoc(),
                                    getSubtile(original.getLowerBound(), {}),
                                    getSubtile(original.getUpperBound(), {}),
                                    getSubtile(original.getStep(), {}), inits);
  subtile->setAttrs(original->getAttrDictionary());
  provide(original.getInductionVar(), {}, subtile.getInductionVar());
  for (auto [index, entry] : llvm::enumerate(results)) {
    const auto &[result, map] = entry;
    provide(original.getTiedLoopRegionIterArg(cast<OpResult>(result)), map,
            subtile.getRegionIterArg(index));
    provide(result, map, subtile.getResult(index));
  }
  emitBody(original.getBody(), subtile.getBody(), results);
}

void SubtileEmitter::emitBranch(scf::IfOp original, const Subtiles &results) {
  SmallVector<Type> types;
  for (const auto &[result, map] : results)
    types.push_back(plan.getSubtileType(result, map));
  auto subtile = scf::IfOp::create(builder, original.getLoc(), types,
                                   getSubtile(original.getCondition(), {}),
                                   /*withElseRegion=*/true);
  emitBody(original.thenBlock(), subtile.thenBlock(), results);
  emitBody(original.elseBlock(), subtile.elseBlock(), results);
  for (auto [entry, value] : llvm::zip_equal(results, subtile.getResults()))
    provide(entry.first, entry.second, value);
}

void SubtileEmitter::emit(Operation *op) {
  Subtiles results;
  bool isNeeded = false;
  for (Value result : op->getResults()) {
    for (const AxisMap &map : plan.getAxisMaps(result)) {
      results.emplace_back(result, map);
      isNeeded |= plan.isRecomputed(result, map);
    }
  }
  if (!isNeeded)
    return;
  if (auto forOp = dyn_cast<scf::ForOp>(op))
    return emitLoop(forOp, results);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return emitBranch(branch, results);
  for (const auto &[first, map] : results) {
    if (!plan.isRecomputed(first, map))
      continue;
    if (isa<tt::MakeRangeOp>(op) && !isWhole(map)) {
      emitRange(op, map);
    } else if (auto operandMaps = plan.getOperandMaps(op, map)) {
      Operation *subtile = copy(op, *operandMaps, map);
      for (auto [result, value] :
           llvm::zip_equal(op->getResults(), subtile->getResults()))
        provide(result, map, value);
    }
  }
}

void SubtileEmitter::emitDemands(function_ref<void(Operation *)> afterEach) {
  SmallVector<Operation *> enclosing;
  for (Operation *op = loop; !isa<tt::FuncOp>(op); op = op->getParentOp())
    enclosing.push_back(op);
  for (Operation *stop : llvm::reverse(enclosing)) {
    for (Operation &op :
         llvm::make_range(stop->getBlock()->begin(), stop->getIterator())) {
      emit(&op);
      if (afterEach && stop == loop)
        afterEach(&op);
    }
  }
}

} // namespace tilewright::ttg
