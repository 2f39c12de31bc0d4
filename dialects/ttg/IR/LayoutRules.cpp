// The layout rules of the built-in operations. Those of `tt` are attached from
// here, since that dialect knows nothing of layouts.

#include "dialects/ttg/IR/Layouts.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace tilewright::ttg {

static ArrayRef<int64_t> shapeOf(Value value) {
  return tt::getShape(value.getType());
}

ArrayRef<int64_t> getFirstTensorShape(Operation *op) {
  for (Value value : llvm::concat<Value>(op->getResults(), op->getOperands()))
    if (isa<RankedTensorType>(value.getType()))
      return shapeOf(value);
  return {};
}

ArrayRef<int64_t> getLayoutShape(Operation *op) {
  auto rule = dyn_cast<LayoutRuleOpInterface>(op);
  return rule ? rule.getLayoutShape() : getFirstTensorShape(op);
}

Attribute shareLayout(OpOperand &use, Attribute layout) {
  Operation *op = use.getOwner();
  // The pass that gives a dot its layout converts the operands itself.
  if (op->hasTrait<AnyOperandLayout>() || isa<tt::DotOpInterface>(op))
    return {};
  return shapeOf(use.get()) == getLayoutShape(op) ? layout : Attribute();
}

static LinearLayout toLinear(Attribute layout, ArrayRef<int64_t> shape) {
  return cast<LayoutAttr>(layout).getLinearLayout(shape);
}

static Attribute reshapeLayout(Attribute layout, Value from, Value to) {
  return getEncoding(layout.getContext(),
                     toLinear(layout, shapeOf(from)).reshape(shapeOf(to)));
}

static Attribute transposeLayout(Attribute layout, Value from,
                                 ArrayRef<int32_t> order) {
  return getEncoding(layout.getContext(),
                     toLinear(layout, shapeOf(from)).transpose(order));
}

/// The layout of `pairs`, with both halves of each pair in one lane.
static Attribute joinLayout(Attribute layout, Value pairs) {
  ArrayRef<int64_t> shape = shapeOf(pairs);
  LinearLayout half = toLinear(layout, shape.drop_back());
  LinearLayout joined = LinearLayout::inRegisters(shape, {1}, {}, {});
  for (Input input : kInputs)
    for (uint32_t basis : half.getBases(input))
      joined.append(input, basis << 1);
  return getEncoding(layout.getContext(), joined);
}

/// The inverse of `joinLayout`. Null if a pair is spread over two lanes.
static Attribute splitLayout(Attribute layout, Value pairs) {
  ArrayRef<int64_t> shape = shapeOf(pairs);
  if (!toLinear(layout, shape).findRegister(1))
    return {};
  auto half = SliceAttr::get(layout.getContext(), shape.size() - 1, layout);
  return getEncoding(layout.getContext(), toLinear(half, shape.drop_back()));
}

/// For an operation that moves no data: checks that the layout of the first
/// operand follows from that of the first result, or the other way around.
static LogicalResult verifyNoMovement(Operation *op, bool derivesResult) {
  Value result = op->getResult(0);
  Value operand = op->getOperand(0);
  if (!getEncoding(result) || !getEncoding(operand))
    return success();
  auto rule = cast<LayoutRuleOpInterface>(op);
  Value derived = derivesResult ? result : operand;
  Attribute expected =
      derivesResult
          ? rule.getResultLayout(result, getEncoding(operand))
          : rule.getOperandLayout(op->getOpOperand(0), getEncoding(result));
  if (toLinear(expected, shapeOf(derived))
          .hasSameOwners(getLinearLayout(derived)))
    return success();
  return op->emitError() << "these layouts would move data between lanes; the "
                         << (derivesResult ? "result" : "operand") << " needs "
                         << expected;
}

