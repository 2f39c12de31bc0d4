// The steps through LLVM that backends build their last stages from. Each one
// reports a failure as a diagnostic. The backend initializes its LLVM target.
#pragma once

#include "core/compile/Stage.h"

#include "llvm/Pass.h"
#include "llvm/Target/TargetMachine.h"

#include <functional>

namespace tilewright {

struct MachineDescription {
  std::string triple;
  std::string cpu;
  std::string features;
  llvm::TargetOptions options;
  llvm::CodeGenOptLevel optLevel = llvm::CodeGenOptLevel::Default;
};

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const MachineDescription &description);

/// Registers the translations of the builtin and LLVM dialects.
void registerLLVMTranslation(mlir::DialectRegistry &registry);

/// Prints the `LLVMModule` if the user asked to see it after `pass`.
void printLLVMAfter(Compilation &compilation, llvm::StringRef pass);

/// From the LLVM dialect to an `LLVMModule` for `machine`.
mlir::LogicalResult translateToLLVM(Compilation &compilation,
                                    const llvm::TargetMachine &machine);

/// Runs `pipeline`, written as for `opt -passes=`, on the `LLVMModule`.
mlir::LogicalResult optimizeLLVM(Compilation &compilation,
                                 llvm::TargetMachine &machine,
                                 llvm::StringRef pipeline);

/// A pass of ours over a function of LLVM IR.
struct KernelPass {
  /// What `--print-ir-after` calls it.
  llvm::StringRef name;
  void (*run)(llvm::Function &);
};

/// Runs `passes` on the kernel, which is the `LLVMModule`'s first function.
void runKernelPasses(Compilation &compilation,
                     llvm::ArrayRef<KernelPass> passes);

/// A pass of ours in LLVM's code generator.
struct AddedPass {
  /// The name of the pass that it precedes.
  llvm::StringRef before;
  std::function<llvm::Pass *()> create;
};

/// From an `LLVMModule` to `Assembly`. `skippedPasses` are left out of the code
/// generator, by the names that `llc -debug-pass=Structure` shows. A name that
/// matches no pass is an error, here and in `addedPasses`.
mlir::LogicalResult
emitAssembly(Compilation &compilation, llvm::TargetMachine &machine,
             llvm::ArrayRef<llvm::StringRef> skippedPasses = {},
             llvm::ArrayRef<AddedPass> addedPasses = {});

/// From `Assembly` to a `Binary` that holds a relocatable object.
mlir::LogicalResult assemble(Compilation &compilation,
                             llvm::TargetMachine &machine);

} // namespace tilewright
