#include "dialects/ttg/Transforms/SubtileEmitter.h"

#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Rewriting.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilewright::ttg {

scf::ForOp createSubtileLoop(const SubtilePlan &plan, ValueRange inits) {
  OpBuilder builder(plan.getEnd());
  Location loc = plan.getEnd()->getLoc();
  Value zero = createIndex(builder, loc, 0);
  Value count =
      createIndex(builder, loc, llvm::product_of(plan.getSubtilesPerAxis()));
  return scf::ForOp::create(builder, loc, zero, count,
                            createIndex(builder, loc, 1), inits);
}

SubtileEmitter::SubtileEmitter(const SubtilePlan &plan, scf::ForOp loop)
    : plan(plan), loop(loop), builder(OpBuilder::atBlockBegin(loop.getBody())) {
  Location loc = loop.getLoc();
  int64_t stride = llvm::product_of(plan.getSubtilesPerAxis());
  for (int64_t count : plan.getSubtilesPerAxis()) {
    stride /= count;
    Value row = arith::DivUIOp::create(builder, loc, loop.getInductionVar(),
                                       createIndex(builder, loc, stride));
    position.push_back(arith::RemUIOp::create(
        builder, loc, row, createIndex(builder, loc, count)));
  }
}

void SubtileEmitter::provide(Value value, const AxisMap &map, Value subtile) {
  subtiles[value].emplace_back(map, subtile);
}

Value SubtileEmitter::getSubtile(Value value, const AxisMap &map) {
  if (isWhole(map) && plan.isAvailable(value))
    return value;
  for (const auto &[known, subtile] : subtiles[value])
    if (known == map)
      return subtile;
  return readSlice(value, map);
}

Value SubtileEmitter::getOrigin(int axis, int64_t extent) {
  Location loc = loop.getLoc();
  if (axis == kWhole)
    return createIndex(builder, loc, 0);
  return arith::MulIOp::create(builder, loc, position[axis],
                               createIndex(builder, loc, extent));
}

Value SubtileEmitter::isLastVisit(const AxisMap &map) {
  Location loc = loop.getLoc();
  Value isLast = arith::ConstantIntOp::create(builder, loc, 1, 1);
  for (auto [axis, count] : llvm::enumerate(plan.getSubtilesPerAxis())) {
    if (llvm::is_contained(map, static_cast<int>(axis)))
      continue;
    Value atEnd = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                                        position[axis],
                                        createIndex(builder, loc, count - 1));
    isLast = arith::AndIOp::create(builder, loc, isLast, atEnd);
  }
  return isLast;
}

Value SubtileEmitter::readSlice(Value value, const AxisMap &map) {
  assert(!isWhole(map) && "the plan covers what is needed whole");
  auto type = cast<RankedTensorType>(value.getType());
  MLIRContext *context = type.getContext();
  Attribute rowMajor = getRowMajorLayout(context, type.getRank());
  Value whole = getSubtile(value, getWholeMap(value));
  OpBuilder filler = plan.isAvailable(value) ? OpBuilder(loop) : builder;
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

bool SubtileEmitter::needsEmitting(Value value, const AxisMap &map) const {
  return !isWhole(map) || !plan.isAvailable(value);
}

/// Empty if nothing new is needed of `op`.
SubtileEmitter::Subtiles
SubtileEmitter::getResultSubtiles(Operation *op) const {
  Subtiles results;
  for (Value result : op->getResults())
    for (const AxisMap &map : plan.getAxisMaps(result))
      results.emplace_back(result, map);
  bool isNeeded = llvm::any_of(results, [&](const auto &subtile) {
    return needsEmitting(subtile.first, subtile.second);
  });
  return isNeeded ? results : Subtiles();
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

void SubtileEmitter::emitLoop(scf::ForOp original) {
  Subtiles results = getResultSubtiles(original);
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

void SubtileEmitter::emitBranch(scf::IfOp original) {
  Subtiles results = getResultSubtiles(original);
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
  Subtiles results = getResultSubtiles(op);
  if (results.empty())
    return;
  if (auto forOp = dyn_cast<scf::ForOp>(op))
    return emitLoop(forOp);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return emitBranch(branch);
  for (const auto &[first, map] : results) {
    if (!needsEmitting(first, map))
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
