#include "core/support/ScalarType.h"

#include "core/support/Error.h"
#include "core/support/Spelling.h"
#include "dialects/tt/IR/Types.h"

using namespace llvm;

namespace tilewright {

Expected<ArgumentType> ArgumentType::parse(StringRef spelling) {
  bool isPointer = spelling.consume_front("*");
  if (std::optional<ScalarType> element = findScalarType(spelling))
    return ArgumentType{*element, isPointer};
  SmallVector<StringRef> names;
  for (const ScalarTypeInfo &info : getScalarTypes())
    names.push_back(info.name);
  return makeError("unknown type '{0}'{1}", spelling,
                   suggestName(spelling, names));
}

std::string ArgumentType::str() const {
  return (isPointer ? "*" : "") + std::string(getName(element));
}

mlir::Type ArgumentType::toIR(mlir::MLIRContext &context) const {
  mlir::Type type = getIRType(element, &context);
  return isPointer ? tt::PointerType::get(type) : type;
}

} // namespace tilewright
