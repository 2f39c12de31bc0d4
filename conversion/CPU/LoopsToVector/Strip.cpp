#include "conversion/CPU/LoopsToVector/Strip.h"

#include "conversion/CPU/LoopsToVector/Quotients.h"
#include "dialects/cpu/Analysis/LaneChoice.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

class StripBuilder {
public:
  StripBuilder(Builder &builder, Row &row, Value start, Value length)
      : builder(builder), row(row), body(row.body), start(start),
        length(length), vectors(row.sharedVectors) {}

  /// Builds the operations that `isWanted` accepts.
  Values build(ValueRange oldTotals, function_ref<bool(Operation *)> isWanted);

  Value getVector(Value scalar);
  const IRMapping &getVectors() const { return vectors; }

private:
  using AccessBuilder = function_ref<Values(Value address, Value stride)>;

  VectorType vectorOf(Type element) const { return row.shape.clone(element); }
  Value getMask(Value scalar) {
    return isTrue(scalar) ? Value() : getVector(scalar);
  }
  Value getLaneNumbers(Type type);
  Value getFirstLane(Value linear);
  Value buildLinear(Value scalar);

  Values access(Value address, Type element, AccessBuilder build);
  Value load(Value address, Type element, Value mask);
  void store(Value vector, Value address, Value mask);
  Value reduce(AccumulateOp op, Value total);

  Value buildInside(InsideOp op);
  Value buildLoad(LoadOp op);
  void storeSegment(ValueRange fields, Value first, Value stride);
  void buildSegment(const Bundle &segment);
  void buildDivisions(const Bundle &divisions);
  std::optional<size_t> findCarried(Operation *op);
  void buildOp(Operation *op, Values &totals, ValueRange oldTotals);
  void buildElementwise(Operation *op);

  Builder &builder;
  Row &row;
  VectorBody &body;
  Value start;
  Value length;
  IRMapping vectors;
};

Value StripBuilder::getLaneNumbers(Type type) {
  // vector.step has 64-bit lanes, which would need a narrowing instruction.
  Value step = LLVM::StepVectorOp::create(
      builder, vectorOf(builder.getIntegerType(getElementBits(type))));
  return builder.castInteger(step, vectorOf(type));
}

Value StripBuilder::getFirstLane(Value linear) {
  Value offset = builder.mul(start, row.strides.lookup(linear));
  return builder.add(row.scalars.lookupOrDefault(linear),
                     builder.castInteger(offset, linear.getType()));
}

/// One addition, whatever it took to compute `scalar`: the product is the same
/// in every strip.
Value StripBuilder::buildLinear(Value scalar) {
  Type type = scalar.getType();
  Value stride = builder.castInteger(row.strides.lookup(scalar), type);
  Value steps = getLaneNumbers(type);
  if (!isOneInteger(stride))
    steps = builder.mul(steps, builder.splat(stride, row.shape));
  return builder.add(steps, builder.splat(getFirstLane(scalar), row.shape));
}

Value StripBuilder::getVector(Value scalar) {
  if (Value known = vectors.lookupOrNull(scalar))
    return known;
  if (!body.varies(scalar))
    return builder.splat(row.scalars.lookupOrDefault(scalar), row.shape);
  assert(isa<BlockArgument>(scalar) && "only the index has no operation");
  return builder.add(getLaneNumbers(scalar.getType()),
                     builder.splat(start, row.shape));
}

Values StripBuilder::access(Value address, Type element, AccessBuilder build) {
  Value stride = row.strides.lookupOrNull(address);
  if (!stride)
    return build(getVector(address), {});
  Value first = getFirstLane(address);
  // A stride that is a kernel argument is usually one element.
  Value isContiguous =
      builder.equal(stride, builder.index(getElementBytes(element)));
  return builder.branch(
      isContiguous, [&] { return build(first, {}); },
      [&] { return build(first, stride); });
}

Value StripBuilder::load(Value address, Type element, Value mask) {
  return access(address, element, [&](Value first, Value stride) -> Values {
    return {VectorLoadOp::create(builder, vectorOf(element), first, stride,
                                 mask, length)};
  })[0];
}

