#include "core/frontend/tensor/Arithmetic.h"

#include "core/frontend/tensor/Broadcast.h"
#include "core/frontend/tensor/Cast.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <array>

namespace tilewright::frontend {

namespace arith = mlir::arith;
using python::Number;
using python::Operator;

namespace {

struct Predicates {
  arith::CmpFPredicate onFloats;
  arith::CmpIPredicate onSigned;
  arith::CmpIPredicate onUnsigned;
};

/// In the order of `Operator`, from `Equal`.
constexpr auto kPredicates = [] {
  using enum arith::CmpFPredicate;
  using enum arith::CmpIPredicate;
  return std::to_array<Predicates>({{OEQ, eq, eq},
                                    {UNE, ne, ne},
                                    {OLT, slt, ult},
                                    {OLE, sle, ule},
                                    {OGT, sgt, ugt},
                                    {OGE, sge, uge}});
}();

using Combine = Tensor (*)(TensorBuilder &, const OperandPair &);

/// The operations that stand for an operator.
struct Operations {
  Operator op;
  /// Null if it needs integers.
  Combine onFloats;
  Combine onSigned;
  Combine onUnsigned = onSigned;
};

} // namespace

static Tensor compareTensors(TensorBuilder &builder, Operator op, Tensor left,
                             Tensor right) {
  for (Tensor *operand : {&left, &right})
    if (operand->dtype.isPointer())
      *operand = cast(builder, *operand, ScalarType::U64);
  auto [x, y] = promote(builder, left, right);
  const Predicates &predicates =
      kPredicates[static_cast<size_t>(op) -
                  static_cast<size_t>(Operator::Equal)];
  if (x.dtype.isFloat())
    return builder.emit<arith::CmpFOp>(ScalarType::I1, x.getShape(),
                                       predicates.onFloats, x, y);
  return builder.emit<arith::CmpIOp>(
      ScalarType::I1, x.getShape(),
      x.dtype.isSigned() ? predicates.onSigned : predicates.onUnsigned, x, y);
}

static Tensor offsetPointer(TensorBuilder &builder, Operator op, Tensor pointer,
                            Tensor offset) {
  if (offset.dtype.isPointer() && op == Operator::Add)
    std::swap(pointer, offset);
  if (!pointer.dtype.isPointer() || !offset.dtype.isInt() ||
      (op != Operator::Add && op != Operator::Subtract))
    return builder.fail("cannot combine {0} with {1}; a pointer only takes an "
                        "integer offset, with + or -",
                        pointer.dtype, offset.dtype);
  // The IR reads offsets as signed.
  if (!offset.dtype.isSigned())
    offset = cast(builder, offset, ScalarType::I64);
  if (op == Operator::Subtract)
    offset = applyUnary(builder, Operator::Negate, offset);
  broadcast(builder, {&pointer, &offset});
  return builder.emitLike<tt::AddPtrOp>(pointer, offset);
}

static Tensor divideAsFloats(TensorBuilder &builder,
                             const OperandPair &operands) {
  return combine<arith::DivFOp>(
      builder, {cast(builder, operands.left, ScalarType::Fp32),
                cast(builder, operands.right, ScalarType::Fp32)});
}

static const Operations &getOperations(Operator op) {
  using namespace arith;
  using enum Operator;
  static constexpr auto kOperations = std::to_array<Operations>({
      {Add, combine<AddFOp>, combine<AddIOp>},
      {Subtract, combine<SubFOp>, combine<SubIOp>},
      {Multiply, combine<MulFOp>, combine<MulIOp>},
      {Divide, combine<DivFOp>, divideAsFloats},
      {FloorDivide, nullptr, combine<DivSIOp>, combine<DivUIOp>},
      {Modulo, combine<RemFOp>, combine<RemSIOp>, combine<RemUIOp>},
      {ShiftLeft, nullptr, combine<ShLIOp>},
      {ShiftRight, nullptr, combine<ShRSIOp>, combine<ShRUIOp>},
      {BitAnd, nullptr, combine<AndIOp>},
      {BitOr, nullptr, combine<OrIOp>},
      {BitXor, nullptr, combine<XOrIOp>},
  });
  return *std::ranges::find(kOperations, op, &Operations::op);
}

Tensor applyBinary(TensorBuilder &builder, Operator op, const Operand &left,
                   const Operand &right) {
  if (op == Operator::Power)
    return builder.fail("does not apply to tensors; multiply, or use "
                        "libdevice.pow");
  if (op == Operator::MatrixMultiply)
    return builder.fail("does not apply to tensors; use tl.dot");
  // In these two cases a number keeps its natural type.
  if (isComparison(op) || getNaturalType(left).isPointer() ||
      getNaturalType(right).isPointer()) {
    Tensor x = toTensor(builder, left);
    Tensor y = toTensor(builder, right);
    return isComparison(op) ? compareTensors(builder, op, x, y)
                            : offsetPointer(builder, op, x, y);
  }
  bool isDivision = op == Operator::Divide || op == Operator::FloorDivide ||
                    op == Operator::Modulo;
  OperandPair operands = promote(builder, left, right, isDivision);
  DType dtype = operands.left.dtype;
  const Operations &operations = getOperations(op);
  if (dtype.isFloat())
    return operations.onFloats
               ? operations.onFloats(builder, operands)
               : builder.fail("needs integers, but computes in {0}", dtype);
  // What is shifted decides whether its sign is extended, whatever the count.
  if (op == Operator::ShiftRight && std::holds_alternative<Tensor>(left))
    dtype = getNaturalType(left);
  return dtype.isSigned() ? operations.onSigned(builder, operands)
                          : operations.onUnsigned(builder, operands);
}

Tensor applyUnary(TensorBuilder &builder, Operator op, Tensor operand) {
  if (op == Operator::Not)
    return applyUnary(builder, Operator::Invert,
                      cast(builder, operand, ScalarType::I1));
  DType dtype = operand.dtype;
  if (dtype.isPointer() || (op == Operator::Invert && dtype.isFloat()))
    return builder.fail("does not apply to {0}", dtype);
  if (op == Operator::Negate)
    return applyBinary(builder, Operator::Subtract,
                       makeConstant(builder, Number::ofInt(0), dtype), operand);
  if (op == Operator::Invert)
    return applyBinary(builder, Operator::BitXor, operand,
                       makeConstant(builder, Number::ofInt(-1), dtype));
  return operand;
}

} // namespace tilewright::frontend
