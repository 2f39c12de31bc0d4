#include "dialects/tt/IR/Dialect.h"

#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;

namespace tilewright::tt {

ParseResult FuncOp::parse(OpAsmParser &parser, OperationState &state) {
  auto buildType = [](Builder &builder, ArrayRef<Type> inputs,
                      ArrayRef<Type> results,
                      function_interface_impl::VariadicFlag, std::string &) {
    return builder.getFunctionType(inputs, results);
  };
  return function_interface_impl::parseFunctionOp(
      parser, state, /*allowVariadic=*/false,
      getFunctionTypeAttrName(state.name), buildType,
      getArgAttrsAttrName(state.name), getResAttrsAttrName(state.name));
}

void FuncOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(
      printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

LogicalResult ReturnOp::verify() {
  ArrayRef<Type> promised = getParentOp().getResultTypes();
  if (llvm::equal(getOperandTypes(), promised))
    return success();
  return emitOpError("returns (")
         << getOperandTypes() << "), but the function promises (" << promised
         << ")";
}

void CallOp::setCalleeFromCallable(CallInterfaceCallable callee) {
  setCalleeAttr(cast<FlatSymbolRefAttr>(cast<SymbolRefAttr>(callee)));
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FuncOp>(*this, getCalleeAttr());
  if (!callee)
    return emitOpError("names no function: ") << getCalleeAttr();
  if (!llvm::equal(getOperandTypes(), callee.getArgumentTypes()) ||
      !llvm::equal(getResultTypes(), callee.getResultTypes()))
    return emitOpError("does not match its callee's type, ")
           << callee.getFunctionType();
  return success();
}

LogicalResult PrintOp::verify() {
  if (getIsSigned().size() != getArgs().size())
    return emitOpError("needs one isSigned entry for each operand");
  return success();
}

} // namespace tilewright::tt
