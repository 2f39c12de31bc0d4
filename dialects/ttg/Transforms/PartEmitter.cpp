#include "dialects/ttg/Transforms/PartEmitter.h"

#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Rewriting.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilewright::ttg {

scf::ForOp createPartLoop(const PartPlan &plan, ValueRange inits) {
  OpBuilder builder(plan.getEnd());
  Location loc = plan.getEnd()->getLoc();
  Value zero = createIndex(builder, loc, 0);
  Value count =
      createIndex(builder, loc, llvm::product_of(plan.getPartsPerAxis()));
  return scf::ForOp::create(builder, loc, zero, count,
                            createIndex(builder, loc, 1), inits);
}

PartEmitter::PartEmitter(const PartPlan &plan, scf::ForOp loop)
    : plan(plan), loop(loop), builder(OpBuilder::atBlockBegin(loop.getBody())) {
  Location loc = loop.getLoc();
  int64_t stride = llvm::product_of(plan.getPartsPerAxis());
  for (int64_t count : plan.getPartsPerAxis()) {
    stride /= count;
    Value row = arith::DivUIOp::create(builder, loc, loop.getInductionVar(),
                                       createIndex(builder, loc, stride));
    position.push_back(arith::RemUIOp::create(
        builder, loc, row, createIndex(builder, loc, count)));
  }
}

void PartEmitter::provide(Value value, const Cut &cut, Value part) {
  parts[value].emplace_back(cut, part);
}

Value PartEmitter::getPart(Value value, const Cut &cut) {
  if (isWhole(cut) && plan.isAvailable(value))
    return value;
  for (const auto &[known, part] : parts[value])
    if (known == cut)
      return part;
  return readWindow(value, cut);
}

Value PartEmitter::getOrigin(int axis, int64_t extent) {
  Location loc = loop.getLoc();
  if (axis == kWhole)
    return createIndex(builder, loc, 0);
  return arith::MulIOp::create(builder, loc, position[axis],
                               createIndex(builder, loc, extent));
}

Value PartEmitter::isLastVisit(const Cut &cut) {
  Location loc = loop.getLoc();
  Value isLast = arith::ConstantIntOp::create(builder, loc, 1, 1);
  for (auto [axis, count] : llvm::enumerate(plan.getPartsPerAxis())) {
    if (llvm::is_contained(cut, static_cast<int>(axis)))
      continue;
    Value atEnd = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                                        position[axis],
                                        createIndex(builder, loc, count - 1));
    isLast = arith::AndIOp::create(builder, loc, isLast, atEnd);
  }
  return isLast;
}

Value PartEmitter::readWindow(Value value, const Cut &cut) {
  assert(!isWhole(cut) && "the plan covers what is needed whole");
  auto type = cast<RankedTensorType>(value.getType());
  MLIRContext *context = type.getContext();
  Attribute rowMajor = getRowMajorLayout(context, type.getRank());
  Value whole = getPart(value, getWholeCut(value));
  OpBuilder filler = plan.isAvailable(value) ? OpBuilder(loop) : builder;
  Value buffer =
      LocalAllocOp::create(filler, value.getLoc(),
                           MemDescType::get(context, type.getShape(),
                                            type.getElementType(), rowMajor),
                           whole);

  Type partType = plan.getPartType(value, cut);
  SmallVector<OpFoldResult> origin;
  for (auto [axis, extent] : llvm::zip_equal(cut, tt::getShape(partType)))
    origin.push_back(getOrigin(axis, extent));
  Value window = MemDescSubsliceOp::create(builder, value.getLoc(), buffer,
                                           tt::getShape(partType), origin);
  return LocalLoadOp::create(builder, value.getLoc(), partType, window);
}

/// A promise about the first value of each contiguous group does not hold for a
/// part that starts inside a group.
static void weakenPromises(Operation *op, const Cut &cut) {
  auto promised =
      op->getAttrOfType<DenseIntElementsAttr>(tt::kDivisibilityAttr);
  if (!promised || op->getNumResults() != 1 ||
      std::cmp_not_equal(promised.size(), cut.size()))
    return;
  SmallVector<APInt> values(promised.getValues<APInt>());
  for (auto [value, axis, extent] :
       llvm::zip_equal(values, cut, tt::getShape(op->getResultTypes()[0])))
    if (axis != kWhole && value.sgt(extent))
      value = std::gcd(value.getSExtValue(), extent);
  op->setAttr(tt::kDivisibilityAttr,
              DenseIntElementsAttr::get(promised.getType(), values));
}

