#include "dialects/cpu/IR/Builder.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

namespace tilewright::cpu {

Value Builder::constant(TypedAttr value) {
  return arith::ConstantOp::create(*this, value);
}

Values Builder::indices(ArrayRef<int64_t> values) {
  return llvm::map_to_vector(values,
                             [&](int64_t value) { return index(value); });
}

Value Builder::integer(Type type, int64_t value) {
  APInt bits(64, value, /*isSigned=*/true);
  return constant(getIntegerAttr(type, bits.trunc(getElementBits(type))));
}

Value Builder::add(Value lhs, Value rhs) {
  return createOrFold<arith::AddIOp>(lhs, rhs);
}

Value Builder::sub(Value lhs, Value rhs) {
  return createOrFold<arith::SubIOp>(lhs, rhs);
}

Value Builder::mul(Value lhs, Value rhs) {
  return createOrFold<arith::MulIOp>(lhs, rhs);
}

Value Builder::roundUp(Value value, int64_t step) {
  return mul(createOrFold<arith::CeilDivUIOp>(value, index(step)), step);
}

Value Builder::min(Value lhs, Value rhs) {
  return createOrFold<arith::MinSIOp>(lhs, rhs);
}

Value Builder::max(Value lhs, Value rhs) {
  return createOrFold<arith::MaxSIOp>(lhs, rhs);
}

Value Builder::both(Value lhs, Value rhs) {
  if (isTrue(lhs) && lhs.getType().isInteger(1))
    return rhs;
  return createOrFold<arith::AndIOp>(lhs, rhs);
}

Value Builder::either(Value lhs, Value rhs) {
  if (isFalse(lhs))
    return rhs;
  return createOrFold<arith::OrIOp>(lhs, rhs);
}

Value Builder::negate(Value condition) {
  return createOrFold<arith::XOrIOp>(condition, boolean(true));
}

Value Builder::equal(Value lhs, Value rhs) {
  return createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, lhs, rhs);
}

Value Builder::less(Value lhs, Value rhs) {
  return createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt, lhs, rhs);
}

Value Builder::select(Value condition, Value ifTrue, Value ifFalse) {
  return createOrFold<arith::SelectOp>(condition, ifTrue, ifFalse);
}

Value Builder::unlikely(Value condition) {
  if (matchPattern(condition, m_Constant()))
    return condition;
  return LLVM::ExpectOp::create(*this, condition, boolean(false));
}

Value Builder::castInteger(Value value, Type type) {
  Type from = value.getType();
  if (from == type)
    return value;
  if (getElementTypeOrSelf(from).isIndex() ||
      getElementTypeOrSelf(type).isIndex())
    return createOrFold<arith::IndexCastOp>(type, value);
  if (getElementBits(from) < getElementBits(type))
    return createOrFold<arith::ExtSIOp>(type, value);
  return createOrFold<arith::TruncIOp>(type, value);
}

Value Builder::extend(Value value, Type type) {
  if (value.getType() == type || !isa<FloatType>(getElementTypeOrSelf(type)))
    return castInteger(value, type);
  return arith::ExtFOp::create(*this, type, value);
}

Value Builder::combine(arith::AtomicRMWKind kind, Value lhs, Value rhs) {
  if (kind == arith::AtomicRMWKind::addf)
    return arith::AddFOp::create(*this, lhs, rhs,
                                 arith::FastMathFlags::contract);
  return arith::getReductionOp(kind, *this, getLoc(), lhs, rhs);
}

Value Builder::load(Type type, Value address) {
  return LoadOp::create(*this, type, address, boolean(true), zero(type));
}

void Builder::store(Value value, Value address) {
  StoreOp::create(*this, value, address, boolean(true));
}

Value Builder::loadVector(VectorType type, Value address, Value length) {
  return VectorLoadOp::create(*this, type, address, /*stride=*/Value(),
                              /*mask=*/Value(), length);
}

void Builder::storeVector(Value vector, Value address, Value length,
                          Value stride) {
  VectorStoreOp::create(*this, vector, address, stride, /*mask=*/Value(),
                        length);
}

Value Builder::scratch(int64_t bytes) {
  return ScratchOp::create(*this, bytes, /*offset=*/nullptr);
}

Value Builder::splat(Value scalar, VectorType shape) {
  return vector::BroadcastOp::create(*this, shape.clone(scalar.getType()),
                                     scalar);
}

Value Builder::countLanes(VectorType type) {
  if (!type.isScalable())
    return index(type.getDimSize(0));
  return mul(vector::VectorScaleOp::create(*this), type.getDimSize(0));
}

