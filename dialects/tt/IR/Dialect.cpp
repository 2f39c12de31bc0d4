#include "dialects/tt/IR/Dialect.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#include "dialects/tt/IR/Dialect.cpp.inc"
#include "dialects/tt/IR/Enums.cpp.inc"
#include "dialects/tt/IR/Interfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/tt/IR/Attributes.cpp.inc"

namespace tilewright::tt {

void TTDialect::initialize() {
  registerTypes();
  registerOperations();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialects/tt/IR/Attributes.cpp.inc"
      >();
}

Operation *TTDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                          Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

template <typename Op>
static ParseResult parseAs(OpAsmParser &parser, OperationState &state) {
  state.name = OperationName(Op::getOperationName(), parser.getContext());
  return Op::parse(parser, state);
}

std::optional<Dialect::ParseOpHook>
TTDialect::getParseOperationHook(StringRef name) const {
  if (!name.consume_front("tt.experimental_descriptor_"))
    return std::nullopt;
  return llvm::StringSwitch<std::optional<ParseOpHook>>(name)
      .Case("load", parseAs<DescriptorLoadOp>)
      .Case("store", parseAs<DescriptorStoreOp>)
      .Case("gather", parseAs<DescriptorGatherOp>)
      .Case("scatter", parseAs<DescriptorScatterOp>)
      .Default(std::nullopt);
}

LogicalResult verifySameTile(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Type type : types)
    if (getMaskType(type) != getMaskType(types.front()))
      return op->emitOpError("needs one shape and layout throughout, but has ")
             << types.front() << " and " << type;
  return success();
}

} // namespace tilewright::tt
