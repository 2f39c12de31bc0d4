#include "core/frontend/tensor/DType.h"

#include "dialects/tt/IR/Dialect.h"

namespace tilewright::frontend {

/// Kernels may name this type and ask about it, but nothing can hold it. So it
/// has no `ScalarType`, and the one in this row is never read.
constexpr ScalarTypeInfo kFp8E4b15 = {
    {}, "fp8e4b15", 8, ScalarEncoding::AllOnesNan, 3, 15};

/// The language spells out the integers that a signature calls `i32` or `u8`.
static std::string getLanguageName(const ScalarTypeInfo *element) {
  if (!element)
    return "void";
  if (element->isFloat())
    return std::string(element->name);
  return (element->name.starts_with('u') ? "uint" : "int") +
         std::to_string(element->bits);
}

std::optional<DType> DType::parse(llvm::StringRef name) {
  llvm::StringRef elementName = name.ltrim('*');
  DType dtype;
  dtype.indirections = name.size() - elementName.size();
  auto match = [&](const ScalarTypeInfo &info) {
    if (elementName == llvm::StringRef(info.name) ||
        elementName == getLanguageName(&info))
      dtype.element = &info;
  };
  llvm::for_each(getScalarTypes(), match);
  match(kFp8E4b15);
  if (!dtype.element && elementName != "void")
    return std::nullopt;
  return dtype;
}

unsigned DType::getBitWidth() const {
  if (isPointer())
    return 64;
  return element ? element->bits : 0;
}

DType DType::getPointerTo() const {
  DType pointer = *this;
  ++pointer.indirections;
  return pointer;
}

DType DType::getPointee() const {
  if (!isPointer())
    return {};
  DType pointee = *this;
  --pointee.indirections;
  return pointee;
}

mlir::Type DType::getIrType(mlir::MLIRContext *context) const {
  if (isPointer()) {
    mlir::Type pointee = getPointee().getIrType(context);
    return pointee ? tt::PointerType::get(pointee) : mlir::Type();
  }
  if (!element || element == &kFp8E4b15)
    return {};
  return getIRType(element->type, context);
}

llvm::raw_ostream &operator<<(llvm::raw_ostream &os, DType dtype) {
  if (dtype.isPointer())
    return os << "pointer<" << dtype.getPointee() << ">";
  return os << getLanguageName(dtype.element);
}

} // namespace tilewright::frontend
