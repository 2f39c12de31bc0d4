#include "conversion/GPUToLLVM/LineTable.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Module.h"

namespace tilewright::simt {

LineTable::LineTable(llvm::Function &kernel, mlir::Location location,
                     bool onlyDirectives)
    : builder(*kernel.getParent()) {
  auto position = location->findInstanceOf<mlir::FileLineColLoc>();
  unsigned line = position ? position.getLine() : 0;
  llvm::DIFile *file = builder.createFile(
      position ? position.getFilename().getValue() : "<unknown>", "");
  builder.createCompileUnit(llvm::dwarf::DW_LANG_C, file, "tilewright",
                            /*isOptimized=*/true, /*Flags=*/"", /*RV=*/0,
                            /*SplitName=*/"",
                            onlyDirectives
                                ? llvm::DICompileUnit::DebugDirectivesOnly
                                : llvm::DICompileUnit::LineTablesOnly);
  subprogram = builder.createFunction(
      file, kernel.getName(), kernel.getName(), file, line,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), line,
      llvm::DINode::FlagZero,
      llvm::DISubprogram::SPFlagDefinition |
          llvm::DISubprogram::SPFlagOptimized);
  kernel.setSubprogram(subprogram);
  kernel.getParent()->addModuleFlag(llvm::Module::Warning, "Debug Info Version",
                                    llvm::DEBUG_METADATA_VERSION);
  if (position)
    scopeByFile[position.getFilename()] = subprogram;
}

llvm::DebugLoc LineTable::translate(mlir::Location location) {
  llvm::LLVMContext &context = subprogram->getContext();
  auto position = location->findInstanceOf<mlir::FileLineColLoc>();
  if (!position)
    return llvm::DILocation::get(context, 0, 0, subprogram);
  llvm::DILocalScope *&scope = scopeByFile[position.getFilename()];
  if (!scope)
    scope = builder.createLexicalBlockFile(
        subprogram, builder.createFile(position.getFilename(), ""));
  return llvm::DILocation::get(context, position.getLine(),
                               position.getColumn(), scope);
}

} // namespace tilewright::simt
