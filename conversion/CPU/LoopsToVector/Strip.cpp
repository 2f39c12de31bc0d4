#include "conversion/CPU/LoopsToVector/Strip.h"

#include "dialects/cpu/Analysis/LaneChoice.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

class StripBuilder {
public:
  StripBuilder(Builder &builder, Row &row, Value start, Value length)
      : builder(builder), row(row), body(row.body), start(start),
        length(length) {}

  Values build(ValueRange oldTotals);

private:
  using AccessBuilder = function_ref<Values(Value address, Value stride)>;

  VectorType vectorOf(Type element) const { return row.shape.clone(element); }
  Value getVector(Value scalar);
  Value getMask(Value scalar) {
    return isTrue(scalar) ? Value() : getVector(scalar);
  }
  Value getLaneNumbers(Type type);
  Value getPositions(Type type);

  Values access(Value address, Type element, AccessBuilder build);
  Value load(Value address, Type element, Value mask);
  void store(Value vector, Value address, Value mask);
  Value reduce(AccumulateOp op, Value total);

  Value buildInside(InsideOp op);
  Value buildLoad(LoadOp op);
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

Value StripBuilder::getPositions(Type type) {
  Value first = builder.splat(builder.castInteger(start, type), row.shape);
  return builder.add(getLaneNumbers(type), first);
}

Value StripBuilder::getVector(Value scalar) {
  if (Value known = vectors.lookupOrNull(scalar))
    return known;
  // The only varying value without a defining operation is the index.
  if (body.varies(scalar))
    return getPositions(scalar.getType());
  return builder.splat(row.scalars.lookupOrDefault(scalar), row.shape);
}

Values StripBuilder::access(Value address, Type element, AccessBuilder build) {
  Value stride = row.strides.lookupOrNull(address);
  if (!stride)
    return build(getVector(address), {});
  Value first = builder.add(row.scalars.lookupOrDefault(address),
                            builder.mul(start, stride));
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
  Value left = builder.sub(row.scalars.lookupOrDefault(op.getSize()), start);
  Value limit = builder.splat(builder.castInteger(left, narrow), row.shape);
  return builder.less(getLaneNumbers(narrow), limit);
}

Value StripBuilder::buildLoad(LoadOp op) {
  Value mask = getMask(op.getMask());
  Value loaded = load(op.getAddress(), op.getType(), mask);
  return mask ? builder.select(mask, loaded, getVector(op.getOther())) : loaded;
}

void StripBuilder::buildElementwise(Operation *op) {
  Values operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return getVector(operand); });
  Operation *wide = builder.clone(*op, vectors);
  wide->setOperands(operands);
  for (Value result : wide->getResults())
    result.setType(vectorOf(result.getType()));
}

Values StripBuilder::build(ValueRange oldTotals) {
  Values totals;
  Location rowLocation = builder.getLoc();
  for (Operation *op : body.getOperations()) {
    builder.setLoc(op->getLoc());
    auto define = [&](Value vector) { vectors.map(op->getResult(0), vector); };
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
            define(getPositions(op->getResultTypes()[0]));
          else
            buildElementwise(op);
        });
  }
  builder.setLoc(rowLocation);
  return totals;
}

} // namespace

void Row::prepare(Builder &builder) {
  IndexAnalysis &analysis = body.getAnalysis();
  for (Operation *op : body.getOperations()) {
    for (Value operand : op->getOperands())
      if (!body.varies(operand))
        analysis.buildCopy(builder, operand, scalars);

    std::optional<Access> access = getAccess(op);
    if (access && analysis.isLinear(access->address, 0)) {
      analysis.buildCopy(builder, access->address, scalars);
      strides.map(access->address,
                  analysis.buildStride(builder, access->address, 0, scalars));
    }
  }
}

Values buildStrip(Builder &builder, Row &row, Value start, Value length,
                  ValueRange totals) {
  return StripBuilder(builder, row, start, length).build(totals);
}

} // namespace tilewright::cpu
