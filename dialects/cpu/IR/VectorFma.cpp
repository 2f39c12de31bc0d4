// The microkernel that needs nothing but a vector unit. Each row of the block
// is one vector of sums. Each step along the depth loads one row of the right
// panel, and for each sum multiplies it by one scalar of the left panel.
//
// Processors with scalable vectors tend to issue in order, and a load of a long
// vector takes them many cycles. So there, each step loads for the next one.

#include "dialects/cpu/IR/Microkernel.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// Enough steps in one trip that the loop's own instructions hardly count.
constexpr int64_t kDepthUnroll = 16;
/// The same for each height of a low block, which does less of the work.
constexpr int64_t kLowBlockUnroll[] = {4, 4, 4, 8, 8};

/// The most registers for one row of a block.
constexpr unsigned kLongestRow = 8;

/// Packing a panel pays once more than this many blocks read it: if it saves
/// masks, if it saves extending bytes, or if it only suits the caches better.
constexpr int64_t kBlocksReadingWithMasks = 2;
constexpr int64_t kBlocksExtendingBytes = 4;
constexpr int64_t kBlocksReadingInPlace = 16;

/// The packed right panels fill a good part of a second-level cache. Processors
/// with fixed-width vectors prefetch from there fast enough.
constexpr int64_t kPackedBytes = int64_t{192} * 1024;

/// Builds the loops along the depth for one block.
class BlockEmitter {
public:
  BlockEmitter(ProductBuilder &builder, const ResultBlock &block)
      : builder(builder), block(block), rhs(block.rhs),
        height(std::ssize(block.rows)) {}

  void emit();

private:
  Value loadScalar(Value k, int64_t position);
  Value loadRow(Value address) {
    return builder.loadRow(rhs, address, rhs.element);
  }
  Value multiplyAdd(Value scalar, Value row, Value sum);
  Values addProducts(Value begin, Value end, int64_t unroll, ValueRange sums);
  Values addProductsEarly(Value begin, Value end, int64_t unroll,
                          ValueRange sums);

  ProductBuilder &builder;
  const ResultBlock &block;
  const Panel &rhs;
  int64_t height;
};

/// An element of the left panel. From depth `k` on, `position` counts them
/// column by column.
Value BlockEmitter::loadScalar(Value k, int64_t position) {
  int64_t row = position % height;
  Type type = builder.op.getOperandType();
  int64_t bytes = getElementBytes(type);
  // With a constant stride, one pointer serves all the rows.
  std::optional<int64_t> stride =
      getConstantIntValue(builder.op.getLhsStride());
  Value column = builder.advance(block.lhsRows[stride ? 0 : row], k, bytes);
  int64_t distance = position / height * bytes + row * stride.value_or(0);
  return builder.load(type, builder.add(column, builder.index(distance)));
}

/// These are the forms in which LLVM finds a widening instruction.
Value BlockEmitter::multiplyAdd(Value scalar, Value row, Value sum) {
  Type type = builder.op.getResultType();
  if (isa<FloatType>(type) && rhs.element == scalar.getType())
    type = rhs.element;
  Value factor =
      builder.splat(builder.extend(scalar, type), builder.plan.rowType);
  return builder.multiplyAdd(factor, row, sum, rhs.length);
}

/// Adds the products from depth `begin` to `end`, `unroll` in each trip.
Values BlockEmitter::addProducts(Value begin, Value end, int64_t unroll,
                                 ValueRange sums) {
  Values carried = sums;
  carried.push_back(builder.add(rhs.address, builder.mul(begin, rhs.stride)));
  auto trip = [&](Value k, ValueRange current) {
    Values next = current;
    Value &address = next.back();
    for (int64_t step : llvm::seq(unroll)) {
      Value row = loadRow(address);
      address = builder.add(address, rhs.stride);
      for (int64_t number : llvm::seq(height))
        next[number] = multiplyAdd(loadScalar(k, step * height + number), row,
                                   next[number]);
    }
    return next;
  };
  return Values(llvm::drop_end(
      builder.loop(begin, end, builder.index(unroll), carried, trip)));
}

/// The same, for at least one trip. Each scalar, each row and
/// each row's address is ready a multiplication or more before its use.
Values BlockEmitter::addProductsEarly(Value begin, Value end, int64_t unroll,
                                      ValueRange sums) {
  Values carried = sums;
  Value first = builder.add(rhs.address, builder.mul(begin, rhs.stride));
  carried.append({first, loadRow(first)});
  Value zero = builder.index(0);
  Value lastTrip = builder.sub(end, builder.index(unroll));
  auto trip = [&](Value k, ValueRange current) {
    Values next = current;
    Value &address = next[height];
    Value &nextRow = next[height + 1];
    // There may be no row after the last, which is therefore loaded twice.
    Value lastStride =
        builder.select(builder.equal(k, lastTrip), zero, rhs.stride);
    Value nextScalar = loadScalar(k, 0);
    for (int64_t step : llvm::seq(unroll)) {
      Value row = nextRow;
      for (int64_t number : llvm::seq(height)) {
        Value scalar = nextScalar;
        if (int64_t after = step * height + number + 1; after < unroll * height)
          nextScalar = loadScalar(k, after);
        if (number == 0)
          address =
              builder.add(address, step + 1 < unroll ? rhs.stride : lastStride);
        if (number == std::min<int64_t>(1, height - 1))
          nextRow = loadRow(address);
        next[number] = multiplyAdd(scalar, row, next[number]);
      }
    }
    return next;
  };
  return Values(llvm::drop_end(
      builder.loop(begin, end, builder.index(unroll), carried, trip), 2));
}

