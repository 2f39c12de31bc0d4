#include "core/frontend/python/Ast.h"

#include <array>

namespace tilewright::python {

/// In the order of `Operator`.
constexpr auto kOperators = std::to_array<OperatorInfo>({
    {"+", "__add__", "__radd__", 4},
    {"-", "__sub__", "__rsub__", 4},
    {"*", "__mul__", "__rmul__", 5},
    {"/", "__truediv__", "__rtruediv__", 5},
    {"//", "__floordiv__", "__rfloordiv__", 5},
    {"%", "__mod__", "__rmod__", 5},
    {"**", "__pow__", "__rpow__", 6},
    {"@", "__matmul__", "__rmatmul__", 5},
    {"<<", "__lshift__", "__rlshift__", 3},
    {">>", "__rshift__", "__rrshift__", 3},
    {"&", "__and__", "__rand__", 2},
    {"|", "__or__", "__ror__", 0},
    {"^", "__xor__", "__rxor__", 1},
    {"==", "__eq__", "__eq__"},
    {"!=", "__ne__", "__ne__"},
    {"<", "__lt__", "__gt__"},
    {"<=", "__le__", "__ge__"},
    {">", "__gt__", "__lt__"},
    {">=", "__ge__", "__le__"},
    {"in"},
    {"not in"},
    {"is"},
    {"is not"},
    {"+", "__pos__"},
    {"-", "__neg__"},
    {"~", "__invert__"},
    {"not"},
});
static_assert(kOperators.size() == static_cast<size_t>(Operator::Not) + 1);

const OperatorInfo &getInfo(Operator op) {
  return kOperators[static_cast<size_t>(op)];
}

std::optional<Operator> findBinaryOperator(llvm::StringRef spelling) {
  for (size_t i = 0; i <= static_cast<size_t>(Operator::BitXor); ++i)
    if (kOperators[i].spelling == spelling)
      return static_cast<Operator>(i);
  return std::nullopt;
}

} // namespace tilewright::python
