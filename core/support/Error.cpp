#include "core/support/Error.h"

#include "mlir/IR/Location.h"

namespace tilewright {

char SourceError::ID = 0;

SourcePosition getSourcePosition(mlir::Location location) {
  auto place = location->findInstanceOf<mlir::FileLineColRange>();
  if (!place)
    return {};
  return {place.getFilename().str(), place.getStartLine(),
          place.getStartColumn()};
}

void SourceError::log(llvm::raw_ostream &os) const {
  if (!position.file.empty()) {
    os << position.file;
    if (position.line != 0)
      os << ':' << position.line << ':' << position.column;
    os << ": ";
  }
  os << getMessage();
}

} // namespace tilewright
