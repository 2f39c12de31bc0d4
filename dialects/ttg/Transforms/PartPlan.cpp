#include "dialects/ttg/Transforms/PartPlan.h"

#include "dialects/ttg/Transforms/Rewriting.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::ttg {

Cut getWholeCut(Value value) {
  return Cut(tt::getShape(value.getType()).size(), kWhole);
}

bool isWhole(const Cut &cut) {
  return llvm::all_of(cut, [](int axis) { return axis == kWhole; });
}

int64_t getTensorBits(Type type) {
  if (!isa<RankedTensorType>(type))
    return 0;
  return tt::getElementCount(type) * tt::getElementByteWidth(type) * 8;
}

int64_t getLargestTensorBits(Operation *root) {
  CheapValues cheap(root);
  int64_t largest = 0;
  root->walk([&](Operation *op) {
    for (Value result : op->getResults())
      if (!cheap.contains(result))
        largest = std::max(largest, getTensorBits(result.getType()));
    if (auto store = dyn_cast<tt::StoreOp>(op))
      largest = std::max(largest, getTensorBits(store.getValue().getType()));
  });
  return largest;
}

Type PartPlan::getPartType(Value value, const Cut &cut) const {
  if (isWhole(cut))
    return value.getType();
  auto type = cast<RankedTensorType>(value.getType());
  SmallVector<int64_t> shape(type.getShape());
  for (auto [extent, axis] : llvm::zip_equal(shape, cut))
    if (axis != kWhole)
      extent /= partsPerAxis[axis];
  return type.clone(shape);
}

ArrayRef<Cut> PartPlan::getCuts(Value value) const {
  const auto *found = cuts.find(value);
  return found == cuts.end() ? ArrayRef<Cut>() : found->second;
}

bool PartPlan::isAvailable(Value value) const {
  return value.getParentRegion()->isAncestor(end->getParentRegion());
}

/// Whether only branches, and nothing that writes, lead from `op` to `point`.
static bool precedesWithoutWrite(Operation *op, Operation *point) {
  while (point != op) {
    Operation *previous = point->getPrevNode();
    if (previous ? mayWriteGlobalMemory(previous)
                 : !isa<scf::IfOp>(point->getParentOp()))
      return false;
    point = previous ? previous : point->getParentOp();
  }
  return true;
}

bool PartPlan::canRecompute(Operation *op) const {
  if (isMemoryEffectFree(op) || !isAvailable(op->getResult(0)))
    return true;
  // What reaches a buffer in shared memory cannot be traced through values.
  bool usesBuffers = op->walk([](Operation *inner) {
                         return isa<TritonGPUDialect>(inner->getDialect())
                                    ? WalkResult::interrupt()
                                    : WalkResult::advance();
                       }).wasInterrupted();
  if (usesBuffers || mayWriteGlobalMemory(op))
    return false;
  if (op->getBlock() == begin->getBlock())
    return !op->isBeforeInBlock(begin);
  return precedesWithoutWrite(op, begin);
}

/// A part of a dimension is a part of any dimension that starts at the same
/// bit of the row-major index.
std::optional<Cut> PartPlan::cutThroughReshape(Operation *op,
                                               const Cut &cut) const {
  ArrayRef<int64_t> from = tt::getShape(op->getOperand(0).getType());
  ArrayRef<int64_t> to = tt::getShape(op->getResult(0).getType());
  Cut source(from.size(), kWhole);
  for (auto [dim, axis] : llvm::enumerate(cut)) {
    if (axis == kWhole)
      continue;
    size_t match = 0;
    while (match < from.size() && (llvm::product_of(from.take_front(match)) !=
                                       llvm::product_of(to.take_front(dim)) ||
                                   from[match] < partsPerAxis[axis]))
      ++match;
    if (match == from.size())
      return std::nullopt;
    source[match] = axis;
  }
  return source;
}

static Cut keepWhole(Cut cut, size_t dim) {
  cut[dim] = kWhole;
  return cut;
}

static Cut insertWhole(Cut cut, size_t dim) {
  cut.insert(cut.begin() + dim, kWhole);
  return cut;
}

