// Floats are multiplied and summed as doubles, and each result is rounded once.

#include "core/interpreter/Operations.h"

using namespace mlir;

namespace tilewright::interpreter {

/// c += a @ b for row-major matrices, where `shape` is that of c.
template <typename Number>
static void multiplyAdd(const std::vector<Number> &a,
                        const std::vector<Number> &b, std::vector<Number> &c,
                        ArrayRef<int64_t> shape) {
  size_t columns = shape.back();
  size_t rowsPerBatch = shape[shape.size() - 2];
  size_t rows = c.size() / columns;
  size_t depth = a.size() / rows;
  for (size_t row = 0; row < rows; ++row) {
    Number *sums = &c[row * columns];
    const Number *rowOfB = &b[row / rowsPerBatch * depth * columns];
    const Number *factors = &a[row * depth];
    size_t k = 0;
    // Four steps at once add in the same order, but store each sum less often.
    for (; k + 4 <= depth; k += 4, rowOfB += 4 * columns) {
      std::array four = {factors[k], factors[k + 1], factors[k + 2],
                         factors[k + 3]};
      for (size_t column = 0; column < columns; ++column)
        sums[column] = sums[column] + four[0] * rowOfB[column] +
                       four[1] * rowOfB[columns + column] +
                       four[2] * rowOfB[2 * columns + column] +
                       four[3] * rowOfB[3 * columns + column];
    }
    for (; k < depth; ++k, rowOfB += columns)
      for (size_t column = 0; column < columns; ++column)
        sums[column] += factors[k] * rowOfB[column];
  }
}

void multiplyAddReals(const std::vector<double> &a,
                      const std::vector<double> &b, std::vector<double> &c,
                      ArrayRef<int64_t> shape) {
  multiplyAdd(a, b, c, shape);
}

static std::vector<double> toReals(const Tile &tile,
                                   const ElementCodec &codec) {
  std::vector<double> reals(tile.size());
  for (auto [real, bits] : llvm::zip(reals, tile))
    real = codec.toReal(bits);
  return reals;
}

static Tile signExtend(Tile tile, Value value) {
  ElementCodec codec(value.getType());
  for (uint64_t &bits : tile)
    bits = codec.toSigned(bits);
  return tile;
}

Tile evaluateDot(tt::DotOpInterface op, TileRefs operands) {
  auto type = cast<RankedTensorType>(op.getD().getType());
  ElementCodec codec(type);
  Tile result = *operands[2];
  if (codec.isFloat()) {
    auto [a, b] = getDotFactors(op, operands);
    std::vector<double> sums = toReals(result, codec);
    multiplyAdd(a, b, sums, type.getShape());
    for (auto [bits, sum] : llvm::zip(result, sums))
      bits = codec.fromReal(sum);
    return result;
  }

  multiplyAdd(signExtend(*operands[0], op.getA()),
              signExtend(*operands[1], op.getB()), result, type.getShape());
  for (uint64_t &sum : result)
    sum = codec.wrap(sum);
  return result;
}

static const llvm::fltSemantics &getScaledFormat(tt::ScaleDotElemType format) {
  switch (format) {
  case tt::ScaleDotElemType::E4M3:
    return APFloat::Float8E4M3FN();
  case tt::ScaleDotElemType::E5M2:
    return APFloat::Float8E5M2();
  case tt::ScaleDotElemType::E2M1:
    return APFloat::Float4E2M1FN();
  case tt::ScaleDotElemType::BF16:
    return APFloat::BFloat();
  case tt::ScaleDotElemType::FP16:
    return APFloat::IEEEhalf();
  default:
    llvm_unreachable("the ttir stage refuses 6-bit formats");
  }
}

/// Doubles `shape[axis]` by taking each byte apart, the low half first.
static Tile unpackNibbles(const Tile &bytes, MutableArrayRef<int64_t> shape,
                          unsigned axis) {
  AxisView from(shape, axis);
  shape[axis] *= 2;
  AxisView to(shape, axis);
  Tile nibbles(2 * bytes.size());
  for (int64_t line = 0; line < from.getLineCount(); ++line) {
    for (int64_t position = 0; position < from.length; ++position) {
      uint64_t byte = bytes[from.getIndex(line, position)];
      nibbles[to.getIndex(line, 2 * position)] = byte & 0xF;
      nibbles[to.getIndex(line, 2 * position + 1)] = byte >> 4;
    }
  }
  return nibbles;
}

/// The left or the right operand of `op`, with its scales applied.
static std::vector<double> dequantize(tt::DotScaledOp op, TileRefs operands,
                                      bool isLeft) {
  Value data = isLeft ? op.getA() : op.getB();
  Value scale = isLeft ? op.getAScale() : op.getBScale();
  tt::ScaleDotElemType format = isLeft ? op.getAElemType() : op.getBElemType();
  bool isPackedAlongK = isLeft ? op.getLhsKPack() : op.getRhsKPack();
  unsigned kAxis = op.getType().getRank() - (isLeft ? 1 : 2);
  unsigned otherAxis = op.getType().getRank() - (isLeft ? 2 : 1);
  auto getTile = [&](Value value) -> const Tile & {
    auto found = llvm::find(op->getOperands(), value);
    return *operands[found - op->operand_begin()];
  };
  SmallVector<int64_t> shape(tt::getShape(data.getType()));
  Tile elements = getTile(data);
  if (format == tt::ScaleDotElemType::E2M1)
    elements =
        unpackNibbles(elements, shape, isPackedAlongK ? kAxis : otherAxis);
  std::vector<double> reals =
      toReals(elements, ElementCodec(getScaledFormat(format)));
  if (!scale)
    return reals;

  ElementCodec scaleCodec(scale.getType());
  if (!scaleCodec.isFloat())
    scaleCodec = ElementCodec(APFloat::Float8E8M0FNU());
  std::vector<double> scales = toReals(getTile(scale), scaleCodec);
  AxisView alongK(shape, kAxis);
  int64_t scalesPerLine = tt::getShape(scale.getType()).back();
  int64_t run = alongK.length / scalesPerLine;
  for (int64_t line = 0; line < alongK.getLineCount(); ++line)
    for (int64_t k = 0; k < alongK.length; ++k)
      reals[alongK.getIndex(line, k)] *= scales[line * scalesPerLine + k / run];
  return reals;
}

std::array<std::vector<double>, 2> getDotFactors(Operation *dot,
                                                 TileRefs operands) {
  auto op = dyn_cast<tt::DotScaledOp>(dot);
  if (!op)
    return {toReals(*operands[0], ElementCodec(dot->getOperand(0).getType())),
            toReals(*operands[1], ElementCodec(dot->getOperand(1).getType()))};
  return {dequantize(op, operands, /*isLeft=*/true),
          dequantize(op, operands, /*isLeft=*/false)};
}

} // namespace tilewright::interpreter
