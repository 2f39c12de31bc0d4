// What must be known of a launch to compile its kernel.
#pragma once

#include "dialects/tt/IR/ScalarTypes.h"

#include "llvm/Support/Error.h"

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tilewright {

/// A Python value that is fixed at compile time.
struct Constant {
  struct None {};
  /// A type, named as in a signature ("fp16") or as in `tl` ("float16").
  struct Dtype {
    std::string name;
  };
  using Tuple = std::vector<Constant>;

  /// An integer is a `uint64_t` only when it does not fit an `int64_t`.
  std::variant<None, bool, int64_t, uint64_t, double, std::string, Dtype, Tuple>
      value;

  /// The value of an integer, or of a float such as 16.0 that stands for one.
  std::optional<int64_t> getWholeNumber() const;

  /// As Python would write it.
  std::string str() const;
};

using Constants = std::map<std::string, Constant>;

/// A scalar, or a pointer to scalars. Unlike an IR type, it knows its sign.
struct ArgumentType {
  ScalarType element = ScalarType::I32;
  bool isPointer = false;

  /// Reads a signature's spelling, such as "*fp32".
  static llvm::Expected<ArgumentType> parse(llvm::StringRef spelling);
  std::string str() const;
  mlir::Type toIR(mlir::MLIRContext &context) const;
};

constexpr uint32_t kMaxDivisibility = uint32_t{1} << 30;

/// A parameter whose value comes at run time, with the caller's promises.
struct Parameter {
  /// Empty when only the position is known.
  std::string name;
  ArgumentType type;
  std::optional<uint32_t> divisibility;
  std::optional<uint32_t> pointerRange;
};

struct Specialization {
  /// Empty selects the file's only kernel.
  std::string kernel;
  /// In the order of the kernel's signature, without the constants.
  std::vector<Parameter> parameters;
  Constants constants;
  /// Whether assertions are compiled. The driver sets it from the options.
  bool debug = false;
};

} // namespace tilewright
