#include "backends/amdgpu/Emulator/Syntax.h"

#include "backends/amdgpu/Emulator/GlobalMemory.h"
#include "backends/amdgpu/Emulator/Registers.h"

#include "llvm/ADT/StringSwitch.h"

#include <numbers>
#include <optional>

namespace tilewright::amdgpu::emulator {

using llvm::StringRef;

/// Removes the next word from `text`. Brackets keep a word together.
static StringRef takeWord(StringRef &text) {
  constexpr llvm::StringLiteral kSeparators = " \t,";
  text = text.ltrim(kSeparators);
  size_t length = 0;
  for (int depth = 0; length < text.size(); ++length) {
    char next = text[length];
    if (next == '(' || next == '[')
      ++depth;
    else if (next == ')' || next == ']')
      --depth;
    else if (depth == 0 && kSeparators.contains(next))
      break;
  }
  StringRef word = text.take_front(length);
  text = text.drop_front(length);
  return word;
}

static bool unwrap(StringRef &word, StringRef open, StringRef close) {
  StringRef inner = word;
  if (!inner.consume_front(open) || !inner.consume_back(close))
    return false;
  word = inner;
  return true;
}

static std::optional<Operand> parseNamedOperand(StringRef word) {
  auto scalar = [](unsigned index, unsigned count) {
    return Operand{
        .kind = Operand::Kind::Scalar, .index = index, .count = count};
  };
  auto aperture = [](uint64_t address) {
    return Operand{.kind = Operand::Kind::Integer, .bits = address};
  };
  return llvm::StringSwitch<std::optional<Operand>>(word)
      .Cases({"off", "null"}, Operand{})
      .Case("vcc", scalar(kVcc, 2))
      .Case("vcc_lo", scalar(kVcc, 1))
      .Case("vcc_hi", scalar(kVcc + 1, 1))
      .Case("exec", scalar(kExec, 2))
      .Case("exec_lo", scalar(kExec, 1))
      .Case("exec_hi", scalar(kExec + 1, 1))
      .Case("m0", scalar(kM0, 1))
      .Case("src_scc", scalar(kScc, 1))
      .Case("flat_scratch", scalar(kFlatScratch, 2))
      .Case("flat_scratch_lo", scalar(kFlatScratch, 1))
      .Case("flat_scratch_hi", scalar(kFlatScratch + 1, 1))
      .Case("xnack_mask", scalar(kXnackMask, 2))
      .Case("xnack_mask_lo", scalar(kXnackMask, 1))
      .Case("xnack_mask_hi", scalar(kXnackMask + 1, 1))
      .Case("src_shared_base", aperture(kSharedAperture))
      .Case("src_private_base", aperture(kPrivateAperture))
      .Default(std::nullopt);
}

/// `s4`, `v[2:5]`, `a0`, `ttmp9` or `v1.h`.
static std::optional<Operand> parseRegister(StringRef word) {
  Operand operand;
  if (word.consume_front("ttmp"))
    operand = {.kind = Operand::Kind::Scalar, .index = kFirstTrapTemporary};
  else if (word.consume_front("s"))
    operand.kind = Operand::Kind::Scalar;
  else if (word.consume_front("v"))
    operand.kind = Operand::Kind::Vector;
  else if (word.consume_front("a"))
    operand.kind = Operand::Kind::Accumulator;
  else
    return std::nullopt;

  operand.highHalf = word.consume_back(".h");
  word.consume_back(".l");
  auto [firstText, lastText] =
      unwrap(word, "[", "]") ? word.split(':') : std::pair(word, word);
  unsigned first = 0;
  unsigned last = 0;
  if (firstText.getAsInteger(10, first) || lastText.getAsInteger(10, last))
    return std::nullopt;
  operand.index += first;
  operand.count = last - first + 1;
  return operand;
}

static std::optional<Operand> parseNumber(StringRef word) {
  unwrap(word, "lit(", ")");
  int64_t integer = 0;
  if (!word.getAsInteger(0, integer))
    return Operand{.kind = word.starts_with("0x") ? Operand::Kind::Literal
                                                  : Operand::Kind::Integer,
                   .bits = static_cast<uint64_t>(integer)};
  // LLVM prints this constant with only as many digits as its type needs.
  if (word.starts_with("0.15915494"))
    return Operand{.kind = Operand::Kind::Real,
                   .real = std::numbers::inv_pi / 2};
  double real = 0;
  if (word.contains('.') && !word.getAsDouble(real))
    return Operand{.kind = Operand::Kind::Real, .real = real};
  return std::nullopt;
}

static std::optional<Operand> parseOperand(StringRef word) {
  if (std::optional<Operand> number = parseNumber(word))
    return number;
  bool negate = word.consume_front("-") || unwrap(word, "neg(", ")");
  bool absolute = unwrap(word, "|", "|");
  bool signExtend = unwrap(word, "sext(", ")");

  std::optional<Operand> operand = parseRegister(word);
  if (!operand)
    operand = parseNamedOperand(word);
  if (!operand)
    operand = parseNumber(word);
  if (operand) {
    operand->negate = negate;
    operand->absolute = absolute;
    operand->signExtend = signExtend;
  }
  return operand;
}

static Modifier parseModifier(StringRef word) {
  StringRef name = word.take_front(word.find_first_of(":("));
  StringRef value = word.drop_front(name.size());
  if (!value.consume_front(":"))
    unwrap(value, "(", ")");
  return {.name = name, .value = value};
}

Statement parseStatement(StringRef text) {
  Statement statement;
  statement.mnemonic = takeWord(text);
  for (StringRef suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
    statement.hasEncodingSuffix |= statement.mnemonic.consume_back(suffix);

  for (StringRef word = takeWord(text); !word.empty(); word = takeWord(text)) {
    if (std::optional<Operand> operand = parseOperand(word))
      statement.operands.push_back(*operand);
    else
      statement.modifiers.push_back(parseModifier(word));
  }
  return statement;
}

} // namespace tilewright::amdgpu::emulator