static Cut eraseDim(Cut cut, size_t dim) {
  cut.erase(cut.begin() + dim);
  return cut;
}

static SmallVector<Cut> cutDotOperands(tt::DotOpInterface dot, const Cut &cut) {
  size_t last = cut.size() - 1;
  SmallVector<Cut> operands = {keepWhole(cut, last), keepWhole(cut, last - 1),
                               cut};
  if (dot.getAScale())
    operands.push_back(keepWhole(cut, last));
  if (dot.getBScale())
    operands.push_back(insertWhole(eraseDim(cut, last - 1), last));
  return operands;
}

std::optional<SmallVector<Cut>> PartPlan::getOperandCuts(Operation *op,
                                                         const Cut &cut) const {
  using Cuts = std::optional<SmallVector<Cut>>;
  auto forAll = [&](const std::optional<Cut> &each) -> Cuts {
    if (!each)
      return std::nullopt;
    return llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return isa<RankedTensorType>(operand.getType()) ? *each : Cut();
    });
  };
  auto unlessCut = [&](size_t dim, const Cut &each) {
    return cut[dim] == kWhole ? forAll(each) : std::nullopt;
  };
  if (isWhole(cut))
    return llvm::map_to_vector(op->getOperands(), getWholeCut);
  return TypeSwitch<Operation *, Cuts>(op)
      .Case<tt::MakeRangeOp, tt::SplatOp, tt::MaskedAccessOpInterface,
            tt::AssertOp>([&](auto) { return forAll(cut); })
      .Case([&](arith::ConstantOp constant) {
        return isa<SplatElementsAttr>(constant.getValue()) ? forAll(cut)
                                                           : std::nullopt;
      })
      .Case([&](tt::BroadcastOp broadcast) {
        Cut source = cut;
        for (auto [axis, extent] :
             llvm::zip_equal(source, broadcast.getSrc().getType().getShape()))
          axis = extent == 1 ? kWhole : axis;
        return forAll(source);
      })
      .Case([&](tt::TransOp trans) {
        Cut source = cut;
        for (auto [dim, axis] : llvm::zip_equal(trans.getOrder(), cut))
          source[dim] = axis;
        return forAll(source);
      })
      .Case([&](tt::ExpandDimsOp expand) {
        return forAll(eraseDim(cut, expand.getAxis()));
      })
      .Case([&](tt::ReshapeOp) { return forAll(cutThroughReshape(op, cut)); })
      .Case([&](tt::JoinOp) {
        return unlessCut(cut.size() - 1, eraseDim(cut, cut.size() - 1));
      })
      .Case([&](tt::SplitOp) { return forAll(insertWhole(cut, cut.size())); })
      .Case([&](tt::ReduceOp reduce) {
        return forAll(insertWhole(cut, reduce.getAxis()));
      })
      .Case([&](tt::ScanOp scan) { return unlessCut(scan.getAxis(), cut); })
      .Case([&](tt::GatherOp gather) {
        return SmallVector<Cut>{keepWhole(cut, gather.getAxis()), cut};
      })
      .Case([&](tt::DotOpInterface dot) { return cutDotOperands(dot, cut); })
      .Default([&](Operation *) {
        return isPureElementwise(op) ? forAll(cut) : std::nullopt;
      });
}

void PartPlan::demandOperands(Operation *op, const Cut &cut) {
  for (Value operand : op->getOperands())
    demand(operand, isa<RankedTensorType>(operand.getType()) ? cut : Cut());
}