void StripBuilder::store(Value vector, Value address, Value mask) {
  Type element = cast<VectorType>(vector.getType()).getElementType();
  access(address, element, [&](Value first, Value stride) {
    VectorStoreOp::create(builder, vector, first, stride, mask, length);
    return Values();
  });
}

Value StripBuilder::reduce(AccumulateOp op, Value total) {
  Value vector = getVector(op.getValue());
  if (!total)
    return vector;
  if (!isa<VectorType>(total.getType()))
    return ReduceOp::create(builder, op.getKind(), total, vector, length);
  Value next = builder.combine(op.getKind(), total, vector);
  if (!length || body.reducesColumns())
    return next;
  return MergeOp::create(builder, next, total, length);
}

Value StripBuilder::buildInside(InsideOp op) {
  if (!body.readsLaneNumbers(op)) {
    Value index = getVector(op.getIndex());
    return builder.less(index, getVector(op.getSize()));
  }
  Type narrow = builder.getI32Type();
  Value left = builder.sub(row.scalars.lookupOrDefault(op.getSize()),
                           getFirstLane(op.getIndex()));
  Value limit = builder.splat(builder.castInteger(left, narrow), row.shape);
  return builder.less(getLaneNumbers(narrow), limit);
}

Value StripBuilder::buildLoad(LoadOp op) {
  // A branch is cheaper than a mask that is the same in all the lanes.
  if (!body.varies(op.getMask()))
    return builder.branch(
        row.scalars.lookupOrDefault(op.getMask()),
        [&] { return Values{load(op.getAddress(), op.getType(), {})}; },
        [&] { return Values{getVector(op.getOther())}; })[0];
  Value mask = getVector(op.getMask());
  Value loaded = load(op.getAddress(), op.getType(), mask);
  return builder.select(mask, loaded, getVector(op.getOther()));
}

void StripBuilder::buildElementwise(Operation *op) {
  Values operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return getVector(operand); });
  Operation *wide = builder.clone(*op, vectors);
  wide->setOperands(operands);
  for (Value result : wide->getResults())
    result.setType(vectorOf(result.getType()));
}

void StripBuilder::buildDivisions(const Bundle &divisions) {
  Value divisor = divisions.front()->getOperand(1);
  Values dividends = llvm::map_to_vector(
      divisions, [&](Operation *op) { return getVector(op->getOperand(0)); });
  Values quotients = buildQuotients(builder, dividends,
                                    body.varies(divisor)
                                        ? getVector(divisor)
                                        : row.scalars.lookupOrDefault(divisor),
                                    length);
  for (auto [op, quotient] : llvm::zip_equal(divisions, quotients))
    vectors.map(op->getResult(0), quotient);
}

/// With gaps, it is up to the backend to join the stores of the fields.
void StripBuilder::storeSegment(ValueRange fields, Value first, Value stride) {
  int64_t bytes = getElementBytes(fields.front().getType());
  if (isConstantIntValue(stride, std::ssize(fields) * bytes)) {
    SegmentStoreOp::create(builder, fields, first, length);
    return;
  }
  for (Value field : fields) {
    builder.storeVector(field, first, length, stride);
    first = builder.add(first, builder.index(bytes));
  }
}

void StripBuilder::buildSegment(const Bundle &segment) {
  auto [address, type] = *getAccess(segment.front());
  Value first = getFirstLane(address);
  if (isa<StoreOp>(segment.front())) {
    Values fields = llvm::map_to_vector(segment, [&](Operation *store) {
      return getVector(cast<StoreOp>(store).getValue());
    });
    return storeSegment(fields, first, row.strides.lookup(address));
  }
  auto load = SegmentLoadOp::create(
      builder, SmallVector<Type>(segment.size(), vectorOf(type)), first,
      length);
  for (auto [field, vector] : llvm::zip_equal(segment, load.getFields()))
    vectors.map(field->getResult(0), vector);
}