Values Builder::cloneBody(Block &block, ValueRange arguments) {
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    clone(op, mapping);
  return llvm::map_to_vector(
      block.getTerminator()->getOperands(),
      [&](Value result) { return mapping.lookupOrDefault(result); });
}

Values Builder::loop(Value begin, Value end, Value step, ValueRange carried,
                     function_ref<Values(Value, ValueRange)> body) {
  auto trip = [&](OpBuilder &, Location, Value position, ValueRange current) {
    scf::YieldOp::create(*this, body(position, current));
  };
  return scf::ForOp::create(*this, begin, end, step, carried, trip)
      .getResults();
}

void Builder::loop(Value begin, Value end, Value step,
                   function_ref<void(Value)> body) {
  loop(begin, end, step, {}, [&](Value position, ValueRange) {
    body(position);
    return Values();
  });
}

Values
Builder::repeat(ValueRange carried,
                function_ref<std::pair<Value, Values>(ValueRange)> body) {
  auto op = scf::WhileOp::create(
      *this, carried.getTypes(), carried, nullptr,
      [](OpBuilder &nested, Location loc, ValueRange next) {
        scf::YieldOp::create(nested, loc, next);
      });
  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.getBeforeBody());
  auto [goesOn, next] = body(op.getBeforeArguments());
  scf::ConditionOp::create(*this, goesOn, next);
  return op.getResults();
}

Values Builder::branch(Value condition, function_ref<Values()> ifTrue,
                       function_ref<Values()> ifFalse) {
  if (matchPattern(condition, m_Constant()))
    return isTrue(condition) ? ifTrue() : ifFalse();
  auto yieldFrom = [this](function_ref<Values()> body) {
    return [this, body](OpBuilder &, Location) {
      scf::YieldOp::create(*this, body());
    };
  };
  return scf::IfOp::create(*this, condition, yieldFrom(ifTrue),
                           yieldFrom(ifFalse))
      .getResults();
}

void Builder::when(Value condition, function_ref<void()> body,
                   function_ref<void()> otherwise) {
  auto yieldNothing = [](function_ref<void()> side) {
    return [side] {
      if (side)
        side();
      return Values();
    };
  };
  branch(condition, yieldNothing(body), yieldNothing(otherwise));
}

bool isTrue(Value value) { return matchPattern(value, m_One()); }

bool isFalse(Value value) { return matchPattern(value, m_Zero()); }

Value getNegated(Value value) {
  auto flip = value.getDefiningOp<arith::XOrIOp>();
  return flip && isTrue(flip.getRhs()) ? flip.getLhs() : Value();
}

SmallVector<Value> getConjuncts(Value mask) {
  SmallVector<Value> conjuncts;
  SetVector<Value> found;
  found.insert(mask);
  for (size_t next = 0; next < found.size(); ++next) {
    Value value = found[next];
    if (auto conjunction = value.getDefiningOp<arith::AndIOp>())
      found.insert_range(conjunction->getOperands());
    else if (!isTrue(value))
      conjuncts.push_back(value);
  }
  return conjuncts;
}

std::optional<int64_t> getUpperBound(Value size) {
  Operation *op = size.getDefiningOp();
  // Sizes are never negative.
  if (isa_and_present<arith::AndIOp>(op))
    return getUpperBound(op->getOperand(0));
  if (auto sum = dyn_cast_if_present<arith::AddIOp>(op)) {
    std::optional<int64_t> base = getUpperBound(sum.getLhs());
    std::optional<int64_t> extra = getConstantIntValue(sum.getRhs());
    return base && extra ? llvm::checkedAdd(*base, *extra) : std::nullopt;
  }
  if (auto shift = dyn_cast_if_present<arith::ShRUIOp>(op)) {
    std::optional<int64_t> whole = getUpperBound(shift.getLhs());
    int64_t amount = getConstantIntValue(shift.getRhs()).value_or(0);
    return whole ? std::optional(*whole >> amount) : std::nullopt;
  }
  if (!isa_and_present<arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp,
                       arith::SelectOp>(op))
    return getConstantIntValue(size);

  bool isMinimum = isa<arith::MinSIOp, arith::MinUIOp>(op);
  std::optional<int64_t> rhs = getUpperBound(op->getOperands().back());
  if (isMinimum && rhs)
    return rhs;
  std::optional<int64_t> lhs =
      getUpperBound(op->getOperands().drop_back().back());
  if (isMinimum)
    return lhs;
  return lhs && rhs ? std::max(lhs, rhs) : std::nullopt;
}

} // namespace tilewright::cpu
