// The microkernel that needs nothing but a vector unit. Each row of the block
// is one vector of sums. Each step along the depth loads one row of the right
// panel, and for each sum multiplies it by one scalar of the left panel.

#include "dialects/cpu/IR/Microkernel.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

/// Enough steps in one trip that the loop's own instructions hardly count.
constexpr int64_t kDepthUnroll = 16;
/// The same for the lower blocks at the bottom, which do less of the work.
constexpr int64_t kLowBlockUnroll = 4;

/// The most registers for one row of a block.
constexpr unsigned kLongestRow = 8;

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

/// Adds the products from depth `begin` to `end`, `unroll` in each trip.
static Values addProducts(ProductBuilder &builder, const ResultBlock &block,
                          Value begin, Value end, int64_t unroll,
                          ValueRange sums) {
  const Panel &rhs = block.rhs;
  int64_t height = std::ssize(block.rows);
  VectorType rowType = builder.plan.rowType;
  Values carried = sums;
  carried.push_back(builder.add(rhs.address, builder.mul(begin, rhs.stride)));

  auto trip = [&](Value k, ValueRange current) {
    Values next = current;
    Value &rhsRow = next.back();
    for (int64_t step : llvm::seq(unroll)) {
      // Each scalar is loaded one row early, for processors that issue in
      // order.
      Value upcoming = loadScalar(builder, block, 0, k, step);
      Value vector = builder.loadRow(rhs, rhsRow, rhs.element);
      rhsRow = builder.add(rhsRow, rhs.stride);
      for (int64_t row : llvm::seq(height)) {
        Value scalar = upcoming;
        if (row + 1 < height)
          upcoming = loadScalar(builder, block, row + 1, k, step);
        Value factor =
            builder.splat(builder.extend(scalar, rhs.element), rowType);
        next[row] = builder.multiplyAdd(factor, vector, next[row], rhs.length);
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
    int64_t rows = std::min<int64_t>(fma.getRows(), product.rows);
    unsigned longest = fma.getRows() * fma.getGroup() / rows;
    unsigned group = machine.getFilledGroup(product.columns, bits,
                                            std::min(longest, kLongestRow));
    BlockPlan plan{.rows = rows,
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
    bool isLow = std::ssize(block.rows) < builder.plan.rows ||
                 builder.plan.rows < kLowBlockUnroll;
    int64_t most = isLow ? kLowBlockUnroll : kDepthUnroll;
    int64_t unroll =
        std::min<int64_t>(block.isCold ? 1 : most,
                          llvm::bit_floor<uint64_t>(builder.op.getShape()[2]));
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
