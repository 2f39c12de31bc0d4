// Inline assembly runs once for each `packed_element` registers. Elements
// narrower than a word reach it packed into words, and leave it so.

#include "conversion/GPUToLLVM/Lowerings.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilewright::simt {

/// How many of a pack's elements make one operand of the assembly.
static unsigned getElementsPerOperand(Builder &b, llvm::Type *element,
                                      unsigned pack) {
  return std::clamp(kWordBits / b.getBitWidth(element), 1U, pack);
}

/// Past the end of a short list, a pack repeats its last element.
static Values packOperands(KernelEmitter &e, tt::ElementwiseInlineAsmOp op,
                           size_t first) {
  Values operands;
  for (mlir::Value argument : op.getArgs()) {
    Values pack = e.b.toStorage(
        e.get(argument).drop_front(first).take_front(op.getPackedElement()));
    pack.resize(op.getPackedElement(), pack.back());
    unsigned count =
        getElementsPerOperand(e.b, pack[0]->getType(), pack.size());
    for (ArrayRef<Value *> rest = pack; !rest.empty();
         rest = rest.drop_front(count))
      operands.push_back(e.b.pack(rest.take_front(count)));
  }
  return operands;
}

/// How many operands of the assembly the packs of `values` make.
static uint64_t countAsmOperands(KernelEmitter &e, mlir::ValueRange values,
                                 unsigned pack) {
  uint64_t count = 0;
  for (mlir::Type type : values.getTypes())
    count += pack / getElementsPerOperand(
                        e.b, e.b.getStorageType(e.getElementType(type)), pack);
  return count;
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

static std::string findAsmMistake(KernelEmitter &e,
                                  tt::ElementwiseInlineAsmOp op) {
  unsigned pack = op.getPackedElement();
  if (!llvm::isPowerOf2_32(pack))
    return "must pack a power of two of elements";
  uint64_t outputs = countAsmOperands(e, op.getResults(), pack);
  uint64_t inputs = countAsmOperands(e, op.getArgs(), pack);
  std::string mistake =
      findConstraintMistake(op.getConstraints(), outputs, inputs);
  return mistake.empty() ? findTextMistake(op.getAsmString(), outputs + inputs)
                         : mistake;
}

void emit(KernelEmitter &e, tt::ElementwiseInlineAsmOp op) {
  Builder &b = e.b;
  unsigned pack = op.getPackedElement();
  if (std::string mistake = findAsmMistake(e, op); !mistake.empty())
    return e.fail(op, "inline assembly " + mistake);

  SmallVector<llvm::Type *> outputs;
  SmallVector<unsigned> resultOfOutput;
  auto getStored = [&](unsigned result) {
    return b.getStorageType(e.getElementType(op->getResult(result).getType()));
  };
  for (unsigned result = 0; result < op->getNumResults(); ++result) {
    unsigned count = getElementsPerOperand(b, getStored(result), pack);
    outputs.append(pack / count, b.getPackedType(getStored(result), count));
    resultOfOutput.resize(outputs.size(), result);
  }
  llvm::Type *returned = outputs.size() == 1
                             ? outputs.front()
                             : llvm::StructType::get(b.getContext(), outputs);

  size_t count = op->getNumOperands() > 0
                     ? e.get(op->getOperand(0)).size()
                     : e.getLayout(op->getResult(0)).getNumRegisters();
  SmallVector<Values> results(op->getNumResults());
  for (size_t first = 0; first < count; first += pack) {
    Values operands = packOperands(e, op, first);
    auto *type = llvm::FunctionType::get(
        returned, llvm::map_to_vector(operands, std::mem_fn(&Value::getType)),
        /*isVarArg=*/false);
    if (llvm::Error error = llvm::InlineAsm::verify(type, op.getConstraints()))
      return e.fail(op, "bad constraints for inline assembly: " +
                            toString(std::move(error)));
    Value *call =
        b.CreateCall(llvm::InlineAsm::get(type, op.getAsmString(),
                                          op.getConstraints(), !op.getPure()),
                     operands);
    for (auto [output, result] :
         llvm::zip_equal(b.splitResults(call), resultOfOutput))
      llvm::append_range(results[result], b.unpack(output, getStored(result)));
  }
  for (auto [result, values] : llvm::zip_equal(op->getResults(), results))
    e.set(result, b.fromStorage(ArrayRef(values).take_front(count),
                                e.getElementType(result.getType())));
}

} // namespace tilewright::simt
