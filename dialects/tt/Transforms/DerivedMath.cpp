#include "dialects/tt/Transforms/DerivedMath.h"

#include "dialects/tt/Transforms/TileBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;

namespace tilewright::tt {

static LogicalResult expandClampF(math::ClampFOp op,
                                  PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<ClampFOp>(op, op.getValue(), op.getMin(),
                                        op.getMax(), PropagateNan::ALL);
  return success();
}

static LogicalResult expandSincos(math::SincosOp op,
                                  PatternRewriter &rewriter) {
  Value sine = math::SinOp::create(rewriter, op.getLoc(), op.getOperand());
  Value cosine = math::CosOp::create(rewriter, op.getLoc(), op.getOperand());
  rewriter.replaceOp(op, {sine, cosine});
  return success();
}

/// Squares and multiplies, once for each bit of the exponent.
static LogicalResult expandIPowI(math::IPowIOp op, PatternRewriter &rewriter) {
  TileBuilder builder(op.getLoc(), rewriter);
  Type type = op.getType();
  Value zero = builder.zero(type);
  Value one = builder.integer(type, 1);
  Value power = one;
  for (unsigned bit : llvm::reverse(llvm::seq(getElementBitWidth(type)))) {
    Value shifted = arith::ShRUIOp::create(builder, op.getRhs(),
                                           builder.integer(type, bit));
    Value isClear = arith::CmpIOp::create(
        builder, arith::CmpIPredicate::eq,
        arith::AndIOp::create(builder, shifted, one), zero);
    Value factor = arith::SelectOp::create(builder, isClear, one, op.getLhs());
    Value square = arith::MulIOp::create(builder, power, power);
    power = arith::MulIOp::create(builder, square, factor);
  }
  // A negative exponent gives a fraction, and so 0, unless the base is 1 or -1.
  Value isFraction = builder.both(
      arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, op.getRhs(),
                            zero),
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ne,
                            math::AbsIOp::create(builder, op.getLhs()), one));
  rewriter.replaceOpWithNewOp<arith::SelectOp>(op, isFraction, zero, power);
  return success();
}

/// Compares the magnitude with the largest finite number, and not with
/// infinity, which some types lack.
template <typename Op, arith::CmpFPredicate ToLargest>
static LogicalResult expandFloatTest(Op op, PatternRewriter &rewriter) {
  TileBuilder builder(op.getLoc(), rewriter);
  Value size = math::AbsFOp::create(builder, op.getOperand());
  auto compare = [&](arith::CmpFPredicate predicate, const APFloat &limit) {
    Value constant = createScalarOrSplatConstant(builder, op.getLoc(),
                                                 size.getType(), limit);
    return arith::CmpFOp::create(builder, predicate, size, constant)
        .getResult();
  };
  const llvm::fltSemantics &format =
      cast<FloatType>(getElementTypeOrSelf(size)).getFloatSemantics();
  Value result = compare(ToLargest, APFloat::getLargest(format));
  if (isa<math::IsNormalOp>(op))
    result =
        builder.both(result, compare(arith::CmpFPredicate::OGE,
                                     APFloat::getSmallestNormalized(format)));
  rewriter.replaceOp(op, result);
  return success();
}

void addDerivedMathPatterns(RewritePatternSet &patterns) {
  using enum arith::CmpFPredicate;
  patterns.add(expandClampF);
  patterns.add(expandSincos);
  patterns.add(expandIPowI);
  patterns.add(expandFloatTest<math::IsNaNOp, UNO>);
  patterns.add(expandFloatTest<math::IsInfOp, OGT>);
  patterns.add(expandFloatTest<math::IsFiniteOp, OLE>);
  patterns.add(expandFloatTest<math::IsNormalOp, OLE>);
}

} // namespace tilewright::tt
