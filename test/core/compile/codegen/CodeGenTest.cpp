#include "core/compile/codegen/CodeGen.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

#include <gmock/gmock.h>

namespace tilewright {
namespace {

/// Generates code for an empty module. Returns the error, if there is one.
std::string emitEmptyModule(llvm::ArrayRef<llvm::StringRef> skipped,
                            llvm::ArrayRef<AddedPass> added) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  MachineDescription description;
  description.triple = llvm::sys::getProcessTriple();
  auto machine = llvm::cantFail(createTargetMachine(description));
  LLVMModule empty;
  empty.context = std::make_unique<llvm::LLVMContext>();
  empty.module = std::make_unique<llvm::Module>("empty", *empty.context);
  empty.module->setDataLayout(machine->createDataLayout());

  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  std::string error;
  mlir::ScopedDiagnosticHandler keepError(
      &context,
      [&](mlir::Diagnostic &diagnostic) { error = diagnostic.str(); });
  CompileOptions options;
  Compilation compilation{context, options, "empty",
                          mlir::UnknownLoc::get(&context), std::move(empty)};
  bool hasFailed = failed(emitAssembly(compilation, *machine, skipped, added));
  EXPECT_EQ(hasFailed, !error.empty());
  return error;
}

TEST(CodeGen, SkipsAPassThatExists) {
  EXPECT_EQ(emitEmptyModule({"Machine code sinking"}, {}), "");
}

TEST(CodeGen, RefusesToSkipAnUnknownPass) {
  EXPECT_THAT(emitEmptyModule({"Machine code sinking", "Renamed"}, {}),
              testing::HasSubstr("no pass named 'Renamed'"));
}

TEST(CodeGen, RefusesToAddBeforeAnUnknownPass) {
  EXPECT_THAT(emitEmptyModule({}, {AddedPass{"Renamed", nullptr}}),
              testing::HasSubstr("no pass named 'Renamed'"));
}

} // namespace
} // namespace tilewright
