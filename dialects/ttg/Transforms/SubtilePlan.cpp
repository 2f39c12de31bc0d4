#include "dialects/ttg/Transforms/SubtilePlan.h"

#include "dialects/tt/Analysis/PointerRange.h"
#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/Transforms/Rewriting.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::ttg {

AxisMap getWholeMap(Value value) {
  return AxisMap(tt::getShape(value.getType()).size(), kWhole);
}

bool isWhole(const AxisMap &map) {
  return llvm::all_of(map, [](int axis) { return axis == kWhole; });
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

Type SubtilePlan::getSubtileType(Value value, const AxisMap &map) const {
  if (isWhole(map))
    return value.getType();
  auto type = cast<RankedTensorType>(value.getType());
  SmallVector<int64_t> shape(type.getShape());
  for (auto [extent, axis] : llvm::zip_equal(shape, map))
    if (axis != kWhole)
      extent /= subtilesPerAxis[axis];
  return type.clone(shape);
}

ArrayRef<AxisMap> SubtilePlan::getAxisMaps(Value value) const {
  const auto *found = maps.find(value);
  return found == maps.end() ? ArrayRef<AxisMap>() : found->second;
}

bool SubtilePlan::isAvailable(Value value) const {
  return value.getParentRegion()->isAncestor(end->getParentRegion());
}

/// Whether the way from `op` to `point` enters no loop and passes no write.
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

bool SubtilePlan::canRecompute(Operation *op) const {
  if (isMemoryEffectFree(op) || !isAvailable(op->getResult(0)))
    return true;
  // What reaches a buffer in shared memory cannot be traced through values.
  bool usesBuffers = tt::anyOp(op, [](Operation *inner) {
    return isa<TritonGPUDialect>(inner->getDialect());
  });
  if (usesBuffers || mayWriteGlobalMemory(op))
    return false;
  if (op->getBlock() == begin->getBlock())
    return !op->isBeforeInBlock(begin);
  return precedesWithoutWrite(op, begin);
}

/// Splitting a dimension of the result also splits the dimension of the source
/// that starts at the same bit of the row-major index.
std::optional<AxisMap>
SubtilePlan::mapThroughReshape(Operation *op, const AxisMap &map) const {
  ArrayRef<int64_t> from = tt::getShape(op->getOperand(0).getType());
  ArrayRef<int64_t> to = tt::getShape(op->getResult(0).getType());
  AxisMap source(from.size(), kWhole);
  for (auto [dim, axis] : llvm::enumerate(map)) {
    if (axis == kWhole)
      continue;
    size_t match = 0;
    while (match < from.size() && (llvm::product_of(from.take_front(match)) !=
                                       llvm::product_of(to.take_front(dim)) ||
                                   from[match] < subtilesPerAxis[axis]))
      ++match;
    if (match == from.size())
      return std::nullopt;
    source[match] = axis;
  }
  return source;
}

static AxisMap keepWhole(AxisMap map, size_t dim) {
  map[dim] = kWhole;
  return map;
}

static AxisMap insertWhole(AxisMap map, size_t dim) {
  map.insert(map.begin() + dim, kWhole);
  return map;
}

static AxisMap eraseDim(AxisMap map, size_t dim) {
  map.erase(map.begin() + dim);
  return map;
}

static SmallVector<AxisMap> mapDotOperands(tt::DotOpInterface dot,
                                           const AxisMap &map) {
  size_t last = map.size() - 1;
  SmallVector<AxisMap> operands = {keepWhole(map, last),
                                   keepWhole(map, last - 1), map};
  if (dot.getAScale())
    operands.push_back(keepWhole(map, last));
  if (dot.getBScale())
    operands.push_back(insertWhole(eraseDim(map, last - 1), last));
  return operands;
}

std::optional<SmallVector<AxisMap>>
SubtilePlan::getOperandMaps(Operation *op, const AxisMap &map) const {
  using AxisMaps = std::optional<SmallVector<AxisMap>>;
  auto forAll = [&](const std::optional<AxisMap> &each) -> AxisMaps {
    if (!each)
      return std::nullopt;
    return llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return isa<RankedTensorType>(operand.getType()) ? *each : AxisMap();
    });
  };
  auto unlessSplit = [&](size_t dim, const AxisMap &each) {
    return map[dim] == kWhole ? forAll(each) : std::nullopt;
  };
  if (isWhole(map))
    return llvm::map_to_vector(op->getOperands(), getWholeMap);
  return TypeSwitch<Operation *, AxisMaps>(op)
      .Case<tt::MakeRangeOp, tt::SplatOp, tt::MaskedAccessOpInterface,
            tt::AssertOp>([&](auto) { return forAll(map); })
      .Case([&](arith::ConstantOp constant) {
        return isa<SplatElementsAttr>(constant.getValue()) ? forAll(map)
                                                           : std::nullopt;
      })
      .Case([&](tt::BroadcastOp broadcast) {
        AxisMap source = map;
        for (auto [axis, extent] :
             llvm::zip_equal(source, broadcast.getSrc().getType().getShape()))
          axis = extent == 1 ? kWhole : axis;
        return forAll(source);
      })
      .Case([&](tt::TransOp trans) {
        AxisMap source = map;
        for (auto [dim, axis] : llvm::zip_equal(trans.getOrder(), map))
          source[dim] = axis;
        return forAll(source);
      })
      .Case([&](tt::ExpandDimsOp expand) {
        return forAll(eraseDim(map, expand.getAxis()));
      })
      .Case([&](tt::ReshapeOp) { return forAll(mapThroughReshape(op, map)); })
      .Case([&](tt::JoinOp) {
        return unlessSplit(map.size() - 1, eraseDim(map, map.size() - 1));
      })
      .Case([&](tt::SplitOp) { return forAll(insertWhole(map, map.size())); })
      .Case([&](tt::ReduceOp reduce) {
        return forAll(insertWhole(map, reduce.getAxis()));
      })
      .Case([&](tt::ScanOp scan) { return unlessSplit(scan.getAxis(), map); })
      .Case([&](tt::GatherOp gather) {
        return SmallVector<AxisMap>{keepWhole(map, gather.getAxis()), map};
      })
      .Case([&](tt::DotOpInterface dot) { return mapDotOperands(dot, map); })
      .Default([&](Operation *) {
        return isPureElementwise(op) ? forAll(map) : std::nullopt;
      });
}

