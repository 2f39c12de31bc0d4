// The functions of the module `_native` are plain C++ functions. Their
// parameter types say how to check and convert Python's values, so that
//
//   Tensor arange(TensorBuilder &builder, int64_t start, int64_t end);
//   natives["arange(start, end)"] = adapt<arange>;
//
// is enough for "tl.arange needs a compile-time integer for 'end', but got...".
// Since messages name the parameters, those have their public names.

#pragma once

#include "core/frontend/eval/Collection.h"

#include <tuple>
#include <type_traits>

namespace tilewright::frontend {

/// Each function under its signature, as a `def` would spell it.
using NativeTable = llvm::StringMap<NativeFunction>;
using Tensors = llvm::SmallVector<Tensor, 2>;

void addBlockNatives(NativeTable &natives);
void addCombinerNatives(NativeTable &natives);
void addDotNatives(NativeTable &natives);
void addElementwiseNatives(NativeTable &natives);
void addMemoryNatives(NativeTable &natives);
void addProgramNatives(NativeTable &natives);
void addPythonNatives(NativeTable &natives);
void addShapeNatives(NativeTable &natives);
void addTextNatives(NativeTable &natives);

/// Converts one argument, or raises.
struct ArgumentReader {
  Interpreter &interpreter;
  StringRef name;
  Object *value;

  void read(Object *&out) const { out = value; }
  /// A number becomes a constant of its natural type.
  void read(Tensor &out) const;
  void read(Operand &out) const;
  void read(Number &out) const;
  void read(int64_t &out) const;
  void read(bool &out) const;
  void read(StringRef &out) const;
  void read(DType &out) const;
  void read(Function *&out) const;
  void read(Class *&out) const;

  /// None is empty.
  template <typename T>
  void read(std::optional<T> &out) const {
    if (!isa<NoneObject>(value))
      read(out.emplace());
  }

  /// Anything but a tuple or list counts as a tuple of one.
  template <typename T, unsigned N>
  void read(llvm::SmallVector<T, N> &out) const {
    auto *sequence = dyn_cast<Sequence>(value);
    for (Object *item :
         sequence ? getMembers(interpreter, sequence) : Objects{value})
      ArgumentReader{interpreter, name, item}.read(out.emplace_back());
  }

private:
  void refuse(StringRef wanted) const;
};

/// Converts the result of a native function.
template <typename Result>
Object *toObject(Interpreter &interpreter, const Result &result) {
  if constexpr (std::is_same_v<Result, bool>) {
    return interpreter.getBool(result);
  } else if constexpr (std::is_same_v<Result, std::string>) {
    return interpreter.makeString(result);
  } else if constexpr (std::is_same_v<Result, Tensor>) {
    return interpreter.makeTensor(result);
  } else if constexpr (std::is_pointer_v<Result>) {
    return result;
  } else {
    Objects items;
    for (const auto &item : result)
      items.push_back(toObject(interpreter, item));
    return interpreter.makeSequence(items);
  }
}

namespace detail {

template <typename Result, typename Context, typename... Parameters>
Object *callTyped(Result (*function)(Context &, Parameters...),
                  Interpreter &interpreter, const Node &parameters,
                  ArrayRef<Object *> arguments) {
  assert(arguments.size() == sizeof...(Parameters) && "wrong signature");
  Context &context =
      std::get<Context &>(std::tie(interpreter, interpreter.getBuilder()));
  auto readAndCall = [&](auto &...values) -> Object * {
    [[maybe_unused]] size_t next = 0;
    ((ArgumentReader{interpreter, parameters[next].text, arguments[next]}.read(
          values),
      ++next),
     ...);
    if (interpreter.hasFailed())
      return nullptr;
    if constexpr (std::is_void_v<Result>) {
      function(context, values...);
      return interpreter.getNone();
    } else {
      return toObject(interpreter, function(context, values...));
    }
  };
  std::tuple<std::remove_cvref_t<Parameters>...> values;
  Object *result = std::apply(readAndCall, values);
  return interpreter.hasFailed() ? nullptr : result;
}

} // namespace detail

/// The first parameter of `Typed` is the `Interpreter` or its `TensorBuilder`.
template <auto Typed>
Object *adapt(Interpreter &interpreter, const Node &parameters,
              ArrayRef<Object *> arguments) {
  return detail::callTyped(Typed, interpreter, parameters, arguments);
}

/// The enumerator that `parse` found for `text`; fails if it found none.
template <typename Enum>
Enum requireChoice(TensorBuilder &builder, std::optional<Enum> parsed,
                   StringRef text, StringRef choices) {
  if (!parsed)
    builder.fail("got '{0}' where it takes {1}", text, choices);
  // NOLINTNEXTLINE(*-invalid-enum-default-initialization): unused on failure.
  return parsed.value_or(Enum{});
}

} // namespace tilewright::frontend
