#include "dialects/tt/Transforms/InlineMath/Expr.h"

#include "dialects/tt/IR/Dialect.h"

using namespace mlir;

namespace tilewright::inlinemath {
namespace {

using arith::CmpFPredicate;
using arith::CmpIPredicate;

Expr pickTyped(const Expr &a, const Expr &b) {
  assert(!(a.isLiteral() && b.isLiteral()) && "one operand must have a type");
  return a.isLiteral() ? b : a;
}

template <typename Op, typename... Leading>
Expr buildBinary(const Expr &a, const Expr &b, Leading... leading) {
  Expr typed = pickTyped(a, b);
  Value left = typed.like(a).getValue();
  Value right = typed.like(b).getValue();
  return typed.build<Op>(leading..., left, right);
}

template <typename FloatOp, typename IntegerOp>
Expr buildByType(const Expr &a, const Expr &b) {
  return pickTyped(a, b).isFloat() ? buildBinary<FloatOp>(a, b)
                                   : buildBinary<IntegerOp>(a, b);
}

Expr buildComparison(const Expr &a, const Expr &b, CmpFPredicate onFloats,
                     CmpIPredicate onIntegers) {
  return pickTyped(a, b).isFloat()
             ? buildBinary<arith::CmpFOp>(a, b, onFloats)
             : buildBinary<arith::CmpIOp>(a, b, onIntegers);
}

template <typename Op>
Expr buildCast(const Expr &x, Type element) {
  return x.build<Op>(x.getTypeWith(element), x.getValue());
}

Type getFloatOfWidth(const Expr &x, unsigned width) {
  if (width == 32)
    return x.getBuilder().getF32Type();
  return x.getBuilder().getF64Type();
}

template <typename ExtendOp>
Expr resizeInteger(const Expr &x, unsigned width) {
  if (width == x.getWidth())
    return x;
  Type element = x.getBuilder().getIntegerType(width);
  return width < x.getWidth() ? buildCast<arith::TruncIOp>(x, element)
                              : buildCast<ExtendOp>(x, element);
}

} // namespace

Type Expr::getElementType() const { return getElementTypeOrSelf(value); }

bool Expr::isFloat() const { return isa<FloatType>(getElementType()); }

unsigned Expr::getWidth() const {
  return getElementType().getIntOrFloatBitWidth();
}

int Expr::getMantissaBits() const {
  return static_cast<int>(
             cast<FloatType>(getElementType()).getFPMantissaWidth()) -
         1;
}

int Expr::getBias() const {
  return APFloat::semanticsMaxExponent(
      cast<FloatType>(getElementType()).getFloatSemantics());
}

Type Expr::getTypeWith(Type element) const {
  return tt::withElementType(value.getType(), element);
}

Expr Expr::like(const Expr &other) const {
  if (!other.isLiteral())
    return other;
  TypedAttr constant;
  if (isFloat()) {
    auto toDouble = [](auto number) { return static_cast<double>(number); };
    constant = builder->getFloatAttr(getElementType(),
                                     std::visit(toDouble, other.literal));
  } else {
    APInt number(64, std::get<int64_t>(other.literal));
    constant =
        builder->getIntegerAttr(getElementType(), number.trunc(getWidth()));
  }
  if (auto shaped = dyn_cast<ShapedType>(value.getType()))
    constant = DenseElementsAttr::get(shaped, Attribute(constant));
  return build<arith::ConstantOp>(constant);
}

Expr operator+(const Expr &a, const Expr &b) {
  return buildByType<arith::AddFOp, arith::AddIOp>(a, b);
}

Expr operator-(const Expr &a, const Expr &b) {
  return buildByType<arith::SubFOp, arith::SubIOp>(a, b);
}

Expr operator*(const Expr &a, const Expr &b) {
  return buildByType<arith::MulFOp, arith::MulIOp>(a, b);
}

Expr operator-(const Expr &a) {
  return a.isFloat() ? a.build<arith::NegFOp>(a.getValue()) : 0 - a;
}

Expr operator<(const Expr &a, const Expr &b) {
  return buildComparison(a, b, CmpFPredicate::OLT, CmpIPredicate::slt);
}

Expr operator<=(const Expr &a, const Expr &b) {
  return buildComparison(a, b, CmpFPredicate::OLE, CmpIPredicate::sle);
}

Expr operator>(const Expr &a, const Expr &b) {
  return buildComparison(a, b, CmpFPredicate::OGT, CmpIPredicate::sgt);
}

Expr operator>=(const Expr &a, const Expr &b) {
  return buildComparison(a, b, CmpFPredicate::OGE, CmpIPredicate::sge);
}

Expr operator==(const Expr &a, const Expr &b) {
  return buildComparison(a, b, CmpFPredicate::OEQ, CmpIPredicate::eq);
}

Expr operator!=(const Expr &a, const Expr &b) {
  return buildComparison(a, b, CmpFPredicate::UNE, CmpIPredicate::ne);
}

Expr select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse) {
  return buildBinary<arith::SelectOp>(ifTrue, ifFalse, condition.getValue());
}

