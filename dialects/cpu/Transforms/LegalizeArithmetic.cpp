#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/IR/Builder.h"
#include "dialects/tt/Transforms/LoopBounds.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_LEGALIZEARITHMETIC
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

Value isAtMost(Builder &builder, Value lhs, Value rhs) {
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ule, lhs, rhs);
}

/// Divides by one instead of by zero, and instead of by minus one, which
/// overflows for the least integer. Multiplying such a quotient by the true
/// divisor then gives 0 or the negation.
void guardDivision(Operation *op) {
  Value divisor = op->getOperand(1);
  std::optional<int64_t> known = getConstantIntValue(divisor);
  if (known && *known != 0 && *known != -1)
    return;

  Builder builder(op);
  Value one = builder.integer(divisor.getType(), 1);
  bool isSigned = isa<arith::DivSIOp, arith::RemSIOp>(op);
  Value isUnsafe =
      isAtMost(builder, isSigned ? builder.add(divisor, one) : divisor, one);
  op->setOperand(1, builder.select(isUnsafe, one, divisor));
  if (isa<arith::RemSIOp, arith::RemUIOp>(op))
    return;
  Value factor = builder.select(isUnsafe, divisor, one);
  builder.setInsertionPointAfter(op);
  auto exact = arith::MulIOp::create(builder, op->getResult(0), factor);
  op->getResult(0).replaceAllUsesExcept(exact, exact);
}

/// A shift by the width or more shifts every bit out.
void guardShift(Operation *op) {
  Value amount = op->getOperand(1);
  Type type = amount.getType();
  int64_t most = getElementBits(type) - 1;
  std::optional<int64_t> known = getConstantIntValue(amount);
  if (type.isIndex() || (known && *known >= 0 && *known <= most))
    return;

  Builder builder(op);
  Value limit = builder.integer(type, most);
  if (isa<arith::ShRSIOp>(op))
    return op->setOperand(1, arith::MinUIOp::create(builder, amount, limit));
  Value isInRange = isAtMost(builder, amount, limit);
  Value zero = builder.zero(type);
  builder.setInsertionPointAfter(op);
  Value shifted = op->getResult(0);
  auto exact = arith::SelectOp::create(builder, isInRange, shifted, zero);
  shifted.replaceAllUsesExcept(exact, exact);
}

/// Keeps the last step from wrapping around to another trip: a narrow counter
/// gets 64 bits, and one that has them already counts the trips instead.
void guardLoop(scf::ForOp loop) {
  Value counter = loop.getInductionVar();
  Type narrow = counter.getType();
  if (narrow.isIndex() || isOneInteger(loop.getStep()))
    return;
  if (narrow.isInteger(64)) {
    IRRewriter rewriter(loop.getContext());
    return tt::normalizeLoop(rewriter, loop);
  }
  Builder builder(loop);
  Type wide = builder.getI64Type();
  for (OpOperand &bound :
       loop->getOpOperands().take_front(loop.getNumControlOperands()))
    bound.set(loop.getUnsignedCmp()
                  ? Value(arith::ExtUIOp::create(builder, wide, bound.get()))
                  : arith::ExtSIOp::create(builder, wide, bound.get()));
  counter.setType(wide);
  builder.setInsertionPointToStart(loop.getBody());
  auto index = arith::TruncIOp::create(builder, narrow, counter);
  counter.replaceAllUsesExcept(index, index);
}

struct LegalizeArithmetic : impl::LegalizeArithmeticBase<LegalizeArithmetic> {
  using Base::Base;

  void runOnOperation() override {
    auto mayContract = arith::FastMathFlagsAttr::get(
        &getContext(), arith::FastMathFlags::contract);
    getOperation().walk([&](Operation *op) {
      if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
              op))
        guardDivision(op);
      else if (isa<arith::ShLIOp, arith::ShRUIOp, arith::ShRSIOp>(op))
        guardShift(op);
      else if (auto loop = dyn_cast<scf::ForOp>(op))
        guardLoop(loop);
      else if (contract && isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
        op->setAttr(
            cast<arith::ArithFastMathInterface>(op).getFastMathAttrName(),
            mayContract);
    });
  }
};

} // namespace
} // namespace tilewright::cpu
