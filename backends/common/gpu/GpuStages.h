// The way from Triton IR to LLVM IR that all GPU targets take.

#pragma once

#include "conversion/GPUToLLVM/TargetHooks.h"
#include "core/compile/Stage.h"
#include "dialects/ttg/Analysis/Resources.h"
#include "runtime/gpu/MessageLog.h"

#include "llvm/Target/TargetMachine.h"

namespace tilewright {

/// What the shared passes need to know of a chip.
struct GpuDescription {
  llvm::StringRef name;
  unsigned warpSize;
  /// The most lanes along one axis of a grid; 0 if only programs are limited.
  int64_t maxGridLanes = 0;
  /// What one program may have.
  unsigned sharedBytes;
  /// What the banks of shared memory serve in one cycle.
  unsigned sharedLineBytes;
  /// Whether tiles can go from global to shared memory past the registers.
  bool hasAsyncCopies = false;
  /// Whether its assembly tells source lines by directives alone.
  bool hasOnlyLineDirectives = false;

  std::function<std::unique_ptr<mlir::Pass>()> createPlaceMatrixDots;
  /// The registers that a lane may use.
  std::function<unsigned(unsigned numWarps)> getRegisterLimit;
  /// As in `ttg::FitTilesOptions`.
  std::function<bool(const ttg::Resources &, unsigned numWarps)> wantsPrefetch;
  std::function<bool(const ttg::Resources &, unsigned numWarps)>
      fitsSpareRegisters;
};

/// The whole `ttgir` stage. Its input may already have some or all layouts.
void addTTGIRPasses(mlir::OpPassManager &pm, const GpuDescription &gpu,
                    const CompileOptions &options);

/// Whether an input file is to be compiled as it stands, without that stage.
bool isFinishedTTGIR(mlir::ModuleOp module);

/// Why the kernel's whole tiles do not fit the chip with these options, as in
/// "it needs about 310 registers a lane, of 256". Empty if they do.
std::string findExcessNeed(mlir::ModuleOp ttir, const GpuDescription &gpu,
                           const CompileOptions &options);

/// From GPU IR to an `LLVMModule` whose first function is the kernel.
mlir::LogicalResult translateGpuIR(Compilation &compilation,
                                   const GpuDescription &gpu,
                                   const llvm::TargetMachine &machine,
                                   simt::TargetHooks &hooks);

/// All that this module needs of LLVM's optimizer: to lose its repeats and its
/// dead code.
inline constexpr llvm::StringLiteral kGpuCleanUp =
    "function(adce,early-cse,simplifycfg)";

llvm::Error makeLaunchError(const LaunchFailure &failure);

} // namespace tilewright