Operation *PartEmitter::copy(Operation *op, ArrayRef<Cut> operandCuts,
                             const Cut &resultCut) {
  SmallVector<Value> operands;
  for (auto [operand, cut] : llvm::zip_equal(op->getOperands(), operandCuts))
    operands.push_back(getPart(operand, cut));
  IRMapping captured;
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    captured.map(use->get(), getPart(use->get(), getWholeCut(use->get())));
  });
  Operation *part = builder.clone(*op, captured);
  part->setOperands(operands);
  if (isWhole(resultCut))
    return part;
  for (Value result : part->getResults())
    setTensorType(result,
                  cast<RankedTensorType>(plan.getPartType(result, resultCut)));
  weakenPromises(part, resultCut);
  return part;
}

void PartEmitter::emitRange(Operation *range, const Cut &cut) {
  Location loc = range->getLoc();
  Type type = plan.getPartType(range->getResult(0), cut);
  int64_t extent = tt::getElementCount(type);
  int64_t start = cast<tt::MakeRangeOp>(range).getStartAttr().getInt();
  Value first =
      tt::MakeRangeOp::create(builder, loc, type, start, start + extent);
  Value origin =
      tt::SplatOp::create(builder, loc, type, getOrigin(cut[0], extent));
  provide(range->getResult(0), cut,
          arith::AddIOp::create(builder, loc, first, origin));
}

bool PartEmitter::needsEmitting(Value value, const Cut &cut) const {
  return !isWhole(cut) || !plan.isAvailable(value);
}

/// Empty if nothing new is needed of `op`.
PartEmitter::Parts PartEmitter::getResultParts(Operation *op) const {
  Parts results;
  for (Value result : op->getResults())
    for (const Cut &cut : plan.getCuts(result))
      results.emplace_back(result, cut);
  bool isNeeded = llvm::any_of(results, [&](const auto &part) {
    return needsEmitting(part.first, part.second);
  });
  return isNeeded ? results : Parts();
}

void PartEmitter::emitBody(Block *from, Block *to, const Parts &results) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(to);
  for (Operation &op : from->without_terminator())
    emit(&op);
  Operation *yield = from->getTerminator();
  SmallVector<Value> yielded;
  for (const auto &[result, cut] : results)
    yielded.push_back(getPart(
        yield->getOperand(cast<OpResult>(result).getResultNumber()), cut));
  scf::YieldOp::create(builder, yield->getLoc(), yielded);
}

void PartEmitter::emitLoop(scf::ForOp original) {
  Parts results = getResultParts(original);
  SmallVector<Value> inits;
  for (const auto &[result, cut] : results)
    inits.push_back(
        getPart(original.getTiedLoopInit(cast<OpResult>(result))->get(), cut));
  auto part = scf::ForOp::create(builder, original.getLoc(),
                                 getPart(original.getLowerBound(), {}),
                                 getPart(original.getUpperBound(), {}),
                                 getPart(original.getStep(), {}), inits);
  part->setAttrs(original->getAttrDictionary());
  provide(original.getInductionVar(), {}, part.getInductionVar());
  for (auto [index, entry] : llvm::enumerate(results)) {
    const auto &[result, cut] = entry;
    provide(original.getTiedLoopRegionIterArg(cast<OpResult>(result)), cut,
            part.getRegionIterArg(index));
    provide(result, cut, part.getResult(index));
  }
  emitBody(original.getBody(), part.getBody(), results);
}

void PartEmitter::emitBranch(scf::IfOp original) {
  Parts results = getResultParts(original);
  SmallVector<Type> types;
  for (const auto &[result, cut] : results)
    types.push_back(plan.getPartType(result, cut));
  auto part = scf::IfOp::create(builder, original.getLoc(), types,
                                getPart(original.getCondition(), {}),
                                /*withElseRegion=*/true);
  emitBody(original.thenBlock(), part.thenBlock(), results);
  emitBody(original.elseBlock(), part.elseBlock(), results);
  for (auto [entry, value] : llvm::zip_equal(results, part.getResults()))
    provide(entry.first, entry.second, value);
}

void PartEmitter::emit(Operation *op) {
  Parts results = getResultParts(op);
  if (results.empty())
    return;
  if (auto forOp = dyn_cast<scf::ForOp>(op))
    return emitLoop(forOp);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return emitBranch(branch);
  for (const auto &[first, cut] : results) {
    if (!needsEmitting(first, cut))
      continue;
    if (isa<tt::MakeRangeOp>(op) && !isWhole(cut)) {
      emitRange(op, cut);
    } else if (auto operandCuts = plan.getOperandCuts(op, cut)) {
      Operation *part = copy(op, *operandCuts, cut);
      for (auto [result, value] :
           llvm::zip_equal(op->getResults(), part->getResults()))
        provide(result, cut, value);
    }
  }
}

void PartEmitter::emitDemands(function_ref<void(Operation *)> afterEach) {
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
