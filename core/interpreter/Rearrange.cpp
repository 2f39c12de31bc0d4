#include "core/interpreter/Operations.h"
#include "core/support/Error.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tilewright::interpreter {

static uint64_t getConstantBits(Attribute scalar) {
  if (auto real = dyn_cast<FloatAttr>(scalar))
    return real.getValue().bitcastToAPInt().getZExtValue();
  return cast<IntegerAttr>(scalar).getValue().getZExtValue();
}

static Tile makeConstant(arith::ConstantOp op) {
  auto elements = dyn_cast<DenseElementsAttr>(op.getValue());
  if (!elements)
    return {getConstantBits(op.getValue())};
  Tile result(elements.size());
  if (elements.isSplat())
    llvm::fill(result, getConstantBits(elements.getSplatValue<Attribute>()));
  else
    llvm::transform(elements.getValues<Attribute>(), result.begin(),
                    getConstantBits);
  return result;
}

static Tile makeRange(tt::MakeRangeOp op) {
  Tile result(op.getType().getNumElements());
  uint32_t next = op.getStart();
  for (uint64_t &element : result)
    element = next++;
  return result;
}

/// Appends the elements of `shape`, each found in `source` through `strides`.
static void appendStrided(Tile &result, const uint64_t *source,
                          ArrayRef<int64_t> shape, ArrayRef<int64_t> strides) {
  if (shape.empty())
    return result.push_back(*source);
  for (int64_t i = 0; i < shape.front(); ++i, source += strides.front()) {
    if (shape.size() == 1)
      result.push_back(*source);
    else
      appendStrided(result, source, shape.drop_front(), strides.drop_front());
  }
}

static Tile copyStrided(const uint64_t *source, RankedTensorType type,
                        ArrayRef<int64_t> strides) {
  Tile result;
  result.reserve(type.getNumElements());
  appendStrided(result, source, type.getShape(), strides);
  return result;
}

static Tile broadcastTile(tt::BroadcastOp op, const Tile &source) {
  ArrayRef<int64_t> shape = op.getSrc().getType().getShape();
  SmallVector<int64_t> strides = computeStrides(shape);
  for (auto [stride, size] : llvm::zip(strides, shape))
    if (size == 1)
      stride = 0;
  return copyStrided(source.data(), op.getType(), strides);
}

static Tile transposeTile(tt::TransOp op, const Tile &source) {
  SmallVector<int64_t> strides =
      computeStrides(op.getSrc().getType().getShape());
  SmallVector<int64_t> order(op.getOrder());
  return copyStrided(source.data(), op.getType(),
                     applyPermutation(strides, order));
}

static Tile interleaveTiles(const Tile &even, const Tile &odd) {
  Tile result;
  for (auto [first, second] : llvm::zip(even, odd))
    result.insert(result.end(), {first, second});
  return result;
}

static Tiles deinterleaveTile(const Tile &source) {
  Tiles halves(2);
  for (auto [index, element] : llvm::enumerate(source))
    halves[index % 2].push_back(element);
  return halves;
}

std::optional<Tiles> evaluateRearrangement(Operation *op, TileRefs operands) {
  return llvm::TypeSwitch<Operation *, std::optional<Tiles>>(op)
      .Case([](arith::ConstantOp constant) {
        return asResults(makeConstant(constant));
      })
      .Case([](tt::MakeRangeOp range) { return asResults(makeRange(range)); })
      .Case([&](tt::SplatOp splat) {
        return asResults(
            Tile(splat.getType().getNumElements(), operands[0]->front()));
      })
      .Case<tt::UnsplatOp, tt::ExpandDimsOp, tt::ReshapeOp>(
          [&](auto) { return asResults(*operands[0]); })
      .Case([&](tt::BroadcastOp broadcast) {
        return asResults(broadcastTile(broadcast, *operands[0]));
      })
      .Case([&](tt::TransOp trans) {
        return asResults(transposeTile(trans, *operands[0]));
      })
      .Case([&](tt::JoinOp) {
        return asResults(interleaveTiles(*operands[0], *operands[1]));
      })
      .Case([&](tt::SplitOp) { return deinterleaveTile(*operands[0]); })
      .Default(std::nullopt);
}

llvm::Expected<Tiles> evaluateGather(tt::GatherOp op, TileRefs operands) {
  const Tile &source = *operands[0];
  const Tile &indices = *operands[1];
  AxisView from(op.getSrc().getType().getShape(), op.getAxis());
  AxisView to(op.getType().getShape(), op.getAxis());
  Tile result(indices.size());
  for (int64_t line = 0; line < to.getLineCount(); ++line) {
    for (int64_t position = 0; position < to.length; ++position) {
      int64_t at = to.getIndex(line, position);
      if (indices[at] >= static_cast<uint64_t>(from.length))
        return makeError(
            "gather index {0} is outside a dimension of size {1}",
            ElementCodec(op.getIndices().getType()).toSigned(indices[at]),
            from.length);
      result[at] =
          source[from.getIndex(line, static_cast<int64_t>(indices[at]))];
    }
  }
  return asResults(std::move(result));
}

} // namespace tilewright::interpreter
