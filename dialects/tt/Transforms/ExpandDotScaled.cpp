#include "dialects/tt/Transforms/Passes.h"
#include "dialects/tt/Transforms/TileBuilder.h"

using namespace mlir;

namespace tilewright::tt {

#define GEN_PASS_DEF_EXPANDDOTSCALED
#include "dialects/tt/Transforms/Passes.h.inc"

namespace {

/// One side of a tt.dot_scaled.
struct QuantizedMatrix {
  Value data;
  Value scale;
  ScaleDotElemType format;
  bool isPackedAlongK;
  unsigned kAxis;
  unsigned otherAxis;
};

struct ExpandDotScaledPass : impl::ExpandDotScaledBase<ExpandDotScaledPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](DotScaledOp op) { expandDotScaled(rewriter, op); });
  }
};

} // namespace

constexpr int64_t kF32MantissaBits = 23;

static Expr widenBytes(TileBuilder &builder, Value bytes) {
  bytes = builder.bitcast(bytes, builder.getI8Type());
  return resizeUnsigned(builder.expr(bytes), 32);
}

/// The f32 for the e2m1 in the low four bits of each i32.
static Value decodeE2M1(TileBuilder &builder, const Expr &nibbles) {
  constexpr int64_t kHalf = int64_t{126} << kF32MantissaBits;
  // From 2 up, a magnitude is the exponent above one half and a mantissa bit.
  Expr magnitude = nibbles & 7;
  Expr bits = kHalf + (magnitude << (kF32MantissaBits - 1));
  bits = select(magnitude == 1, kHalf, bits);
  bits = select(magnitude == 0, 0, bits);
  Expr sign = (nibbles & 8) << 28;
  return builder.bitcast((bits | sign).getValue(), builder.getF32Type());
}

static Value extendToF32(TileBuilder &builder, Value value) {
  Type type = withElementType(value.getType(), builder.getF32Type());
  if (getElementBitWidth(value.getType()) == 8)
    return FpToFpOp::create(builder, type, value, RoundingModeAttr());
  return arith::ExtFOp::create(builder, type, value);
}

static Type getStoredType(Builder &builder, ScaleDotElemType format) {
  if (format == ScaleDotElemType::E4M3)
    return builder.getType<Float8E4M3FNType>();
  if (format == ScaleDotElemType::E5M2)
    return builder.getType<Float8E5M2Type>();
  if (format == ScaleDotElemType::BF16)
    return builder.getBF16Type();
  return builder.getF16Type();
}

static Value decodeData(TileBuilder &builder, const QuantizedMatrix &matrix) {
  if (matrix.format != ScaleDotElemType::E2M1)
    return extendToF32(
        builder,
        builder.bitcast(matrix.data, getStoredType(builder, matrix.format)));
  Expr low = widenBytes(builder, matrix.data);
  Expr high = low >> 4;
  Value even = decodeE2M1(builder, low);
  Value odd = decodeE2M1(builder, high);
  return builder.interleave(
      even, odd, matrix.isPackedAlongK ? matrix.kAxis : matrix.otherAxis);
}

static Value decodeScale(TileBuilder &builder, Value scale) {
  if (isa<FloatType>(getElementTypeOrSelf(scale)))
    return extendToF32(builder, scale);
  constexpr int64_t kTwoToMinus127 = 0x00400000;
  constexpr int64_t kNaN = 0x7FC00000;
  Expr exponent = widenBytes(builder, scale);
  Expr bits = exponent << kF32MantissaBits;
  bits = select(exponent == 0, kTwoToMinus127, bits);
  bits = select(exponent == 255, kNaN, bits);
  return builder.bitcast(bits.getValue(), builder.getF32Type());
}

/// Gives each element of a matrix of `shape` its scale.
static Value spreadScale(TileBuilder &builder, const QuantizedMatrix &matrix,
                         ArrayRef<int64_t> shape) {
  Value scale = decodeScale(builder, matrix.scale);
  if (matrix.kAxis < matrix.otherAxis)
    scale = builder.swapDims(scale, matrix.kAxis, matrix.otherAxis);
  scale = ExpandDimsOp::create(builder, scale, matrix.kAxis + 1);
  SmallVector<int64_t> runs(getShape(scale.getType()));
  runs[matrix.kAxis + 1] = shape[matrix.kAxis] / runs[matrix.kAxis];
  return builder.reshape(builder.broadcast(scale, runs), shape);
}

static bool fitsBf16(const QuantizedMatrix &matrix) {
  bool scaleHasMantissa =
      matrix.scale && isa<FloatType>(getElementTypeOrSelf(matrix.scale));
  return matrix.format != ScaleDotElemType::FP16 &&
         !(matrix.format == ScaleDotElemType::BF16 && scaleHasMantissa);
}

static Value dequantize(TileBuilder &builder, const QuantizedMatrix &matrix,
                        bool toBf16) {
  if (toBf16 && !matrix.scale && matrix.format == ScaleDotElemType::BF16)
    return builder.bitcast(matrix.data, builder.getBF16Type());
  Value value = decodeData(builder, matrix);
  if (matrix.scale)
    value = arith::MulFOp::create(
        builder, value,
        spreadScale(builder, matrix, getShape(value.getType())));
  if (!toBf16)
    return value;
  return arith::TruncFOp::create(
      builder, withElementType(value.getType(), builder.getBF16Type()), value);
}

void expandDotScaled(RewriterBase &rewriter, DotScaledOp op) {
  unsigned column = op.getType().getRank() - 1;
  unsigned row = column - 1;
  QuantizedMatrix a{op.getA(),        op.getAScale(), op.getAElemType(),
                    op.getLhsKPack(), column,         row};
  QuantizedMatrix b{
      op.getB(), op.getBScale(), op.getBElemType(), op.getRhsKPack(),
      row,       column};

  rewriter.setInsertionPoint(op);
  TileBuilder builder(op.getLoc(), rewriter);
  bool toBf16 = fitsBf16(a) && fitsBf16(b);
  Value lhs = dequantize(builder, a, toBf16);
  Value rhs = dequantize(builder, b, toBf16);
  rewriter.replaceOpWithNewOp<DotOp>(op, lhs, rhs, op.getC());
}

} // namespace tilewright::tt
