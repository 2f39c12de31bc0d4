// Inline assembly runs once for each `packed_element` registers. Elements
// narrower than a word reach it packed into words, and leave it so.

#include "conversion/GPUToLLVM/Lowerings.h"

#include "dialects/tt/Analysis/AssemblyMistakes.h"

#include "llvm/IR/InlineAsm.h"

namespace tilewright::simt {

static unsigned getElementsPerOperand(Builder &b, llvm::Type *element,
                                      unsigned pack) {
  return tt::getElementsPerAssemblyOperand(b.getBitWidth(element), pack);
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

void emit(KernelEmitter &e, tt::ElementwiseInlineAsmOp op) {
  Builder &b = e.b;
  unsigned pack = op.getPackedElement();
  std::string mistake = tt::findAssemblyMistake(
      op, op.getConstraints(), countAsmOperands(e, op.getResults(), pack),
      countAsmOperands(e, op.getArgs(), pack));
  if (!mistake.empty())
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
