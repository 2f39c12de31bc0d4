// The pipeline that every CPU backend shares. A backend only describes its
// processor, and runs the object.

#pragma once

#include "backends/common/cpu/Options.h"
#include "core/compile/Target.h"
#include "core/compile/codegen/CodeGen.h"

#include "llvm/MC/MCSubtargetInfo.h"

namespace tilewright {

struct Processor {
  MachineDescription machine;
  /// LLVM attributes for the kernel's function, such as "tune-cpu".
  std::map<std::string, std::string> functionAttributes;

  /// The vector unit, as `cpu::MachineAttr` explains it.
  bool scalable = false;
  unsigned registerBits = 128;
  unsigned registers = 16;
  unsigned maxGroup = 2;
  bool slowMasks = false;
  unsigned maxFields = 4;
  /// The text of a `#cpu.costs`, or empty for typical costs.
  std::string costs;

  /// The block of `#cpu.vector_fma`, the microkernel that every processor has.
  unsigned matmulRows = 6;
  unsigned matmulGroup = 2;
  /// Microkernels to prefer to that one, each as the text of its attribute.
  std::vector<std::string> microkernels;

  /// Whether it computes on f16, in scalars and in vectors.
  bool hasHalves = false;
  /// Whether float-to-integer conversions must not use truncating instructions.
  bool avoidsTruncation = false;
  /// Whether to skip LLVM's scheduler before register allocation. With few and
  /// large register groups, hoisting one load too many spills in the hot loop.
  bool keepsInstructionOrder = false;
  /// Whether it has prefetch instructions that are worth their slots.
  bool prefetches = false;

  /// Which of "f16" and "bf16" it converts to and from f32 in one instruction,
  /// in vectors and in scalars.
  llvm::SmallVector<std::string> vectorConversions;
  llvm::SmallVector<std::string> scalarConversions;
  /// Whether it multiplies bf16 and adds to f32 in one instruction.
  bool widensBf16 = false;

  /// Its inline assembly, as the options of `convert-linalg-to-loops` explain.
  llvm::SmallVector<std::string> scalarConstraints = {"r", "i"};
  llvm::SmallVector<std::string> vectorConstraints;
  std::string vectorSetup;

  /// Its own passes over each function, once LLVM's optimizer has run.
  llvm::SmallVector<KernelPass> llvmPasses;
};

class CpuTarget : public Target {
public:
  OptionTable getOwnOptions() const override { return getCpuOptions(); }
  void registerDialects(mlir::DialectRegistry &registry) const override;
  Stages getStages() const override;

  /// The processor that `--cpu` and `--features` choose.
  virtual llvm::Expected<Processor>
  getProcessor(const CompileOptions &options) const = 0;

protected:
  using ProcessorPasses = void (*)(mlir::OpPassManager &, const Processor &,
                                   const CompileOptions &);
  using MachineStep = mlir::LogicalResult (*)(Compilation &, const Processor &,
                                              llvm::TargetMachine &);

  /// The two halves of a stage, for the processor that the options choose.
  PipelineBuilder bindProcessor(ProcessorPasses addPasses) const;
  StageFunction bindMachine(MachineStep step) const;

  /// What LLVM makes of a processor's name and features, or an error if it
  /// does not know one of them.
  static llvm::Expected<std::unique_ptr<llvm::MCSubtargetInfo>>
  describeSubtarget(const MachineDescription &machine);
};

/// Makes the passes of the CPU pipeline known by name.
void registerCpuPasses();

} // namespace tilewright
