// The microkernel that needs nothing but a vector unit. Each row of the block
// is one vector of sums. Each step along the depth loads one row of the right
// panel, and for each sum multiplies it by one scalar of the left panel.

#include "dialects/cpu/IR/Microkernel.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilewright::cpu {

/// Enough steps in one trip that the loop's own instructions hardly count.
constexpr int64_t kDepthUnroll = 16;

/// Packing a panel pays once more than this many blocks read it.
constexpr int64_t kBlocksReadingInPlace = 2;

/// The element of the left panel in `row`, at depth `k + step`.
static Value loadScalar(ProductBuilder &builder, const ResultBlock &block,
                        int64_t row, Value k, int64_t step) {
  Type type = builder.op.getOperandType();
  int64_t bytes = getElementBytes(type);
  // With a constant stride, one pointer serves all the rows.
  std::optional<int64_t> stride =
      getConstantIntValue(builder.op.getLhsStride());
  Value column = builder.advance(block.lhsRows[stride ? 0 : row], k, bytes);
  int64_t distance = step * bytes + row * stride.value_or(0);
  return builder.load(type, builder.add(column, builder.index(distance)));
}

static Value multiplyAdd(Builder &builder, Value scalar, Value vector,
                         Value sum) {
  auto type = cast<VectorType>(sum.getType());
  Value factor =
      builder.splat(builder.extend(scalar, type.getElementType()), type);
  if (isa<IntegerType>(type.getElementType()))
    return builder.add(sum, builder.mul(factor, vector));
  return vector::FMAOp::create(builder, factor, vector, sum);
}

/// Adds the products from depth `begin` to `end`, `unroll` in each trip.
static Values addProducts(ProductBuilder &builder, const ResultBlock &block,
                          Value begin, Value end, int64_t unroll,
                          ValueRange sums) {
  const Panel &rhs = block.rhs;
  int64_t height = std::ssize(block.rows);
  Values carried = sums;
  carried.push_back(builder.add(rhs.address, builder.mul(begin, rhs.stride)));

  auto trip = [&](Value k, ValueRange current) {
    Values next = current;
    Value &rhsRow = next.back();
    for (int64_t step : llvm::seq(unroll)) {
      // Each scalar is loaded one row early, for processors that issue in
      // order.
      Value upcoming = loadScalar(builder, block, 0, k, step);
      Value vector = builder.loadRow(rhs, rhsRow, builder.op.getResultType());
      rhsRow = builder.add(rhsRow, rhs.stride);
      for (int64_t row : llvm::seq(height)) {
        Value scalar = upcoming;
        if (row + 1 < height)
          upcoming = loadScalar(builder, block, row + 1, k, step);
        next[row] = multiplyAdd(builder, scalar, vector, next[row]);
      }
    }
    return next;
  };
  Values results =
      builder.loop(begin, end, builder.index(unroll), carried, trip);
  results.pop_back();
  return results;
}

namespace {

struct VectorFmaModel
    : MicrokernelAttr::ExternalModel<VectorFmaModel, VectorFmaAttr> {
  std::optional<BlockPlan> plan(Attribute self, const Product &product,
                                MachineAttr machine) const {
    auto fma = cast<VectorFmaAttr>(self);
    Type result = product.resultType;
    bool areHalves = product.operandType.isF16() && result.isF32();
    if (product.operandType != result && !isa<IntegerType>(result) &&
        !(areHalves && fma.getWidensHalves()))
      return std::nullopt;

    unsigned bits = getElementBits(result);
    unsigned group =
        machine.getFilledGroup(product.columns, bits, fma.getGroup());
    BlockPlan plan{.rows = std::min<int64_t>(fma.getRows(), product.rows),
                   .rowType = machine.getVectorType(result, group, bits)};
    // A packed panel has whole, widened vectors, so the hot loop needs no mask.
    // Being contiguous, its rows also do not compete for the same cache sets.
    if (machine.getSlowMasks() &&
        product.rows > kBlocksReadingInPlace * plan.rows) {
      plan.rhs = Packing{.element = result};
      plan.isRhsPackingOptional = true;
    }
    return plan;
  }

  void emit(Attribute, ProductBuilder &builder,
            const ResultBlock &block) const {
    int64_t unroll =
        block.isCold ? 1 : std::min(kDepthUnroll, builder.op.getShape()[2]);
    Values sums = builder.loadSums(block);
    Value depth = builder.op.getDepth();
    Value unrolled =
        builder.createOrFold<arith::AndIOp>(depth, builder.index(-unroll));
    sums =
        addProducts(builder, block, builder.index(0), unrolled, unroll, sums);
    if (unroll > 1)
      sums = addProducts(builder, block, unrolled, depth, 1, sums);
    builder.storeSums(block, sums);
  }
};

} // namespace

void attachVectorFmaModel(MLIRContext &context) {
  VectorFmaAttr::attachInterface<VectorFmaModel>(context);
}

} // namespace tilewright::cpu