void SubtilePlan::demandOperands(Operation *op, const AxisMap &map) {
  for (Value operand : op->getOperands())
    demand(operand, isa<RankedTensorType>(operand.getType()) ? map : AxisMap());
}

void SubtilePlan::demand(Value value, const AxisMap &map) {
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
  std::optional<SmallVector<AxisMap>> operandMaps;
  if (op && !isControlFlow)
    operandMaps = getOperandMaps(op, map);
  if (!op || !canRecompute(op) || !(isControlFlow || operandMaps)) {
    if (!isWhole(map)) {
      sliced.insert(value);
      demand(value, getWholeMap(value));
    }
    return;
  }

  SmallVector<AxisMap, 1> &known =
      maps[isControlFlow ? value : op->getResult(0)];
  if (llvm::is_contained(known, map))
    return;
  known.push_back(map);

  if (isControlFlow) {
    size_t numCarried = isa<scf::ForOp>(op) ? op->getNumResults() : 0;
    for (Value control : op->getOperands().drop_back(numCarried))
      demand(control, {});
    for (Value source : tt::getSourceValues(value))
      demand(source, map);
  } else {
    for (auto [operand, operandMap] :
         llvm::zip_equal(op->getOperands(), *operandMaps))
      demand(operand, operandMap);
    visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
      demand(use->get(), getWholeMap(use->get()));
    });
  }
}

SmallVector<Value> SubtilePlan::getRecomputedValues() const {
  return llvm::filter_to_vector(maps.keys(), [&](Value value) {
    return !isAvailable(value) || !llvm::all_of(getAxisMaps(value), isWhole);
  });
}

bool SubtilePlan::mixesElements(const CheapValues &cheap) const {
  return llvm::any_of(getRecomputedValues(), [&](Value value) {
    Operation *op = value.getDefiningOp();
    return !cheap.contains(value) && !isPureElementwise(op) &&
           !isa<tt::LoadOp, tt::SplitOp, tt::JoinOp, tt::ExpandDimsOp,
                arith::ConstantOp, scf::ForOp, scf::IfOp>(op);
  });
}

int64_t SubtilePlan::getTotalBits(const CheapValues &cheap) const {
  int64_t total = 0;
  for (const auto &[value, valueMaps] : maps)
    if (!cheap.contains(value))
      for (const AxisMap &map : valueMaps)
        total += getTensorBits(getSubtileType(value, map));
  for (Value value : sliced)
    total += getTensorBits(value.getType());
  return total;
}

bool SubtilePlan::repeatsWork() const {
  int64_t axes =
      llvm::count_if(subtilesPerAxis, [](int64_t count) { return count > 1; });
  for (const auto &[value, valueMaps] : maps) {
    if (!isa<tt::DotOpInterface, tt::CombinerOpInterface>(
            value.getDefiningOp()))
      continue;
    for (const AxisMap &map : valueMaps)
      if (isRecomputed(value, map) &&
          std::ssize(map) - llvm::count(map, kWhole) < axes)
        return true;
  }
  return false;
}

SmallVector<int64_t>
SubtilePlan::getSubtileBits(const CheapValues &cheap) const {
  SmallVector<int64_t> bits = {0};
  for (const auto &[value, valueMaps] : maps)
    for (const AxisMap &map : valueMaps)
      if (!cheap.contains(value) && !isWhole(map))
        bits.push_back(getTensorBits(getSubtileType(value, map)));
  return bits;
}

int64_t SubtilePlan::getLargestSubtileBits(const CheapValues &cheap) const {
  return *llvm::max_element(getSubtileBits(cheap));
}

int64_t SubtilePlan::getExcessBits(const CheapValues &cheap,
                                   int64_t limit) const {
  int64_t excess = 0;
  for (int64_t bits : getSubtileBits(cheap))
    excess += std::max<int64_t>(bits - limit, 0);
  return excess;
}

} // namespace tilewright::ttg
