#include "dialects/cpu/IR/InlineAssembly.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tilewright::cpu {

Values createInlineAssembly(Builder &builder, StringRef text,
                            ArrayRef<std::string> constraints,
                            TypeRange outputs, ValueRange inputs, bool isPure) {
  Type type = outputs.size() == 1
                  ? outputs.front()
                  : LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                                     llvm::to_vector(outputs));
  auto op = LLVM::InlineAsmOp::create(
      builder, TypeRange{type}, inputs, text, llvm::join(constraints, ","),
      /*has_side_effects=*/!isPure, /*is_align_stack=*/false,
      LLVM::tailcallkind::TailCallKind::None, LLVM::AsmDialectAttr(),
      ArrayAttr());
  if (outputs.size() == 1)
    return {op.getRes()};
  Values results;
  for (int64_t number : llvm::seq<int64_t>(outputs.size()))
    results.push_back(
        LLVM::ExtractValueOp::create(builder, op.getRes(), number));
  return results;
}

} // namespace tilewright::cpu
