#include "conversion/CPU/LoopsToVector/TransposedPanels.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// The side of the squares that shuffles transpose. Four floats are 128 bits,
/// within which fixed-width vector units shuffle fastest.
constexpr int64_t kSide = 4;

/// With strided stores: each column is loaded along the depth, and each of its
/// groups is stored as one integer.
void packByStores(ProductBuilder &builder, const Panel &source, Value panel) {
  auto [element, depthGroup] = *builder.plan.rhs;
  unsigned bits = getElementBits(element);
  unsigned wordBits = bits * depthGroup;
  MachineAttr machine = builder.machine;
  MatmulOp op = builder.op;
  unsigned group =
      machine.getFilledGroup(op.getShape()[2], bits, machine.getMaxGroup() / 2);
  VectorType loaded = machine.getVectorType(source.element, group, bits);
  VectorType words =
      machine.getVectorType(builder.getIntegerType(wordBits), group, wordBits);

  Value zero = builder.index(0);
  Value stride = builder.getPackedStride();
  Value lanes = builder.countLanes(loaded);
  bool isPadded = builder.plan.depthStep > 1;
  Value end = builder.roundUp(op.getDepth(), builder.plan.depthStep);
  Value width =
      source.length ? source.length : builder.countLanes(builder.plan.rowType);
  auto countGroups = [&](Value count) {
    return builder.createOrFold<arith::DivUIOp>(count,
                                                builder.index(depthGroup));
  };
  builder.loop(zero, end, lanes, [&](Value k) {
    Value valid =
        builder.max(builder.min(builder.sub(op.getDepth(), k), lanes), zero);
    Value count = countGroups(builder.min(builder.sub(end, k), lanes));
    Value from = builder.add(source.address, builder.mul(k, source.stride));
    Value to = builder.add(panel, builder.mul(countGroups(k), stride));
    builder.loop(zero, width, builder.index(1), [&](Value column) {
      Value address =
          builder.add(from, builder.mul(column, source.columnStride));
      Value line = builder.loadVector(loaded, address, valid);
      if (isPadded)
        line = MergeOp::create(builder, line, builder.zero(loaded), valid);
      line = vector::BitCastOp::create(builder, words,
                                       builder.widen(line, element));
      builder.storeVector(line, builder.advance(to, column, wordBits / 8),
                          isPadded ? count : valid, stride);
    });
  });
}

Value concatenate(Builder &builder, ValueRange parts) {
  if (parts.size() == 1)
    return parts.front();
  Value low = concatenate(builder, parts.take_front(parts.size() / 2));
  Value high = concatenate(builder, parts.drop_front(parts.size() / 2));
  int64_t lanes = 2 * cast<VectorType>(low.getType()).getNumElements();
  return vector::ShuffleOp::create(builder, low, high,
                                   llvm::to_vector(llvm::seq(lanes)));
}

/// Transposes each square that the four `lines` have side by side.
Values transposeSquares(Builder &builder, ValueRange lines) {
  int64_t lanes = cast<VectorType>(lines[0].getType()).getNumElements();
  // In a `pattern`, 0 to 3 come from `first`, and 4 to 7 from `second`.
  auto mix = [&](Value first, Value second, ArrayRef<int64_t> pattern) {
    SmallVector<int64_t> mask;
    for (int64_t square = 0; square < lanes; square += kSide)
      for (int64_t lane : pattern)
        mask.push_back(square + lane % kSide + lane / kSide * lanes);
    return vector::ShuffleOp::create(builder, first, second, mask).getResult();
  };
  Values result;
  for (int64_t half : {0, 2}) {
    std::array<int64_t, kSide> pairs{half, half + 4, half + 1, half + 5};
    Value left = mix(lines[0], lines[1], pairs);
    Value right = mix(lines[2], lines[3], pairs);
    result.push_back(mix(left, right, {0, 1, 4, 5}));
    result.push_back(mix(left, right, {2, 3, 6, 7}));
  }
  return result;
}

/// Packs `length` rows of `columns`, from depth `k` on. Null means `kSide`.
void packSquares(ProductBuilder &builder, const Panel &source,
                 ValueRange columns, Value k, Value length, Value to) {
  Values lines;
  for (size_t line : llvm::seq<size_t>(kSide)) {
    Values parts;
    for (size_t column = line; column < columns.size(); column += kSide)
      parts.push_back(builder.loadVector(
          VectorType::get(kSide, source.element),
          builder.add(columns[column], builder.mul(k, source.stride)), length));
    lines.push_back(
        builder.widen(concatenate(builder, parts), builder.plan.rhs->element));
  }
  Value stride = builder.getPackedStride();
  to = builder.add(to, builder.mul(k, stride));
  for (auto [number, row] : llvm::enumerate(transposeSquares(builder, lines))) {
    Value position = builder.index(static_cast<int64_t>(number));
    Value isValid =
        length ? builder.less(position, length) : builder.boolean(true);
    builder.when(isValid, [&] {
      builder.storeVector(row, builder.add(to, builder.mul(position, stride)));
    });
  }
}

/// With shuffles: up to eight columns at a time, whose addresses then stay in
/// registers. The last valid column repeats to fill the panel.
void packByShuffles(ProductBuilder &builder, const Panel &source, Value panel) {
  int64_t lanes = builder.plan.rowType.getNumElements();
  int64_t step = std::min(lanes, 2 * kSide);
  Value zero = builder.index(0);
  Value width = builder.index(lanes);
  Value last =
      builder.sub(source.length ? source.length : width, builder.index(1));
  Value depth = builder.op.getDepth();
  Value whole =
      builder.createOrFold<arith::AndIOp>(depth, builder.index(-kSide));
  builder.loop(zero, width, builder.index(step), [&](Value first) {
    Values columns;
    for (int64_t number : llvm::seq(step)) {
      Value column =
          builder.min(builder.add(first, builder.index(number)), last);
      columns.push_back(builder.add(source.address,
                                    builder.mul(column, source.columnStride)));
    }
    Value to = builder.advance(panel, first,
                               getElementBytes(builder.plan.rhs->element));
    builder.loop(zero, whole, builder.index(kSide), [&](Value k) {
      packSquares(builder, source, columns, k, /*length=*/Value(), to);
    });
    builder.when(builder.less(whole, depth), [&] {
      packSquares(builder, source, columns, whole, builder.sub(depth, whole),
                  to);
    });
  });
}

} // namespace

void packTransposed(ProductBuilder &builder, const Panel &source, Value panel) {
  const BlockPlan &plan = builder.plan;
  uint64_t wordBits = getElementBits(plan.rhs->element) * plan.rhs->depthGroup;
  if (builder.machine.getScalable()) {
    if (wordBits <= 64 && llvm::has_single_bit(wordBits))
      return packByStores(builder, source, panel);
  } else if (plan.depthStep == 1 && plan.rowType.getNumElements() >= kSide &&
             llvm::has_single_bit<uint64_t>(plan.rowType.getNumElements())) {
    return packByShuffles(builder, source, panel);
  }
  builder.packRhs(source, panel);
}

} // namespace tilewright::cpu
