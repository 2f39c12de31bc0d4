// DWARF line tables, by which debuggers, profilers and emulators name the
// source line of an instruction.

#pragma once

#include "mlir/IR/Location.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugLoc.h"

namespace tilewright::simt {

class LineTable {
public:
  LineTable(llvm::Function &kernel, mlir::Location location,
            bool onlyDirectives);

  /// The innermost position in a chain of calls, or line 0 if there is none.
  llvm::DebugLoc translate(mlir::Location location);

  void finish() { builder.finalize(); }

private:
  llvm::DIBuilder builder;
  llvm::DISubprogram *subprogram;
  llvm::DenseMap<mlir::StringAttr, llvm::DILocalScope *> scopeByFile;
};

} // namespace tilewright::simt
