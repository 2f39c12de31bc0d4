// What the interpreter says of a launch. Emulators are slow, so figures come
// from a sample of a large launch: its first few programs. A verdict never
// does.
#pragma once

#include "core/compile/driver/Compiler.h"
#include "core/evaluate/compare/Memo.h"
#include "core/evaluate/compare/bounds/ErrorBounds.h"

#include <mutex>

namespace tilewright {

/// The interpreter's results for a launch, or for a sample of it.
struct Reference {
  KernelCall result;
  ResultBounds bounds;
  Grid wholeGrid;
  /// The interpreter cannot run inline assembly. Then `result` is the input,
  /// and only `expect` files can say what is right.
  bool hasResults = true;

  bool isSampled() const { return result.grid != wholeGrid; }
};

/// The output of the `ttir` stage. A failure has emitted a diagnostic.
mlir::FailureOr<MLIRModule> buildTritonIR(const Target &target,
                                          const SourceKernel &source);

/// Makes `tl.num_programs` the constants of `grid`, so that a program in a
/// sample does what it does in the whole launch. Returns whether it is used.
bool pinGridSize(mlir::ModuleOp module, Grid grid);

/// Covers what a target may make of a kernel with these options.
Allowance getTargetAllowance(const CompileOptions &options);

/// Equal for two launches on the same data that compute the same way.
std::string describeComputation(mlir::ModuleOp ttir, Grid grid);

/// Interprets all of `call` if an emulator could run that in a few seconds, or
/// if there is no `sampleSize`. Otherwise at most so many programs.
llvm::Expected<Reference> makeReference(mlir::ModuleOp ttir,
                                        const KernelCall &call,
                                        Allowance allowance,
                                        std::optional<uint32_t> sampleSize);

/// Makes each reference for one launch's data once. Threads may share it.
class ReferenceStore {
public:
  /// As `makeReference`.
  llvm::Expected<const Reference &> get(mlir::ModuleOp ttir,
                                        const KernelCall &call,
                                        Allowance allowance,
                                        std::optional<uint32_t> sampleSize);

private:
  std::mutex mutex;
  std::map<std::string, Memo<Reference>> entries;
};

} // namespace tilewright
