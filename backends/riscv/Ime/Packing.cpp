#include "backends/riscv/Ime/Packing.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilewright::riscv {
namespace {

using cpu::Values;

constexpr int64_t kWordBytes = 8;

/// Stores the first `count` of `words` as depth groups of one row of the left
/// panel, the first of which is at `address`.
void storeGroups(cpu::ProductBuilder &builder, Value words, Value address,
                 Value count) {
  int64_t group = builder.plan.depthStep;
  int64_t distance = group * builder.plan.rows;
  if (group == kWordBytes)
    return builder.storeVector(words, address, count, builder.index(distance));
  auto type = cast<VectorType>(words.getType());
  SmallVector<int64_t> offsets;
  for (int64_t word : llvm::seq(type.getNumElements()))
    offsets.push_back(word * kWordBytes / group * distance +
                      word * kWordBytes % group);
  Value addresses =
      builder.add(builder.splat(address, type),
                  builder.constant(builder.getIndexVectorAttr(offsets)));
  builder.storeVector(words, addresses, count);
}

/// Joins vectors lane by lane into one whose elements are that much wider. The
/// first vector gives the lowest bits.
Value joinLanes(cpu::Builder &builder, Values vectors) {
  while (vectors.size() > 1) {
    auto type = cast<VectorType>(vectors.front().getType());
    type =
        type.clone(builder.getIntegerType(2 * type.getElementTypeBitWidth()));
    Values joined;
    for (size_t at = 0; at < vectors.size(); at += 2)
      joined.push_back(vector::BitCastOp::create(
          builder, type,
          vector::InterleaveOp::create(builder, vectors[at], vectors[at + 1])));
    vectors = joined;
  }
  return vectors.front();
}

/// Stores the `rows` of one depth group of the right panel.
void storeColumns(cpu::ProductBuilder &builder, ArrayRef<Value> rows,
                  Value address) {
  int64_t group = std::ssize(rows);
  Value stride = group > kWordBytes ? builder.index(group) : Value();
  for (int64_t first = 0; first < group; first += kWordBytes)
    builder.storeVector(
        joinLanes(builder, Values(rows.slice(first, kWordBytes))),
        builder.add(address, builder.index(first)), /*length=*/Value(), stride);
}

} // namespace

void packLhsByWords(cpu::ProductBuilder &builder, ValueRange rows,
                    Value panel) {
  int64_t group = builder.plan.depthStep;
  int64_t bytes = builder.machine.getRegisterBits() / 8;
  auto byteType = VectorType::get(bytes, builder.getI8Type());
  auto wordType = VectorType::get(bytes / kWordBytes, builder.getI64Type());
  Value depth = builder.op.getDepth();
  builder.loop(builder.index(0), depth, builder.index(bytes), [&](Value k) {
    Value length = builder.min(builder.sub(depth, k), builder.index(bytes));
    Values pieces = llvm::map_to_vector(rows, [&](Value row) -> Value {
      Value piece = builder.loadVector(byteType, builder.add(row, k), length);
      return vector::BitCastOp::create(
          builder, wordType,
          cpu::MergeOp::create(builder, piece, builder.zero(byteType), length));
    });
    Value count = builder.createOrFold<arith::DivUIOp>(
        builder.roundUp(length, group), builder.index(kWordBytes));
    Value address = builder.advance(panel, k, builder.plan.rows);
    for (Value piece : pieces) {
      storeGroups(builder, piece, address, count);
      address = builder.add(address, builder.index(group));
    }
  });
}

void packRhsByWords(cpu::ProductBuilder &builder, const cpu::Panel &source,
                    Value panel) {
  int64_t group = builder.plan.depthStep;
  Value depth = builder.op.getDepth();
  // Gives the address of the row after the group.
  auto packGroup = [&](Value k, Value row, bool isWhole) {
    Values rows;
    for (int64_t next : llvm::seq_inclusive<int64_t>(1, group)) {
      rows.push_back(builder.loadRow(source, row, source.element));
      Value hasNext =
          isWhole ? builder.boolean(true)
                  : builder.less(builder.add(k, builder.index(next)), depth);
      row = builder.select(hasNext, builder.add(row, source.stride), row);
    }
    int64_t columns = builder.plan.rowType.getNumElements();
    storeColumns(builder, rows, builder.advance(panel, k, columns));
    return row;
  };
  Value whole =
      builder.createOrFold<arith::AndIOp>(depth, builder.index(-group));
  Values rest = builder.loop(builder.index(0), whole, builder.index(group),
                             source.address, [&](Value k, ValueRange row) {
                               return Values{packGroup(k, row[0], true)};
                             });
  builder.when(builder.less(whole, depth),
               [&] { packGroup(whole, rest[0], false); });
}

} // namespace tilewright::riscv
