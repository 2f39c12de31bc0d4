// Chooses how to compute each product, and cuts its depth to fit the cache.

#include "conversion/CPU/Passes.h"

#include "conversion/CPU/LinalgToLoops/Tile.h"
#include "conversion/CPU/LoopsToVector/InnerProducts.h"
#include "conversion/CPU/LoopsToVector/MatmulTiler.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_VECTORIZEMATMUL
#include "conversion/CPU/Passes.h.inc"

namespace {

/// How much of one row of the left matrix a microkernel takes at a time. With
/// scalable vectors, the right panel then about fills a first-level cache. With
/// fixed ones, only the left panel stays there.
constexpr int64_t kScalableSliceBytes = 1024;
constexpr int64_t kFixedSliceBytes = 1536;

/// The bits of the longest scalable registers that processors have, and of the
/// unit in which a scalable type counts its lanes.
constexpr int64_t kLongestRegister = 1024;
constexpr int64_t kScalableUnit = 64;

/// A microkernel, and the product for which it made its plan.
struct Choice {
  Product product;
  MicrokernelAttr microkernel;
  BlockPlan plan;
};

/// For a tile of `rows`. The operands stay narrow if a microkernel takes them.
std::optional<Choice> choose(MatmulOp op, MachineAttr machine, int64_t rows) {
  SmallVector<Type> operands{op.getResultType()};
  if (op.getLhsType() == op.getRhsType())
    operands.insert(operands.begin(), op.getLhsType());
  for (Type operand : operands) {
    int64_t depth =
        (machine.getScalable() ? kScalableSliceBytes : kFixedSliceBytes) /
        getElementBytes(operand);
    if (std::optional<int64_t> known = getConstantIntValue(op.getDepth()))
      depth = std::clamp<int64_t>(*known, 1, depth);
    Product product{rows, op.getShape()[1], depth, operand, op.getResultType()};
    if (auto selected = selectMicrokernel(machine, product))
      return Choice{product, selected->first, selected->second};
  }
  return std::nullopt;
}

LogicalResult checkPlan(MatmulOp op, const Choice &choice) {
  const BlockPlan &plan = choice.plan;
  for (const std::optional<Packing> &packing : {plan.lhs, plan.rhs})
    if (packing && plan.depthStep % packing->depthGroup != 0)
      return op.emitError() << "the depth step of " << choice.microkernel
                            << " is not a multiple of its depth groups";
  return success();
}

/// Has `emit` build the code for a copy of `op`, which it may change.
void emitCopy(Builder &builder, MatmulOp op,
              function_ref<void(MatmulOp)> emit) {
  auto copy = cast<MatmulOp>(builder.clone(*op));
  emit(copy);
  copy.erase();
}

/// Makes `op` read a copy of its left matrix, with elements of `type`.
void extendLhs(MatmulOp op, Type type) {
  Builder builder(op);
  Type narrow = op.getLhsType();
  Tile copy = Tile::allocate(
      builder,
      RankedTensorType::get({op.getShape()[0], op.getShape()[2]}, type));
  // The bounds tell the vectorizer how long a row can be.
  Values extents{op.getRows(),
                 builder.min(op.getDepth(), builder.index(op.getShape()[2]))};
  buildNest(builder, extents, [&](ValueRange at) {
    Value row = builder.add(op.getLhs(), builder.mul(at[0], op.getLhsStride()));
    Value element = builder.load(
        narrow, builder.advance(row, at[1], getElementBytes(narrow)));
    copy.write(builder, at,
               isa<FloatType>(type) && narrow.isInteger()
                   ? arith::SIToFPOp::create(builder, type, element)
                   : builder.extend(element, type));
  });
  op.getLhsMutable().set(copy.base);
  op.getLhsStrideMutable().set(copy.strides[0]);
  op.setLhsType(type);
}

/// Narrows `op` to at most `size` products, from `start` on. All but the first
/// such slice add to the results so far.
void takeSlice(MatmulOp op, Value start, int64_t size) {
  Builder builder(op);
  Value rhsStep = op.getTransposed()
                      ? builder.index(getElementBytes(op.getRhsType()))
                      : op.getRhsStride();
  op.getLhsMutable().set(
      builder.advance(op.getLhs(), start, getElementBytes(op.getLhsType())));
  op.getRhsMutable().set(builder.add(op.getRhs(), builder.mul(start, rhsStep)));
  op.getDepthMutable().set(
      builder.min(builder.sub(op.getDepth(), start), builder.index(size)));
  Value isFirst = builder.equal(start, builder.index(0));
  op.getInitMutable().set(builder.select(isFirst, op.getInit(), op.getOut()));
  op.getInitStrideMutable().set(
      builder.select(isFirst, op.getInitStride(), op.getOutStride()));
}

void emitSlices(Builder &builder, MatmulOp op, MachineAttr machine,
                const Choice &choice) {
  const Product &product = choice.product;
  auto emitSlice = [&](Value start) {
    emitCopy(builder, op, [&](MatmulOp slice) {
      takeSlice(slice, start, product.depth);
      slice.setShape({product.rows, op.getShape()[1], product.depth});
      if (product.rows == 1 && op.getShape()[0] > 1)
        slice.getRowsMutable().set(Builder(slice).index(1));
      if (op.getLhsType() != product.operandType)
        extendLhs(slice, product.operandType);
      tileMatmul(slice, machine, choice.microkernel, choice.plan);
    });
  };
  Value zero = builder.index(0);
  if (isConstantIntValue(op.getDepth(), product.depth))
    return emitSlice(zero);
  // With no depth at all, `init` must still reach `out`.
  builder.loop(zero, builder.max(op.getDepth(), builder.index(1)),
               builder.index(product.depth), emitSlice);
}

/// The same with half as wide a block, if registers of a length that exists
/// would hold a whole row of the tile in that.
std::optional<Choice> chooseNarrower(const Choice &choice,
                                     MachineAttr machine) {
  VectorType row = choice.plan.rowType;
  int64_t half = row.getNumElements() / 2;
  if (!row.isScalable() || machine.getRegisterBits() >= kLongestRegister ||
      half * kLongestRegister / kScalableUnit < choice.product.columns)
    return std::nullopt;
  Product product = choice.product;
  product.columns = half * machine.getRegisterBits() / kScalableUnit;
  std::optional<BlockPlan> plan = choice.microkernel.plan(product, machine);
  if (!plan || !plan->rowType.isScalable() || plan->rowType == row)
    return std::nullopt;
  return Choice{product, choice.microkernel, *plan};
}

/// An instruction takes as long whether or not its lanes are all in use.
void emitFittingBlocks(Builder &builder, MatmulOp op, MachineAttr machine,
                       const Choice &choice) {
  std::optional<Choice> narrower = chooseNarrower(choice, machine);
  Value isWide = narrower
                     ? builder.less(builder.countLanes(narrower->plan.rowType),
                                    op.getColumns())
                     : builder.boolean(true);
  builder.when(
      isWide, [&] { emitSlices(builder, op, machine, choice); },
      [&] { emitSlices(builder, op, machine, *narrower); });
}

LogicalResult vectorizeMatmul(MatmulOp op, MachineAttr machine) {
  std::optional<Choice> whole = choose(op, machine, op.getShape()[0]);
  std::optional<Choice> single = choose(op, machine, 1);
  if (!whole)
    return op.emitError() << "the machine has no microkernel that multiplies "
                          << op.getLhsType() << " into " << op.getResultType()
                          << " in this shape";
  if (failed(checkPlan(op, *whole)) ||
      (single && failed(checkPlan(op, *single))))
    return failure();

  // A tile that is masked down to a few rows, as in decoding, has its own code.
  Builder builder(op);
  Value hasFewRows = builder.boolean(false);
  if (single && op.getTransposed())
    hasFewRows = prefersInnerProducts(builder, op, machine);
  else if (single && op.getShape()[0] > 1)
    hasFewRows = builder.equal(op.getRows(), builder.index(1));
  auto emitFewRows = [&] {
    if (!op.getTransposed())
      return emitFittingBlocks(builder, op, machine, *single);
    emitCopy(builder, op, [&](MatmulOp copy) {
      emitInnerProducts(copy, machine, single->product.operandType);
    });
  };
  builder.when(hasFewRows, emitFewRows,
               [&] { emitFittingBlocks(builder, op, machine, *whole); });
  op.erase();
  return success();
}

struct VectorizeMatmul : impl::VectorizeMatmulBase<VectorizeMatmul> {
  void runOnOperation() override {
    FailureOr<MachineAttr> machine = MachineAttr::lookup(getOperation());
    auto visit = [&](MatmulOp op) -> WalkResult {
      return vectorizeMatmul(op, *machine);
    };
    if (failed(machine) || getOperation().walk(visit).wasInterrupted())
      signalPassFailure();
  }
};

} // namespace
} // namespace tilewright::cpu
