#include "core/frontend/native/Native.h"

#include "core/frontend/eval/Describe.h"
#include "core/frontend/eval/Operator.h"
#include "core/frontend/tensor/Cast.h"

namespace tilewright::frontend {

void ArgumentReader::refuse(StringRef wanted) const {
  auto *tensor = dyn_cast<TensorObject>(value);
  bool couldBeConstant =
      tensor && tensor->value.isScalar() && wanted.contains("compile-time");
  interpreter.getBuilder().fail(
      "needs {0} for '{1}', but got {2}{3}", wanted, name,
      describe(interpreter, value),
      couldBeConstant ? "; declare the parameter or variable as tl.constexpr"
                      : "");
}

void ArgumentReader::read(Operand &out) const {
  if (std::optional<Operand> operand = asOperand(value))
    out = *operand;
  else
    refuse("a tensor or a number");
}

void ArgumentReader::read(Tensor &out) const {
  Operand operand;
  read(operand);
  out = toTensor(interpreter.getBuilder(), operand);
}

void ArgumentReader::read(Number &out) const {
  if (auto *number = dyn_cast<NumberObject>(value))
    out = number->value;
  else
    refuse("a compile-time number");
}

void ArgumentReader::read(int64_t &out) const {
  if (std::optional<int64_t> integer = asInt64(value))
    out = *integer;
  else
    refuse("a compile-time integer");
}

void ArgumentReader::read(bool &out) const {
  if (isa<TensorObject>(value))
    refuse("a compile-time True or False");
  else
    out = isTruthy(interpreter, value);
}

void ArgumentReader::read(StringRef &out) const {
  if (auto *string = dyn_cast<StringObject>(value))
    out = string->value;
  else
    refuse("a string");
}

void ArgumentReader::read(DType &out) const {
  if (auto *type = dyn_cast<TypeObject>(value))
    out = type->dtype;
  else
    refuse("a dtype, such as tl.float32,");
}

void ArgumentReader::read(Function *&out) const {
  out = dyn_cast<Function>(value);
  if (!out)
    refuse("a function");
}

void ArgumentReader::read(Class *&out) const {
  out = dyn_cast<Class>(value);
  if (!out)
    refuse("a class");
}

} // namespace tilewright::frontend