void PartPlan::demand(Value value, const Cut &cut) {
  // A loop's result stands for its carried value too.
  if (auto argument = dyn_cast<BlockArgument>(value);
      argument && !isAvailable(value)) {
    auto loop = cast<scf::ForOp>(argument.getOwner()->getParentOp());
    if (argument == loop.getInductionVar())
      return;
    value = loop.getTiedLoopResult(argument);
  }
  Operation *op = value.getDefiningOp();
  bool isControlFlow = isa_and_present<scf::ForOp, scf::IfOp>(op);
  std::optional<SmallVector<Cut>> operandCuts;
  if (op && !isControlFlow)
    operandCuts = getOperandCuts(op, cut);
  if (!op || !canRecompute(op) || !(isControlFlow || operandCuts)) {
    if (!isWhole(cut)) {
      windowed.insert(value);
      demand(value, getWholeCut(value));
    }
    return;
  }

  SmallVector<Cut, 1> &known = cuts[isControlFlow ? value : op->getResult(0)];
  if (llvm::is_contained(known, cut))
    return;
  known.push_back(cut);

  unsigned index = cast<OpResult>(value).getResultNumber();
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    for (Value bound :
         op->getOperands().take_front(loop.getNumControlOperands()))
      demand(bound, {});
    demand(loop.getInitArgs()[index], cut);
    demand(loop.getYieldedValues()[index], cut);
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    demand(branch.getCondition(), {});
    demand(branch.thenYield().getOperand(index), cut);
    demand(branch.elseYield().getOperand(index), cut);
  } else {
    for (auto [operand, operandCut] :
         llvm::zip_equal(op->getOperands(), *operandCuts))
      demand(operand, operandCut);
    visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
      demand(use->get(), getWholeCut(use->get()));
    });
  }
}

static bool combinesElements(Operation *op) {
  return isa<tt::DotOpInterface, tt::CombinerOpInterface>(op);
}

bool PartPlan::mixesElements(const CheapValues &cheap) const {
  return llvm::any_of(cuts, [&](const auto &entry) {
    auto &[value, valueCuts] = entry;
    Operation *op = value.getDefiningOp();
    bool isRecomputed =
        !isAvailable(value) || !llvm::all_of(valueCuts, isWhole);
    return isRecomputed && !cheap.contains(value) && !isPureElementwise(op) &&
           !isa<tt::LoadOp, tt::SplitOp, tt::JoinOp, tt::ExpandDimsOp,
                arith::ConstantOp, scf::ForOp, scf::IfOp>(op);
  });
}

SmallVector<Operation *> PartPlan::getRepeatedLoads() const {
  SmallVector<Operation *> loads;
  for (const auto &[value, valueCuts] : cuts)
    if (value.getDefiningOp<tt::LoadOp>() &&
        !(isAvailable(value) && llvm::all_of(valueCuts, isWhole)))
      loads.push_back(value.getDefiningOp());
  return loads;
}

int64_t PartPlan::getTotalBits(const CheapValues &cheap) const {
  int64_t total = 0;
  for (const auto &[value, valueCuts] : cuts)
    if (!cheap.contains(value))
      for (const Cut &cut : valueCuts)
        total += getTensorBits(getPartType(value, cut));
  for (Value value : windowed)
    total += getTensorBits(value.getType());
  return total;
}

bool PartPlan::repeatsWork() const {
  int64_t axes =
      llvm::count_if(partsPerAxis, [](int64_t count) { return count > 1; });
  for (const auto &[value, valueCuts] : cuts) {
    if (!combinesElements(value.getDefiningOp()))
      continue;
    for (const Cut &cut : valueCuts)
      if (!(isWhole(cut) && isAvailable(value)) &&
          std::ssize(cut) - llvm::count(cut, kWhole) < axes)
        return true;
  }
  return false;
}

SmallVector<int64_t> PartPlan::getPartBits(const CheapValues &cheap) const {
  SmallVector<int64_t> bits = {0};
  for (const auto &[value, valueCuts] : cuts)
    for (const Cut &cut : valueCuts)
      if (!cheap.contains(value) && !isWhole(cut))
        bits.push_back(getTensorBits(getPartType(value, cut)));
  return bits;
}

int64_t PartPlan::getLargestPartBits(const CheapValues &cheap) const {
  return *llvm::max_element(getPartBits(cheap));
}

int64_t PartPlan::getExcessBits(const CheapValues &cheap, int64_t limit) const {
  int64_t excess = 0;
  for (int64_t bits : getPartBits(cheap))
    excess += std::max<int64_t>(bits - limit, 0);
  return excess;
}

} // namespace tilewright::ttg
