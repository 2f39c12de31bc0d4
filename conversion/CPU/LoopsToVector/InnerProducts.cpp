#include "conversion/CPU/LoopsToVector/InnerProducts.h"

#include "dialects/cpu/IR/Microkernel.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// The results of a block. With three vectors of the left matrix and one of the
/// right, they take 16 register groups. A single row needs only 8.
constexpr int64_t kBlockRows = 3;
constexpr int64_t kBlockColumns = 4;

/// Transposing costs as much as this many rows lose by loading more vectors.
/// Processors with fixed-width vectors hide most of those loads.
constexpr int64_t kScalableBreakEvenRows = 7;
constexpr int64_t kFixedBreakEvenRows = 32;
/// A reduction costs as much as a row loses over this many vectors of depth.
constexpr int64_t kVectorsPerReduction = 32;

VectorType getSumType(MatmulOp op, MachineAttr machine, int64_t height) {
  unsigned groups = height == 1 ? 8 : 16;
  unsigned bits = getElementBits(op.getResultType());
  unsigned group =
      std::clamp(machine.getRegisters() / groups, 1U, machine.getMaxGroup());
  if (std::optional<int64_t> depth = getConstantIntValue(op.getDepth()))
    group = machine.getFilledGroup(*depth, bits, group);
  return machine.getVectorType(op.getResultType(), group, bits);
}

/// The code for a few rows and a few columns of the result.
class InnerBlock {
public:
  InnerBlock(ProductBuilder &builder, Type operand, Values rows, Values columns)
      : builder(builder), op(builder.op), operand(operand),
        rows(std::move(rows)), columns(std::move(columns)),
        sumType(getSumType(op, builder.machine, std::ssize(this->rows))) {}

  void emit();

private:
  Value multiplyAdd(Value lhs, Value rhs, Value sum, Value length);
  Values addProducts(Value k, Value length, Values sums);
  void storeResults(ValueRange sums);

  ProductBuilder &builder;
  MatmulOp op;
  Type operand;
  Values rows;
  Values columns;
  VectorType sumType;
};

Value InnerBlock::multiplyAdd(Value lhs, Value rhs, Value sum, Value length) {
  Value next = builder.multiplyAdd(lhs, rhs, sum, length);
  return length ? MergeOp::create(builder, next, sum, length) : next;
}

/// `sums` are in column-major order.
Values InnerBlock::addProducts(Value k, Value length, Values sums) {
  auto load = [&](Value matrix, Value stride, Value line, Type type) {
    Value start = builder.add(matrix, builder.mul(line, stride));
    Value address = builder.advance(start, k, getElementBytes(type));
    return builder.widen(
        builder.loadVector(sumType.clone(type), address, length), operand);
  };
  auto loadColumn = [&](size_t column) {
    return load(op.getRhs(), op.getRhsStride(), columns[column],
                op.getRhsType());
  };
  Values lhs = llvm::map_to_vector(rows, [&](Value row) {
    return load(op.getLhs(), op.getLhsStride(), row, op.getLhsType());
  });

  // If registers are left, each column is loaded one early, for processors that
  // issue in order.
  size_t ahead = std::ssize(rows) < kBlockRows ? 1 : 0;
  Values rhs;
  Value *sum = sums.begin();
  for (size_t column : llvm::seq(columns.size())) {
    while (rhs.size() <= std::min(column + ahead, columns.size() - 1))
      rhs.push_back(loadColumn(rhs.size()));
    for (Value factor : lhs) {
      *sum = multiplyAdd(factor, rhs[column], *sum, length);
      ++sum;
    }
  }
  return sums;
}

/// Columns may repeat, so every load precedes the first store.
void InnerBlock::storeResults(ValueRange sums) {
  Type type = op.getResultType();
  auto kind = isa<FloatType>(type) ? arith::AtomicRMWKind::addf
                                   : arith::AtomicRMWKind::addi;
  SmallVector<std::pair<Value, Value>> stores;
  for (Value column : columns) {
    ResultBlock block{.firstColumn = column};
    for (Value row : rows) {
      Value init = builder.load(type, builder.locate(op.getInit(), block, row));
      Value result = ReduceOp::create(builder, kind, init, sums[stores.size()],
                                      /*length=*/Value());
      stores.emplace_back(result, builder.locate(op.getOut(), block, row));
    }
  }
  for (auto [result, address] : stores)
    builder.store(result, address);
}

void InnerBlock::emit() {
  Type type = op.getResultType();
  Value identity =
      isa<FloatType>(type)
          ? builder.constant(getIdentity(arith::AtomicRMWKind::addf, type))
          : builder.zero(type);
  Values sums(rows.size() * columns.size(), builder.splat(identity, sumType));

  // The number of lanes is a power of two.
  Value zero = builder.index(0);
  Value lanes = builder.countLanes(sumType);
  Value whole = builder.createOrFold<arith::AndIOp>(op.getDepth(),
                                                    builder.sub(zero, lanes));
  sums = builder.loop(zero, whole, lanes, sums, [&](Value k, ValueRange now) {
    return addProducts(k, /*length=*/Value(), now);
  });
  Value rest = builder.sub(op.getDepth(), whole);
  storeResults(builder.branch(
      builder.less(zero, rest), [&] { return addProducts(whole, rest, sums); },
      [&] { return sums; }));
}

} // namespace

Value prefersInnerProducts(Builder &builder, MatmulOp op, MachineAttr machine) {
  if (op.getShape()[0] == 1)
    return builder.boolean(true);
  Type type = op.getResultType();
  Value lanes =
      builder.countLanes(machine.getVectorType(type, 1, getElementBits(type)));
  Value lossPerRow =
      builder.advance(op.getDepth(), lanes, kVectorsPerReduction);
  int64_t breakEven =
      machine.getScalable() ? kScalableBreakEvenRows : kFixedBreakEvenRows;
  return builder.less(builder.mul(op.getRows(), lossPerRow),
                      builder.mul(op.getDepth(), breakEven));
}

void emitInnerProducts(MatmulOp op, MachineAttr machine, Type operand) {
  ProductBuilder builder(op, machine, {});
  auto count = [&](Value first, int64_t size) {
    return llvm::map_to_vector(llvm::seq(size), [&](int64_t number) {
      return builder.add(first, builder.index(number));
    });
  };
  int64_t width = std::min(kBlockColumns, op.getShape()[1]);
  Value lastColumn = builder.sub(op.getColumns(), builder.index(1));

  auto emitColumns = [&](Value firstColumn) {
    // The last block repeats the last valid column.
    Values columns = count(firstColumn, width);
    for (Value &column : llvm::drop_begin(columns))
      column = builder.min(column, lastColumn);
    Value done = builder.index(0);
    for (int64_t height = std::min(kBlockRows, op.getShape()[0]); height > 0;
         --height) {
      Value end = builder.sub(op.getRows(), builder.index(height - 1));
      Value step = builder.index(height);
      done = builder.loop(done, end, step, done, [&](Value first, ValueRange) {
        InnerBlock(builder, operand, count(first, height), columns).emit();
        return Values{builder.add(first, step)};
      })[0];
    }
  };
  builder.loop(builder.index(0), op.getColumns(), builder.index(width),
               emitColumns);
}

} // namespace tilewright::cpu