Expr abs(const Expr &x) {
  return x.isFloat() ? x.build<math::AbsFOp>(x.getValue())
                     : x.build<math::AbsIOp>(x.getValue());
}

Expr min(const Expr &a, const Expr &b) {
  return buildByType<arith::MinNumFOp, arith::MinSIOp>(a, b);
}

Expr max(const Expr &a, const Expr &b) {
  return buildByType<arith::MaxNumFOp, arith::MaxSIOp>(a, b);
}

Expr atLeast(const Expr &x, const Expr &bound) {
  return select(x < bound, bound, x);
}

Expr atMost(const Expr &x, const Expr &bound) {
  return select(x > bound, bound, x);
}

Expr operator/(const Expr &a, const Expr &b) {
  return buildBinary<arith::DivFOp>(a, b);
}

Expr fma(const Expr &a, const Expr &b, const Expr &addend) {
  Expr typed = pickTyped(a, b);
  return buildBinary<math::FmaOp>(typed.like(b), addend,
                                  typed.like(a).getValue());
}

Expr sqrt(const Expr &x) { return x.build<math::SqrtOp>(x.getValue()); }

Expr floor(const Expr &x) { return x.build<math::FloorOp>(x.getValue()); }

Expr copysign(const Expr &magnitude, const Expr &sign) {
  return buildBinary<math::CopySignOp>(magnitude, sign);
}

Expr isNan(const Expr &x) {
  return buildBinary<arith::CmpFOp>(x, x, CmpFPredicate::UNO);
}

Expr operator&(const Expr &a, const Expr &b) {
  return buildBinary<arith::AndIOp>(a, b);
}

Expr operator|(const Expr &a, const Expr &b) {
  return buildBinary<arith::OrIOp>(a, b);
}

Expr operator^(const Expr &a, const Expr &b) {
  return buildBinary<arith::XOrIOp>(a, b);
}

Expr operator<<(const Expr &a, const Expr &b) {
  return buildBinary<arith::ShLIOp>(a, b);
}

Expr operator>>(const Expr &a, const Expr &b) {
  return buildBinary<arith::ShRUIOp>(a, b);
}

Expr shiftRightSigned(const Expr &a, const Expr &b) {
  return buildBinary<arith::ShRSIOp>(a, b);
}

Expr asBits(const Expr &x) {
  return buildCast<arith::BitcastOp>(
      x, x.getBuilder().getIntegerType(x.getWidth()));
}

Expr asFloat(const Expr &bits) {
  return buildCast<arith::BitcastOp>(bits,
                                     getFloatOfWidth(bits, bits.getWidth()));
}

Expr toFloat(const Expr &x, unsigned width) {
  Type element = getFloatOfWidth(x, width);
  if (!x.isFloat())
    return buildCast<arith::SIToFPOp>(x, element);
  if (width == x.getWidth())
    return x;
  return width < x.getWidth() ? buildCast<arith::TruncFOp>(x, element)
                              : buildCast<arith::ExtFOp>(x, element);
}

Expr resizeSigned(const Expr &x, unsigned width) {
  return resizeInteger<arith::ExtSIOp>(x, width);
}

Expr resizeUnsigned(const Expr &x, unsigned width) {
  return resizeInteger<arith::ExtUIOp>(x, width);
}

} // namespace tilewright::inlinemath
