// A compilation is a kernel passing through a list of named stages. Dumps,
// timing and `--emit` all derive from that list.
#pragma once

#include "core/compile/CompileOptions.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

#include <functional>
#include <variant>

namespace tilewright {

using MLIRModule = mlir::OwningOpRef<mlir::ModuleOp>;

struct LLVMModule {
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
};

struct Assembly {
  std::string text;
};

struct Binary {
  std::string bytes;
};

/// A kernel in one of its forms.
using Artifact = std::variant<MLIRModule, LLVMModule, Assembly, Binary>;

/// Writes the text or the bytes. MLIR shows source locations on request.
void printArtifact(const Artifact &artifact, llvm::raw_ostream &os,
                   bool withLocations = false);

/// What the stages of one compilation share.
struct Compilation {
  mlir::MLIRContext &context;
  const CompileOptions &options;
  std::string kernelName;
  /// Where to report what belongs to no single operation.
  mlir::Location kernelLocation;
  Artifact artifact;

  mlir::ModuleOp getMLIR() { return *std::get<MLIRModule>(artifact); }
  llvm::Module &getLLVM() { return *std::get<LLVMModule>(artifact).module; }

  /// Runs the passes that `addPasses` adds on the MLIR module.
  mlir::LogicalResult
  runPasses(llvm::function_ref<void(mlir::OpPassManager &)> addPasses);

  /// Turns `error`, if it is one, into a diagnostic at the kernel.
  mlir::LogicalResult report(llvm::Error error) const;
};

struct Stage {
  /// What `--emit` calls it.
  std::string name;
  /// The file extension of its output, without the dot.
  std::string extension;
  /// Replaces or rewrites the artifact. A failure has emitted a diagnostic.
  std::function<mlir::LogicalResult(Compilation &)> run;
  /// If set, tells whether an input file is already this stage's output, so
  /// that compilation resumes after it.
  std::function<bool(mlir::ModuleOp)> isOutput;
};

using Stages = std::vector<Stage>;

/// A stage that only runs MLIR passes.
Stage makePassStage(
    std::string name,
    std::function<void(mlir::OpPassManager &, const CompileOptions &)>
        addPasses);

} // namespace tilewright
