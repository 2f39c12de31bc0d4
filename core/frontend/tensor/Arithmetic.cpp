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

} // namespace

static bool isPointerOperand(const Operand &operand) {
  const auto *tensor = std::get_if<Tensor>(&operand);
  return tensor && tensor->dtype.isPointer();
}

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
                                       predicates.onFloats, x.value, y.value);
  return builder.emit<arith::CmpIOp>(ScalarType::I1, x.getShape(),
                                     x.dtype.isSigned() ? predicates.onSigned
                                                        : predicates.onUnsigned,
                                     x.value, y.value);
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
  return combine<tt::AddPtrOp>(builder, {pointer, offset});
}

static Tensor applyToFloats(TensorBuilder &builder, Operator op,
                            const OperandPair &operands) {
  switch (op) {
  case Operator::Add:
    return combine<arith::AddFOp>(builder, operands);
  case Operator::Subtract:
    return combine<arith::SubFOp>(builder, operands);
  case Operator::Multiply:
    return combine<arith::MulFOp>(builder, operands);
  case Operator::Divide:
    return combine<arith::DivFOp>(builder, operands);
  case Operator::Modulo:
    return combine<arith::RemFOp>(builder, operands);
  default:
    return builder.fail("needs integers, but computes in {0}",
                        operands.left.dtype);
  }
}

static Tensor applyToInts(TensorBuilder &builder, Operator op,
                          const OperandPair &operands, bool isSigned) {
  switch (op) {
  case Operator::Add:
    return combine<arith::AddIOp>(builder, operands);
  case Operator::Subtract:
    return combine<arith::SubIOp>(builder, operands);
  case Operator::Multiply:
    return combine<arith::MulIOp>(builder, operands);
  case Operator::Divide:
    return combine<arith::DivFOp>(
        builder, {cast(builder, operands.left, ScalarType::Fp32),
                  cast(builder, operands.right, ScalarType::Fp32)});
  case Operator::FloorDivide:
    return isSigned ? combine<arith::DivSIOp>(builder, operands)
                    : combine<arith::DivUIOp>(builder, operands);
  case Operator::Modulo:
    return isSigned ? combine<arith::RemSIOp>(builder, operands)
                    : combine<arith::RemUIOp>(builder, operands);
  case Operator::ShiftLeft:
    return combine<arith::ShLIOp>(builder, operands);
  case Operator::ShiftRight:
    return isSigned ? combine<arith::ShRSIOp>(builder, operands)
                    : combine<arith::ShRUIOp>(builder, operands);
  case Operator::BitAnd:
    return combine<arith::AndIOp>(builder, operands);
  case Operator::BitOr:
    return combine<arith::OrIOp>(builder, operands);
  default:
    return combine<arith::XOrIOp>(builder, operands);
  }
}

Tensor applyBinary(TensorBuilder &builder, Operator op, const Operand &left,
                   const Operand &right) {
  if (op == Operator::Power)
    return builder.fail("does not apply to tensors; multiply, or use "
                        "libdevice.pow");
  if (op == Operator::MatrixMultiply)
    return builder.fail("does not apply to tensors; use tl.dot");
  // In these two cases a number keeps its natural type.
  if (isComparison(op) || isPointerOperand(left) || isPointerOperand(right)) {
    Tensor x = toTensor(builder, left);
    Tensor y = toTensor(builder, right);
    return isComparison(op) ? compareTensors(builder, op, x, y)
                            : offsetPointer(builder, op, x, y);
  }
  bool isDivision = op == Operator::Divide || op == Operator::FloorDivide ||
                    op == Operator::Modulo;
  OperandPair operands = promote(builder, left, right, isDivision);
  if (operands.left.dtype.isFloat())
    return applyToFloats(builder, op, operands);
  // What is shifted decides whether its sign is extended, whatever the count.
  const auto *shifted =
      op == Operator::ShiftRight ? std::get_if<Tensor>(&left) : nullptr;
  return applyToInts(builder, op, operands,
                     (shifted ? *shifted : operands.left).dtype.isSigned());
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
