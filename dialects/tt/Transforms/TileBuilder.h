#pragma once

#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/Transforms/InlineMath/Expr.h"

namespace tilewright::tt {

using inlinemath::Expr;

/// Builds the small idioms of Triton IR without layouts, at one location.
class TileBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// `value`, for use in formulas that are built here.
  Expr expr(mlir::Value value) { return {*this, getLoc(), value}; }

  /// A constant of an integer scalar or tensor type.
  mlir::Value integer(mlir::Type type, int64_t value);
  /// Zero of any scalar or tensor type, pointers included.
  mlir::Value zero(mlir::Type type);

  /// The same bits with another element type.
  mlir::Value bitcast(mlir::Value value, mlir::Type element);

  /// Stretches a scalar, or a tensor of the same rank, to `shape`.
  mlir::Value broadcast(mlir::Value value, llvm::ArrayRef<int64_t> shape);
  mlir::Value reshape(mlir::Value value, llvm::ArrayRef<int64_t> shape);
  mlir::Value swapDims(mlir::Value value, unsigned a, unsigned b);
  /// Alternates between two tensors along `axis`, which doubles.
  mlir::Value interleave(mlir::Value even, mlir::Value odd, unsigned axis);

  /// Both conditions; either may be null, for "always".
  mlir::Value both(mlir::Value a, mlir::Value b);
  /// Whether any element is true, as a scalar.
  mlir::Value any(mlir::Value condition);
  mlir::Value negate(mlir::Value condition);

  /// Applies `Op` to two tensors of one rank, in the smallest shape that both
  /// broadcast to. A null `total` gives `next`.
  template <typename Op>
  mlir::Value accumulate(mlir::Value total, mlir::Value next) {
    if (!total)
      return next;
    llvm::SmallVector<int64_t> shape;
    for (auto [left, right] :
         llvm::zip_equal(getShape(total.getType()), getShape(next.getType())))
      shape.push_back(std::max(left, right));
    total = broadcast(total, shape);
    return Op::create(*this, total, broadcast(next, shape));
  }
};

} // namespace tilewright::tt
