// The stage driver: reads a kernel, and takes it through a target's stages.
#pragma once

#include "core/compile/Cache.h"
#include "core/compile/Target.h"
#include "core/frontend/Frontend.h"

#include "llvm/Support/MemoryBufferRef.h"

namespace tilewright {

struct CompileRequest {
  /// Python if its identifier ends in ".py", and otherwise IR.
  llvm::MemoryBufferRef source;
  Specialization specialization;
  /// Whether `specialization.parameters` was given. IR has its own signature.
  bool hasSignature = true;
  std::vector<std::string> includeDirs;
  /// Run-time arguments by name, where known. Only `@triton.heuristics` sees
  /// them.
  Constants scalarValues;

  /// The options that `optionOverrides`, or else an autotune config, change.
  CompileOptions baseOptions;
  Constants optionOverrides;
  /// The options that `optionOverrides` and autotune configs may name. A kernel
  /// may carry those of other targets, which are checked and then ignored.
  OptionTable kernelOptions = getCommonOptions();

  /// Whether stages may say what they could not compile well, and why.
  bool wantsRemarks = false;

  /// Where to stop; empty runs every stage.
  std::string lastStage;
  /// If set, sees the text of each stage's MLIR pipeline before that runs.
  std::function<llvm::Error(const Stage &, const Compilation &,
                            llvm::StringRef pipeline)>
      beforePasses;
  /// If set, sees each stage's output.
  std::function<llvm::Error(const Stage &, const Compilation &)> afterStage;
  IRPrinting printing;
  /// If set, keeps binaries. A request that needs the stages to run bypasses
  /// it.
  const Cache *cache = nullptr;

  /// Overrides options, and constants where the name is no option's.
  void apply(const Constants &settings);
};

/// A kernel that has been read, and that no stage has touched.
struct SourceKernel {
  MLIRModule module;
  /// The request's, with any promises that the IR adds.
  std::vector<Parameter> parameters;
  /// The request's, with any that an autotune config adds.
  Constants constants;
  CompileOptions options;
  std::vector<TuningConfig> configs;
  double seconds = 0;

  SourceKernel clone() const;
};

struct StageTime {
  std::string name;
  double seconds = 0;
};

struct CompiledKernel {
  std::string name;
  /// As in `SourceKernel`.
  std::vector<Parameter> parameters;
  Artifact artifact;
  /// Wall-clock times, starting with reading the source.
  std::vector<StageTime> times;
  Constants constants;
};

/// Adds the dialects that Triton IR is made of.
void registerInputDialects(mlir::DialectRegistry &registry);

/// A context that is ready for compiling to `target`.
std::unique_ptr<mlir::MLIRContext> createContext(const Target &target);

/// `ttir`, and then the target's own stages.
Stages getAllStages(const Target &target);

/// The index of the stage called `name`, or of the last one if that is empty.
llvm::Expected<size_t> findLastStage(llvm::ArrayRef<Stage> stages,
                                     llvm::StringRef name);

/// The two halves of the `compile` below. A kernel may ask for its target, so
/// a reference for `target` must also come from what was read for `target`.
mlir::FailureOr<SourceKernel> readKernel(mlir::MLIRContext &context,
                                         const Target &target,
                                         const CompileRequest &request);
mlir::FailureOr<CompiledKernel> compile(const Target &target,
                                        const CompileRequest &request,
                                        SourceKernel source);

/// Covers everything that decides what `target` makes of `source`.
CacheKey getCacheKey(llvm::StringRef kind, const Target &target,
                     const SourceKernel &source);

/// A failure has emitted a diagnostic. The result may refer to `context`.
mlir::FailureOr<CompiledKernel> compile(mlir::MLIRContext &context,
                                        const Target &target,
                                        const CompileRequest &request);

} // namespace tilewright