// NOLINTBEGIN(*-crtp-*,*-shadowing-*): a model hides the defaults.
namespace {

/// A rule whose layout is that of the operation's result.
template <typename Model, typename Op>
struct RuleFromResult : LayoutRuleOpInterface::ExternalModel<Model, Op> {
  LogicalResult verifyLayouts(Operation *op) const {
    return verifyNoMovement(op, /*derivesResult=*/false);
  }
};

/// A rule whose layout is that of the operation's operands.
template <typename Model, typename Op>
struct RuleFromOperand : LayoutRuleOpInterface::ExternalModel<Model, Op> {
  ArrayRef<int64_t> getLayoutShape(Operation *op) const {
    return shapeOf(op->getOperand(0));
  }
  Attribute inferFromResult(Operation *, Value, Attribute) const { return {}; }
  LogicalResult verifyLayouts(Operation *op) const {
    return verifyNoMovement(op, /*derivesResult=*/true);
  }
};

struct BroadcastRule : RuleFromResult<BroadcastRule, tt::BroadcastOp> {
  Attribute getOperandLayout(Operation *, OpOperand &, Attribute layout) const {
    return layout;
  }
};

struct ExpandDimsRule : RuleFromResult<ExpandDimsRule, tt::ExpandDimsOp> {
  Attribute getOperandLayout(Operation *op, OpOperand &,
                             Attribute layout) const {
    return SliceAttr::get(op->getContext(),
                          cast<tt::ExpandDimsOp>(op).getAxis(), layout);
  }
  Attribute inferFromOperand(Operation *op, OpOperand &use,
                             Attribute layout) const {
    auto slice = dyn_cast<SliceAttr>(layout);
    if (slice && slice.getDim() == cast<tt::ExpandDimsOp>(op).getAxis())
      return slice.getParent();
    return reshapeLayout(layout, use.get(), op->getResult(0));
  }
};

struct ReshapeRule : RuleFromResult<ReshapeRule, tt::ReshapeOp> {
  Attribute getOperandLayout(Operation *op, OpOperand &use,
                             Attribute layout) const {
    return reshapeLayout(layout, op->getResult(0), use.get());
  }
  Attribute inferFromOperand(Operation *op, OpOperand &use,
                             Attribute layout) const {
    return reshapeLayout(layout, use.get(), op->getResult(0));
  }
};

struct TransRule : RuleFromResult<TransRule, tt::TransOp> {
  Attribute getOperandLayout(Operation *op, OpOperand &,
                             Attribute layout) const {
    SmallVector<int64_t> order(cast<tt::TransOp>(op).getOrder());
    return transposeLayout(
        layout, op->getResult(0),
        llvm::to_vector_of<int32_t>(invertPermutationVector(order)));
  }
  Attribute inferFromOperand(Operation *op, OpOperand &use,
                             Attribute layout) const {
    return transposeLayout(layout, use.get(), cast<tt::TransOp>(op).getOrder());
  }
};

struct SplitRule : RuleFromResult<SplitRule, tt::SplitOp> {
  Attribute getOperandLayout(Operation *, OpOperand &use,
                             Attribute layout) const {
    return joinLayout(layout, use.get());
  }
  Attribute inferFromOperand(Operation *, OpOperand &use,
                             Attribute layout) const {
    return splitLayout(layout, use.get());
  }
};

struct JoinRule : RuleFromOperand<JoinRule, tt::JoinOp> {
  Attribute getResultLayout(Operation *, Value pairs, Attribute layout) const {
    return joinLayout(layout, pairs);
  }
  Attribute inferFromResult(Operation *, Value pairs, Attribute layout) const {
    return splitLayout(layout, pairs);
  }
};

struct ReduceRule : RuleFromOperand<ReduceRule, tt::ReduceOp> {
  Attribute getResultLayout(Operation *op, Value, Attribute layout) const {
    return SliceAttr::get(op->getContext(), cast<tt::ReduceOp>(op).getAxis(),
                          layout);
  }
};

struct HistogramRule : RuleFromOperand<HistogramRule, tt::HistogramOp> {
  Attribute getResultLayout(Operation *op, Value counts, Attribute) const {
    return getDefaultLayout(op, shapeOf(counts));
  }
  /// The counts are read from shared memory, which works in any layout.
  LogicalResult verifyLayouts(Operation *) const { return success(); }
};

struct ConvertLayoutRule
    : LayoutRuleOpInterface::ExternalModel<ConvertLayoutRule, ConvertLayoutOp> {
  /// What a dot multiplies is best computed once, not once in each warp.
  Attribute getOperandLayout(Operation *op, OpOperand &,
                             Attribute layout) const {
    auto isFactor = [](OpOperand &use) {
      return isa<tt::DotOpInterface>(use.getOwner()) &&
             use.getOperandNumber() < 2;
    };
    return llvm::any_of(op->getUses(), isFactor) ? Attribute() : layout;
  }
};

} // namespace
// NOLINTEND(*-crtp-*,*-shadowing-*)

template <typename... Rules>
static void attachRules(MLIRContext &context) {
  (Rules::ConcreteEntity::template attachInterface<Rules>(context), ...);
}

void TritonGPUDialect::attachLayoutRules() {
  attachRules<BroadcastRule, ExpandDimsRule, ReshapeRule, TransRule, SplitRule,
              JoinRule, ReduceRule, HistogramRule, ConvertLayoutRule>(
      *getContext());
}

} // namespace tilewright::ttg
