#pragma once

#include "core/frontend/python/Number.h"
#include "core/frontend/tensor/DType.h"

#include "mlir/IR/Builders.h"

#include "llvm/Support/FormatVariadic.h"

#include <memory>
#include <variant>
#include <vector>

namespace tilewright::frontend {

using Shape = llvm::SmallVector<int64_t>;
using ShapeRef = llvm::ArrayRef<int64_t>;

/// "[16, 32]".
std::string formatShape(ShapeRef shape);

/// A run-time value. A scalar is a tensor with an empty shape.
struct Tensor {
  mlir::Value value;
  DType dtype;

  Tensor() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): `fail` returns this.
  Tensor(std::nullptr_t) {}
  Tensor(mlir::Value value, DType dtype) : value(value), dtype(dtype) {}

  explicit operator bool() const { return static_cast<bool>(value); }
  // NOLINTNEXTLINE(google-explicit-constructor): it serves as an operand.
  operator mlir::Value() const { return value; }
  ShapeRef getShape() const;
  int64_t getRank() const { return std::ssize(getShape()); }
  bool isScalar() const { return getShape().empty(); }
  bool hasTypeOf(const Tensor &other) const {
    return dtype == other.dtype && getShape() == other.getShape();
  }
};

/// "fp32[16, 32]", or "fp32" for a scalar.
llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const Tensor &tensor);

/// An operand in which a Python number is still told from a tensor, since it
/// adopts the other operand's type: `half + 1.0` stays fp16.
using Operand = std::variant<Tensor, python::Number>;

/// Tells the builder where in the source it is, and takes its complaints.
class BuildContext {
public:
  virtual ~BuildContext() = default;
  /// Where the next operation comes from. Empty, after reporting why, if no
  /// operation may be built now.
  virtual std::optional<mlir::Location> locateOperation() = 0;
  /// `predicate` continues a sentence that starts with the user's operation:
  /// "needs a pointer" becomes "tl.load needs a pointer".
  virtual void reportMisuse(const llvm::Twine &predicate) = 0;
  virtual bool hasFailed() const = 0;
};

/// Builds operations on tensors.
///
/// After the first failure nothing more is built and every result is a null
/// `Tensor`, which is safe to pass on. So a sequence of steps needs no check
/// between them:
///
///   Tensor wide = cast(builder, x, ScalarType::Fp32);
///   return builder.emitLike<math::ExpOp>(wide);
class TensorBuilder {
public:
  TensorBuilder(mlir::MLIRContext *mlirContext, BuildContext &context)
      : ir(mlirContext), context(context) {}
  TensorBuilder(const TensorBuilder &) = delete;
  TensorBuilder &operator=(const TensorBuilder &) = delete;
  ~TensorBuilder();

  mlir::OpBuilder &getIr() { return ir; }
  bool hasFailed() const { return context.hasFailed(); }

  template <typename... Args>
  std::nullptr_t fail(const char *predicate, Args &&...args) {
    context.reportMisuse(llvm::formatv(predicate, std::forward<Args>(args)...));
    return nullptr;
  }

  /// Fails if no tensor may have that type or shape.
  mlir::Type getType(DType dtype, ShapeRef shape);

  /// A null operation after a failure.
  template <typename Op, typename... Args>
  Op create(Args &&...args) {
    std::optional<mlir::Location> location = context.locateOperation();
    return location ? Op::create(ir, *location, std::forward<Args>(args)...)
                    : Op();
  }

  /// Creates an operation whose builder starts with the result's type.
  template <typename Op, typename... Args>
  Tensor emit(DType dtype, ShapeRef shape, Args &&...args) {
    mlir::Type type = getType(dtype, shape);
    Op op = create<Op>(type, std::forward<Args>(args)...);
    return op ? Tensor(op->getResult(0), dtype) : Tensor();
  }

  /// The same, for a result that has the type of the first operand.
  template <typename Op, typename... Args>
  Tensor emitLike(Tensor first, Args &&...args) {
    return emit<Op>(first.dtype, first.getShape(), first,
                    std::forward<Args>(args)...);
  }

  /// A region of one empty block, to be filled before the operation that will
  /// own it can be created. If abandoned, it lives as long as the builder.
  mlir::Region &createDetachedRegion();
  /// Adds an argument to the block of `region`.
  Tensor addArgument(mlir::Region &region, DType dtype, ShapeRef shape);

private:
  mlir::OpBuilder ir;
  BuildContext &context;
  std::vector<std::unique_ptr<mlir::Region>> detachedRegions;
};

llvm::SmallVector<mlir::Value> getValues(llvm::ArrayRef<Tensor> tensors);

} // namespace tilewright::frontend
