#include "dialects/cpu/Analysis/Distance.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace tilewright::cpu {
namespace {

/// Shared operands can make an expression exponentially large.
constexpr unsigned kMaxExpandedOps = 128;

/// A constant plus a multiple of each of some values, modulo 2^64.
class LinearSum {
public:
  explicit LinearSum(Extensions extensions) : extensions(extensions) {}

  void add(Value value, uint64_t factor);

  std::optional<int64_t> getConstant() const {
    if (llvm::any_of(factors, [](auto term) { return term.second != 0; }))
      return std::nullopt;
    return static_cast<int64_t>(constant);
  }

private:
  bool expand(Operation *op, uint64_t factor);

  Extensions extensions;
  llvm::SmallDenseMap<Value, uint64_t, 8> factors;
  uint64_t constant = 0;
  unsigned expandedOps = 0;
};

bool LinearSum::expand(Operation *op, uint64_t factor) {
  if (isa<arith::AddIOp, arith::SubIOp>(op)) {
    add(op->getOperand(0), factor);
    add(op->getOperand(1), isa<arith::SubIOp>(op) ? -factor : factor);
    return true;
  }
  if (auto product = dyn_cast<arith::MulIOp>(op)) {
    std::optional<int64_t> scale = getConstantIntValue(product.getRhs());
    if (scale)
      add(product.getLhs(), factor * static_cast<uint64_t>(*scale));
    return scale.has_value();
  }
  bool keepsValue = isExtension(op)
                        ? extensions == Extensions::Linear
                        : isa<arith::IndexCastOp>(op) &&
                              getElementBits(op->getResultTypes()[0]) == 64;
  if (keepsValue)
    add(op->getOperand(0), factor);
  return keepsValue;
}

void LinearSum::add(Value value, uint64_t factor) {
  if (std::optional<int64_t> known = getConstantIntValue(value)) {
    constant += factor * static_cast<uint64_t>(*known);
    return;
  }
  Operation *op = value.getDefiningOp();
  if (!op || ++expandedOps > kMaxExpandedOps || !expand(op, factor))
    factors[value] += factor;
}

} // namespace

std::optional<int64_t> getConstantDistance(Value from, Value to,
                                           Extensions extensions) {
  LinearSum difference(extensions);
  difference.add(to, 1);
  difference.add(from, -uint64_t{1});
  return difference.getConstant();
}

} // namespace tilewright::cpu
