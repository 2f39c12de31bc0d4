#include "core/compile/CompileOptions.h"

#include "core/support/Error.h"
#include "core/support/Spelling.h"

using namespace llvm;

namespace tilewright {
namespace {

struct NumberOption {
  StringLiteral name;
  unsigned CompileOptions::*field;
  bool (*accepts)(int64_t);
  StringLiteral requirement;
};

struct FlagOption {
  StringLiteral name;
  bool CompileOptions::*field;
};

constexpr NumberOption kNumberOptions[] = {
    {"num_warps", &CompileOptions::numWarps,
     [](int64_t n) { return n <= 32 && isPowerOf2_64(n); },
     "a power of two from 1 to 32"},
    {"num_stages", &CompileOptions::numStages,
     [](int64_t n) { return n <= 32; }, "from 0 to 32"},
    {"waves_per_eu", &CompileOptions::wavesPerEu,
     [](int64_t n) { return n <= 32; }, "from 0 to 32"},
    {"matrix_instr_nonkdim", &CompileOptions::matrixInstrNonKDim,
     [](int64_t n) { return n == 0 || n == 4 || n == 16 || n == 32; },
     "0, 4, 16 or 32"},
    {"kpack", &CompileOptions::kpack,
     [](int64_t n) { return n == 1 || n == 2; }, "1 or 2"},
};

constexpr FlagOption kFlagOptions[] = {
    {"enable_fp_fusion", &CompileOptions::enableFpFusion},
    {"allow_flush_denorm", &CompileOptions::allowFlushDenorm},
    {"debug", &CompileOptions::debug},
};

} // namespace

static Error setNumber(CompileOptions &options, const NumberOption &option,
                       const Constant &value) {
  std::optional<int64_t> number = value.getWholeNumber();
  if (!number || *number < 0 || !option.accepts(*number))
    return makeError("{0} must be {1}, but is {2}", option.name,
                     option.requirement, value.str());
  options.*option.field = *number;
  return Error::success();
}

static Error setFlag(CompileOptions &options, const FlagOption &option,
                     const Constant &value) {
  const bool *flag = std::get_if<bool>(&value.value);
  if (!flag)
    return makeError("{0} must be true or false, but is {1}", option.name,
                     value.str());
  options.*option.field = *flag;
  return Error::success();
}

Error CompileOptions::set(StringRef name, const Constant &value) {
  SmallVector<StringRef> names;
  for (const NumberOption &option : kNumberOptions) {
    if (option.name == name)
      return setNumber(*this, option, value);
    names.push_back(option.name);
  }
  for (const FlagOption &option : kFlagOptions) {
    if (option.name == name)
      return setFlag(*this, option, value);
    names.push_back(option.name);
  }
  return makeError("unknown option '{0}'{1}", name, suggestName(name, names));
}

Error CompileOptions::set(const Constants &values) {
  for (const auto &[name, value] : values)
    if (Error error = set(name, value))
      return error;
  return Error::success();
}

bool CompileOptions::isOption(StringRef name) {
  auto hasName = [&](const auto &option) { return option.name == name; };
  return any_of(kNumberOptions, hasName) || any_of(kFlagOptions, hasName);
}

std::string CompileOptions::getFingerprint() const {
  std::string text = formatv("cpu={0}\nfeatures={1}\noptimize_ttir={2}\n", cpu,
                             features, optimizeTritonIR);
  for (const NumberOption &option : kNumberOptions)
    text += formatv("{0}={1}\n", option.name, this->*option.field);
  for (const FlagOption &option : kFlagOptions)
    text += formatv("{0}={1}\n", option.name, this->*option.field);
  return text;
}

} // namespace tilewright