void BlockEmitter::emit() {
  int64_t unroll = height < std::ssize(kLowBlockUnroll)
                       ? kLowBlockUnroll[height]
                       : kDepthUnroll;
  unroll = std::min<int64_t>(block.isCold ? 1 : unroll,
                             static_cast<int64_t>(llvm::bit_floor<uint64_t>(
                                 builder.op.getShape()[2])));
  Values sums = builder.loadSums(block);
  Value depth = builder.op.getDepth();
  Value unrolled =
      builder.createOrFold<arith::AndIOp>(depth, builder.index(-unroll));
  auto add = [&](Value begin, Value end, int64_t steps) {
    if (!builder.machine.getScalable())
      return addProducts(begin, end, steps, sums);
    return builder.branch(
        builder.less(begin, end),
        [&] { return addProductsEarly(begin, end, steps, sums); },
        [&] { return sums; });
  };
  sums = add(builder.index(0), unrolled, unroll);
  if (unroll > 1)
    sums = add(unrolled, depth, 1);
  builder.storeSums(block, sums);
}

/// The block for `product`: as many rows and as long ones as `fma` allows.
BlockPlan chooseBlock(VectorFmaAttr fma, const Product &product,
                      MachineAttr machine) {
  unsigned bits = getElementBits(product.resultType);
  auto rows =
      static_cast<unsigned>(std::min<int64_t>(fma.getRows(), product.rows));
  unsigned longest =
      std::min(fma.getRows() * fma.getGroup() / rows, kLongestRow);
  unsigned group = machine.getFilledGroup(product.columns, bits, longest);
  // Two rows of the right panel are live at once, but narrow ones take half.
  if (machine.getScalable()) {
    unsigned taken = product.operandType == product.resultType ? 2 : 1;
    unsigned groups = std::max(machine.getRegisters() / group, taken + 1);
    rows = std::min(rows, groups - taken);
  }
  VectorType type = machine.getVectorType(product.resultType, group, bits);
  int64_t columns =
      std::min(product.columns, kPackedBytes / (product.depth * bits / 8));
  return {.rows = rows,
          .rowType = type,
          .rhsPanels = std::max<int64_t>(columns / type.getNumElements(), 1)};
}

std::optional<Packing> choosePacking(const Product &product,
                                     MachineAttr machine, int64_t height) {
  Type result = product.resultType;
  if (machine.getScalable()) {
    // A widening multiplication doubles the width, but no more.
    if (product.operandType.isInteger(8) && result.isInteger(32) &&
        product.rows > kBlocksExtendingBytes * height)
      return Packing{IntegerType::get(result.getContext(), 16)};
    return std::nullopt;
  }
  // A packed panel has whole, widened vectors, so the hot loop needs no mask.
  // Being contiguous, its rows also do not compete for the same cache sets.
  int64_t blocks =
      machine.getSlowMasks() ? kBlocksReadingWithMasks : kBlocksReadingInPlace;
  if (product.rows > blocks * height)
    return Packing{result};
  return std::nullopt;
}

struct VectorFmaModel
    : MicrokernelAttr::ExternalModel<VectorFmaModel, VectorFmaAttr> {
  std::optional<BlockPlan> plan(Attribute self, const Product &product,
                                MachineAttr machine) const {
    auto fma = cast<VectorFmaAttr>(self);
    Type operand = product.operandType;
    Type result = product.resultType;
    bool widens = (operand.isF16() && fma.getWidensHalves()) ||
                  (operand.isBF16() && fma.getWidensBf16());
    if (operand != result && !isa<IntegerType>(result) &&
        !(widens && result.isF32()))
      return std::nullopt;

    BlockPlan plan = chooseBlock(fma, product, machine);
    plan.isRhsPackingOptional = true;
    plan.extendsRhs = product.rows == 1;
    plan.rhs = choosePacking(product, machine, plan.rows);
    return plan;
  }

  void emit(Attribute, ProductBuilder &builder,
            const ResultBlock &block) const {
    BlockEmitter(builder, block).emit();
  }
};

} // namespace

void attachVectorFmaModel(MLIRContext &context) {
  VectorFmaAttr::attachInterface<VectorFmaModel>(context);
}

} // namespace tilewright::cpu
