// A compilation is a kernel passing through a list of named stages. Dumps,
// timing, `--emit` and the named pipelines all derive from that list.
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

/// Chooses the passes after which the IR is printed to standard error. They may
/// be MLIR's, LLVM's or the code generator's.
struct IRPrinting {
  /// Takes a pass's name on the command line. If unset, nothing is printed.
  std::function<bool(llvm::StringRef)> filter;
  /// Whether MLIR shows source locations.
  bool withLocations = false;

  bool follows(llvm::StringRef pass) const { return filter && filter(pass); }
};

/// What the stages of one compilation share.
struct Compilation {
  mlir::MLIRContext &context;
  const CompileOptions &options;
  std::string kernelName;
  /// Where to report what belongs to no single operation.
  mlir::Location kernelLocation;
  Artifact artifact;
  IRPrinting printing;

  mlir::ModuleOp getMLIR() { return *std::get<MLIRModule>(artifact); }
  llvm::Module &getLLVM() { return *std::get<LLVMModule>(artifact).module; }

  /// Turns `error`, if it is one, into a diagnostic at the kernel.
  mlir::LogicalResult report(llvm::Error error) const;
};

/// Adds passes for these options, or says why the options cannot be used. Each
/// pass must be registered, and must find all that it needs in its own options
/// or in the IR. Then the pipeline can be printed, and replayed from that text.
using PipelineBuilder =
    std::function<llvm::Error(mlir::OpPassManager &, const CompileOptions &)>;

/// Replaces or rewrites the artifact. A failure has emitted a diagnostic.
using StageFunction = std::function<mlir::LogicalResult(Compilation &)>;

/// A pipeline of MLIR passes and then a function. Either may be missing.
struct Stage {
  /// What `--emit` calls it.
  std::string name;
  /// The file extension of its output, without the dot.
  std::string extension;
  StageFunction run;
  /// The passes that come before `run`. `tilewright-opt` knows them as the
  /// pipeline TARGET-STAGE.
  PipelineBuilder addPasses;
  /// If set, tells whether an input file is already this stage's output, so
  /// that compilation resumes after it.
  std::function<bool(mlir::ModuleOp)> isOutput;
};

using Stages = std::vector<Stage>;

/// A stage that only runs MLIR passes.
Stage makePassStage(std::string name, PipelineBuilder addPasses);

} // namespace tilewright