/// Which of the totals `op` reads or writes, if it is a carried value's access.
std::optional<size_t> StripBuilder::findCarried(Operation *op) {
  if (!op->hasAttr(kCarriedAttribute))
    return std::nullopt;
  for (auto [slot, load] : llvm::enumerate(body.getCarriedLoads()))
    if (getAccess(load)->address == getAccess(op)->address)
      return slot;
  return std::nullopt;
}

void StripBuilder::buildOp(Operation *op, Values &totals,
                           ValueRange oldTotals) {
  if (const Bundle *bundle = body.getBundle(op)) {
    if (op != bundle->front())
      return;
    return isa<arith::DivFOp>(op) ? buildDivisions(*bundle)
                                  : buildSegment(*bundle);
  }
  auto define = [&](Value vector) { vectors.map(op->getResult(0), vector); };
  if (std::optional<size_t> slot = findCarried(op)) {
    if (totals.empty())
      totals = oldTotals;
    if (auto store = dyn_cast<StoreOp>(op))
      totals[*slot] = getVector(store.getValue());
    else
      define(oldTotals[*slot]);
    return;
  }
  TypeSwitch<Operation *>(op)
      .Case([&](InsideOp inside) { define(buildInside(inside)); })
      .Case([&](LoadOp load) { define(buildLoad(load)); })
      .Case([&](StoreOp op) {
        Value vector = getVector(op.getValue());
        store(vector, op.getAddress(), getMask(op.getMask()));
      })
      .Case([&](AccumulateOp op) {
        if (llvm::is_contained(body.getReductions(), op))
          return totals.push_back(reduce(op, oldTotals[totals.size()]));
        Value old = load(op.getAddress(), op.getValue().getType(), {});
        store(builder.combine(op.getKind(), old, getVector(op.getValue())),
              op.getAddress(), {});
      })
      .Default([&](Operation *) {
        if (body.readsLaneNumbers(op))
          define(buildLinear(op->getResult(0)));
        else
          buildElementwise(op);
      });
}

Values StripBuilder::build(ValueRange oldTotals,
                           function_ref<bool(Operation *)> isWanted) {
  Values totals;
  Location rowLocation = builder.getLoc();
  for (Operation *op :
       llvm::make_filter_range(body.getOperations(), isWanted)) {
    builder.setLoc(op->getLoc());
    buildOp(op, totals, oldTotals);
  }
  builder.setLoc(rowLocation);
  return totals;
}

} // namespace

void Row::prepare(Builder &builder) {
  IndexAnalysis &analysis = body.getAnalysis();
  auto prepareLinear = [&](Value value) {
    analysis.buildCopy(builder, value, scalars);
    strides.map(value, analysis.buildStride(builder, value, 0, scalars));
  };
  for (Operation *op : body.getOperations()) {
    for (Value operand : op->getOperands())
      if (!body.varies(operand))
        analysis.buildCopy(builder, operand, scalars);

    std::optional<Access> access = getAccess(op);
    if (access && analysis.isLinear(access->address, 0))
      prepareLinear(access->address);
    if (!access && body.readsLaneNumbers(op))
      prepareLinear(isa<InsideOp>(op) ? op->getOperand(0) : op->getResult(0));
  }
}

Values buildStrip(Builder &builder, Row &row, Value start, Value length,
                  ValueRange totals) {
  auto isMissing = [&](Operation *op) {
    return op->getNumResults() == 0 ||
           !row.sharedVectors.contains(op->getResult(0));
  };
  return StripBuilder(builder, row, start, length).build(totals, isMissing);
}

void buildSharedVectors(Builder &builder, Row &row, Value start, Value length) {
  StripBuilder strip(builder, row, start, length);
  strip.build({}, [&](Operation *op) { return row.body.isShared(op); });
  row.sharedVectors = strip.getVectors();
}

Value buildVectorOf(Value scalar, Builder &builder, Row &row, Value start,
                    Value length) {
  StripBuilder strip(builder, row, start, length);
  strip.build({}, [](Operation *op) { return op->getNumResults() > 0; });
  return strip.getVector(scalar);
}

} // namespace tilewright::cpu
