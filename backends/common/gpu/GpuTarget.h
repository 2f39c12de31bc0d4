// The way from Triton IR to LLVM IR that every GPU backend shares. A backend
// describes its chip, supplies its instructions through `simt::TargetHooks`,
// and adds the stages from LLVM IR to its binary.

#pragma once

#include "backends/common/gpu/DeviceLibrary.h"
#include "conversion/GPUToLLVM/TargetHooks.h"
#include "core/compile/Target.h"
#include "dialects/ttg/Analysis/Occupancy.h"
#include "dialects/ttg/IR/Swizzle.h"

#include "llvm/Target/TargetMachine.h"

namespace tilewright {

/// What the shared passes need to know of a chip. They also read `warpSize`,
/// `maxWarps` and `sharedMemoryBytes` from the target's properties.
struct GpuDescription {
  ttg::ComputeUnit unit;
  /// How many of a warp's registers every instruction can use.
  unsigned generalRegisters = unit.maxRegisters;
  /// The warps that must fit on a SIMD together.
  unsigned minWarpsPerSimd = 0;
  /// What the banks of shared memory serve in one cycle.
  unsigned sharedLineBytes = ttg::kDefaultLineBytes;
  /// The most lanes along one axis of a grid; 0 if only programs are limited.
  int64_t maxGridLanes = 0;
  /// Whether tiles can go from global to shared memory past the registers.
  bool hasAsyncCopies = false;
  /// Whether reads of shared memory can overlap a warp's matrix instructions.
  bool prefetchesOperands = false;
  /// Whether its assembly tells source lines by directives alone.
  bool hasOnlyLineDirectives = false;
};

class GpuTarget : public Target {
public:
  void registerDialects(mlir::DialectRegistry &registry) const override;
  std::string findReasonToPrune(mlir::ModuleOp module,
                                const CompileOptions &options) const override;

protected:
  using Translation =
      std::function<mlir::LogicalResult(Compilation &, const GpuDescription &)>;

  /// `ttgir` gives every tensor a layout, and pipelines loops. Its input may
  /// already have some or all layouts.
  Stage makeTTGIRStage() const;
  /// `llir` runs the lowering passes and then `translate`, which should call
  /// `translateGpuIR` and `linkAndSimplify`.
  Stage makeLLIRStage(Translation translate) const;

  /// The error is for options that this chip cannot meet.
  virtual llvm::Expected<GpuDescription>
  describeGpu(const CompileOptions &options) const = 0;

  /// Adds the passes that give dots the chip's matrix instructions. They run
  /// after tiles are split, and before the other tensors get their layouts.
  virtual void addMatrixPasses(mlir::OpPassManager &passes,
                               const CompileOptions &options) const {}

  /// Adds the passes of the `llir` stage, which place shared memory and
  /// barriers. An override must call this too.
  virtual void addLoweringPasses(mlir::OpPassManager &passes,
                                 const CompileOptions &options) const;

private:
  llvm::Error addTTGIRPasses(bool mayShrink, mlir::OpPassManager &passes,
                             const CompileOptions &options) const;
  llvm::Error checkWorkgroup(unsigned numWarps) const;
};

/// From GPU IR to an `LLVMModule` whose first function is the kernel.
mlir::LogicalResult translateGpuIR(Compilation &compilation,
                                   const GpuDescription &gpu,
                                   const llvm::TargetMachine &machine,
                                   simt::TargetHooks &hooks);

/// Inlines what the kernel calls of `library`, and removes repeated and dead
/// code. That is all that the translation's output needs of LLVM's optimizer.
mlir::LogicalResult linkAndSimplify(Compilation &compilation,
                                    llvm::TargetMachine &machine,
                                    const DeviceLibrary &library = {});

/// Makes the passes of the GPU pipeline known by name.
void registerGpuPasses();

} // namespace tilewright
