#pragma once

#include "core/compile/codegen/CodeGen.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/Transforms/Passes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"

namespace tilewright {

/// One scalar operation, expanded by the two passes and compiled for this
/// machine. Operands and result are raw bits, zero-extended.
class JitFunction {
public:
  /// `operation` is the text of an operation on %x0, %x1 and %x2.
  JitFunction(llvm::StringRef operation,
              llvm::ArrayRef<std::string> operandTypes,
              llvm::StringRef resultType, bool avoidTruncation = true) {
    mlir::DialectRegistry registry;
    registry.insert<mlir::func::FuncDialect, mlir::math::MathDialect,
                    mlir::arith::ArithDialect, tt::TTDialect>();
    registerLLVMTranslation(registry);
    mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
    auto module = mlir::parseSourceString<mlir::ModuleOp>(
        wrap(operation, operandTypes, resultType), &context);

    mlir::PassManager passes(&context);
    passes.addPass(tt::createExpandSmallFloats({.f16 = true}));
    passes.addPass(tt::createExpandMath({.avoidTruncation = avoidTruncation}));
    passes.addPass(mlir::createConvertMathToLLVMPass());
    passes.addPass(mlir::createArithToLLVMConversionPass());
    passes.addPass(mlir::createConvertFuncToLLVMPass());
    if (!module || failed(passes.run(*module)))
      llvm::reportFatalInternalError("cannot compile " + operation);
    load(*module);
  }

  uint64_t operator()(uint64_t x0, uint64_t x1 = 0, uint64_t x2 = 0) const {
    return entry(x0, x1, x2);
  }

private:
  using Entry = uint64_t(uint64_t, uint64_t, uint64_t);

  /// The first number in a type's name: 8 for "f8E5M2".
  static std::string getWidth(llvm::StringRef type) {
    return type.drop_until(llvm::isDigit).take_while(llvm::isDigit).str();
  }

  static std::string wrap(llvm::StringRef operation,
                          llvm::ArrayRef<std::string> operandTypes,
                          llvm::StringRef resultType) {
    std::string text = "func.func @f(%a0: i64, %a1: i64, %a2: i64) -> i64 {\n";
    for (auto [index, type] : llvm::enumerate(operandTypes)) {
      std::string width = getWidth(type);
      text += llvm::formatv("%b{0} = arith.{1} %a{0} : i64 to i{2}\n"
                            "%x{0} = arith.bitcast %b{0} : i{2} to {3}\n",
                            index, width == "64" ? "bitcast" : "trunci", width,
                            type);
    }
    std::string width = getWidth(resultType);
    text += llvm::formatv("%y = {0}\n"
                          "%bits = arith.bitcast %y : {1} to i{2}\n"
                          "%wide = arith.{3} %bits : i{2} to i64\n",
                          operation, resultType, width,
                          width == "64" ? "bitcast" : "extui");
    return text + "return %wide : i64\n}";
  }

  void load(mlir::ModuleOp module) {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    auto context = std::make_unique<llvm::LLVMContext>();
    std::unique_ptr<llvm::Module> code =
        mlir::translateModuleToLLVMIR(module, *context);
    llvm::ExitOnError check;
    jit = check(llvm::orc::LLJITBuilder().create());
    check(jit->addIRModule({std::move(code), std::move(context)}));
    entry = check(jit->lookup("f")).toPtr<Entry>();
  }

  std::unique_ptr<llvm::orc::LLJIT> jit;
  Entry *entry = nullptr;
};

} // namespace tilewright
