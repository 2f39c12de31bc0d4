#include "dialects/tt/Analysis/AssemblyMistakes.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilewright::tt {

unsigned getElementsPerAssemblyOperand(unsigned bits, unsigned pack) {
  return std::clamp(32 / bits, 1U, pack);
}

/// Empty if `constraints` give that many results and arguments a register or an
/// immediate each. LLVM crashes on the other kinds.
static std::string findConstraintMistake(llvm::StringRef constraints,
                                         uint64_t outputs, uint64_t inputs) {
  using llvm::InlineAsm;
  InlineAsm::ConstraintInfoVector parsed =
      InlineAsm::ParseConstraints(constraints);
  if (parsed.empty())
    return llvm::formatv("cannot read the constraints '{0}'", constraints);
  auto isMemory = [](llvm::StringRef code) {
    return code.size() == 1 && llvm::StringRef("moVp<>X").contains(code[0]);
  };
  uint64_t givenOutputs = 0;
  uint64_t givenInputs = 0;
  for (InlineAsm::ConstraintInfo &constraint : parsed) {
    if (constraint.isIndirect || constraint.Type == InlineAsm::isLabel ||
        constraint.isMultipleAlternative ||
        llvm::any_of(constraint.Codes, isMemory))
      return llvm::formatv("takes only registers and immediates, unlike the "
                           "constraints '{0}'",
                           constraints);
    if (constraint.Type == InlineAsm::isOutput && givenInputs > 0)
      return llvm::formatv(
          "lists inputs before its outputs in the constraints '{0}'",
          constraints);
    givenOutputs += constraint.Type == InlineAsm::isOutput ? 1 : 0;
    givenInputs += constraint.Type == InlineAsm::isInput ? 1 : 0;
  }
  if (givenOutputs == outputs && givenInputs == inputs)
    return "";
  return llvm::formatv(
      "has constraints for {0} outputs and {1} inputs, but its "
      "types and 'pack' make {2} and {3}",
      givenOutputs, givenInputs, outputs, inputs);
}

/// Empty if each `$` in `text` is `$$`, `${:uid}` or the like, or names one of
/// `operands` as `$0`, `${0}` or `${0:x}`. LLVM ends the process on any other.
static std::string findTextMistake(llvm::StringRef text, uint64_t operands) {
  while (text.contains('$')) {
    text = text.split('$').second;
    if (text.consume_front("$") || text.consume_front("{:uid}") ||
        text.consume_front("{:comment}") || text.consume_front("{:private}"))
      continue;
    bool isBraced = text.consume_front("{");
    uint64_t number = 0;
    bool isWellFormed = !text.consumeInteger(10, number);
    if (isBraced && text.consume_front(":"))
      text = text.substr(1);
    if (!isWellFormed || (isBraced && !text.consume_front("}")))
      return "has a '$' that names no operand; write '$$' for the sign itself";
    if (number >= operands)
      return llvm::formatv("uses ${0}, but has only {1} operands", number,
                           operands);
  }
  return "";
}

std::string findAssemblyMistake(ElementwiseInlineAsmOp op,
                                llvm::StringRef constraints, uint64_t outputs,
                                uint64_t inputs) {
  if (!llvm::isPowerOf2_32(op.getPackedElement()))
    return "must pack a power of two of elements";
  std::string mistake = findConstraintMistake(constraints, outputs, inputs);
  return mistake.empty() ? findTextMistake(op.getAsmString(), outputs + inputs)
                         : mistake;
}

} // namespace tilewright::tt
