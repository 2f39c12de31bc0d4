#include "dialects/tt/IR/Types.h"

#include "dialects/tt/IR/Dialect.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#define GET_TYPEDEF_CLASSES
#include "dialects/tt/IR/Types.cpp.inc"

namespace tilewright::tt {

void TTDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "dialects/tt/IR/Types.cpp.inc"
      >();
}

/// An address space is a number, or in newer Triton a name.
static ParseResult skipAddressSpace(AsmParser &parser) {
  std::string name;
  if (succeeded(parser.parseOptionalKeywordOrString(&name)))
    return success();
  int number = 0;
  return parser.parseInteger(number);
}

Type PointerType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  Type pointee;
  if (parser.parseLess() || parser.parseType(pointee))
    return {};
  if (succeeded(parser.parseOptionalComma()) && skipAddressSpace(parser))
    return {};
  if (parser.parseGreater())
    return {};
  return parser.getChecked<PointerType>(loc, parser.getContext(), pointee);
}

void PointerType::print(AsmPrinter &printer) const {
  printer << '<' << getPointeeType() << '>';
}

LogicalResult PointerType::verify(function_ref<InFlightDiagnostic()> emitError,
                                  Type pointeeType) {
  Type element = pointeeType;
  if (auto block = dyn_cast<RankedTensorType>(pointeeType))
    element = block.getElementType();
  if (element.isSignlessIntOrFloat() || isa<PointerType>(element))
    return success();
  return emitError() << "cannot point to " << pointeeType;
}

Type TensorDescType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> shape;
  Type type;
  if (parser.parseLess() ||
      parser.parseDimensionList(shape, /*allowDynamic=*/false) ||
      parser.parseType(type) || parser.parseGreater())
    return {};
  if (!shape.empty() && type.isIntOrFloat())
    type = RankedTensorType::get(shape, type);
  auto block = dyn_cast<RankedTensorType>(type);
  if (!block || !block.hasStaticShape() ||
      !block.getElementType().isIntOrFloat()) {
    parser.emitError(loc, "a descriptor needs a block of numbers");
    return {};
  }
  return get(parser.getContext(), block);
}

void TensorDescType::print(AsmPrinter &printer) const {
  printer << '<' << Type(getBlockType()) << '>';
}

Type TensorDescType::getValueElementType() const {
  Type element = getBlockType().getElementType();
  if (!element.isInteger())
    return element;
  return IntegerType::get(getContext(), element.getIntOrFloatBitWidth());
}

ArrayRef<int64_t> getShape(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return tensor.getShape();
  return {};
}

int64_t getElementCount(Type type) {
  return ShapedType::getNumElements(getShape(type));
}

unsigned getElementBitWidth(Type type) {
  Type element = getElementTypeOrSelf(type);
  return isa<PointerType>(element) ? 64 : element.getIntOrFloatBitWidth();
}

unsigned getElementByteWidth(Type type) {
  return llvm::divideCeil(getElementBitWidth(type), 8);
}

Type withElementType(Type type, Type elementType) {
  if (isa<RankedTensorType, VectorType>(type))
    return cast<ShapedType>(type).clone(elementType);
  return elementType;
}

Type getPointeeType(Type pointerType) {
  // The parser asks before the verifier has checked that this is a pointer.
  auto pointer = dyn_cast<PointerType>(getElementTypeOrSelf(pointerType));
  if (!pointer)
    return pointerType;
  if (isBlockPointer(pointer))
    return pointer.getPointeeType();
  return withElementType(pointerType, pointer.getPointeeType());
}

Type getMaskType(Type type) {
  return withElementType(type, IntegerType::get(type.getContext(), 1));
}

bool isBlockPointer(Type type) {
  auto pointer = dyn_cast<PointerType>(type);
  return pointer && isa<RankedTensorType>(pointer.getPointeeType());
}

Type getBlockBaseType(Type blockPointerType) {
  return PointerType::get(
      getElementTypeOrSelf(getPointeeType(blockPointerType)));
}

} // namespace tilewright::tt
