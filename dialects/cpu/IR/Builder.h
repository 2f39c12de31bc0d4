// An operation builder with shorthands for address and loop arithmetic.

#pragma once

#include "dialects/cpu/IR/Dialect.h"

#include "mlir/IR/Builders.h"

namespace tilewright::cpu {

/// Every shorthand folds, so that static shapes and strides stay constants.
class Builder : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;
  using Values = llvm::SmallVector<mlir::Value>;

  /// Inserts before `op`, with its location.
  explicit Builder(mlir::Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op) {}

  Value constant(mlir::TypedAttr value);
  Value index(int64_t value) { return constant(getIndexAttr(value)); }
  Values indices(llvm::ArrayRef<int64_t> values);
  /// Keeps the low bits of `value`.
  Value integer(mlir::Type type, int64_t value);
  Value boolean(bool value) { return integer(getI1Type(), value); }
  Value zero(mlir::Type type) { return constant(getZeroAttr(type)); }

  Value add(Value lhs, Value rhs);
  Value sub(Value lhs, Value rhs);
  Value mul(Value lhs, Value rhs);
  Value mul(Value lhs, int64_t rhs) { return mul(lhs, index(rhs)); }
  /// `address + count * bytes`.
  Value advance(Value address, Value count, int64_t bytes) {
    return add(address, mul(count, bytes));
  }
  /// The least multiple of `step` that is not below `value`.
  Value roundUp(Value value, int64_t step);
  Value min(Value lhs, Value rhs);
  Value max(Value lhs, Value rhs);
  Value both(Value lhs, Value rhs);
  Value either(Value lhs, Value rhs);
  Value negate(Value condition);
  Value equal(Value lhs, Value rhs);
  Value less(Value lhs, Value rhs);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  /// `condition`, with a hint that keeps what it guards out of the hot path.
  Value unlikely(Value condition);

  /// Sign-extends or truncates between integer and index types.
  Value castInteger(Value value, mlir::Type type);
  Value toIndex(Value value) { return castInteger(value, getIndexType()); }
  /// Widens floats or signed integers, unless they already have `type`.
  Value extend(Value value, mlir::Type type);

  /// One step of a reduction, on scalars or vectors.
  Value combine(mlir::arith::AtomicRMWKind kind, Value lhs, Value rhs);

  /// Unmasked accesses to one element.
  Value load(mlir::Type type, Value address);
  void store(Value value, Value address);
  /// Unmasked accesses to `length` lanes, or to all if that is null.
  Value loadVector(mlir::VectorType type, Value address, Value length = {});
  void storeVector(Value vector, Value address, Value length = {},
                   Value stride = {});
  /// A new buffer, which `cpu-plan-scratch` will place.
  Value scratch(int64_t bytes);

  /// `scalar` in each lane of a vector with the shape of `shape`.
  Value splat(Value scalar, mlir::VectorType shape);
  /// The number of lanes in `type`, which may be scalable.
  Value countLanes(mlir::VectorType type);

  /// Applies `block` to `arguments`, and gives its terminator's operands.
  Values cloneBody(mlir::Block &block, mlir::ValueRange arguments);

  /// An `scf.for`. `body` maps the index and the carried values to their
  /// successors.
  Values loop(Value begin, Value end, Value step, mlir::ValueRange carried,
              llvm::function_ref<Values(Value, mlir::ValueRange)> body);
  void loop(Value begin, Value end, Value step,
            llvm::function_ref<void(Value)> body);

  /// A do-while loop. `body` gives whether to go on, and the next values.
  Values
  repeat(mlir::ValueRange carried,
         llvm::function_ref<std::pair<Value, Values>(mlir::ValueRange)> body);

  /// An `scf.if`, or just one branch if the condition is a constant.
  Values branch(Value condition, llvm::function_ref<Values()> ifTrue,
                llvm::function_ref<Values()> ifFalse);
  void when(Value condition, llvm::function_ref<void()> body,
            llvm::function_ref<void()> otherwise = nullptr);
};

using Values = Builder::Values;

/// Whether `value` is that constant.
bool isTrue(mlir::Value value);
bool isFalse(mlir::Value value);

/// The condition that `value` is the negation of, or null.
mlir::Value getNegated(mlir::Value value);

/// The values whose conjunction is `mask`, with no constant `true` among them.
llvm::SmallVector<mlir::Value> getConjuncts(mlir::Value mask);

/// A constant that `size` cannot exceed, if its definition shows one.
std::optional<int64_t> getUpperBound(mlir::Value size);

} // namespace tilewright::cpu
