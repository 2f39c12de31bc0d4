#include "backends/amdgpu/Lowering/Workarounds.h"

#include "llvm/CodeGen/MachineFunctionPass.h"

namespace tilewright::amdgpu {

/// It must keep the blocks and edges.
using MachineTransform = std::function<void(llvm::MachineFunction &)>;

namespace {

class MachineTransformPass : public llvm::MachineFunctionPass {
public:
  MachineTransformPass(llvm::StringRef name, MachineTransform transform)
      : MachineFunctionPass(identity), name(name),
        transform(std::move(transform)) {}

  llvm::StringRef getPassName() const override { return name; }

  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
    usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(llvm::MachineFunction &function) override {
    transform(function);
    return true;
  }

private:
  static inline char identity = 0;
  llvm::StringRef name;
  MachineTransform transform;
};

class NarrowLoadPinning : public llvm::FunctionPass {
public:
  NarrowLoadPinning() : FunctionPass(identity) {}

  llvm::StringRef getPassName() const override {
    return "amdg-pin-narrow-loads";
  }

  /// No analysis minds a use that does nothing.
  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
    usage.setPreservesAll();
  }

  bool runOnFunction(llvm::Function &function) override {
    llvm::for_each(function, pinNarrowLoads);
    return true;
  }

private:
  static inline char identity = 0;
};

} // namespace

/// `--print-ir-after` knows the pass as `name`.
static auto makeMachinePass(llvm::StringRef name,
                            const MachineTransform &transform) {
  return [=] { return new MachineTransformPass(name, transform); };
}

llvm::SmallVector<AddedPass> getWorkarounds(const Chip &chip) {
  auto completeForChip = [&chip](llvm::MachineFunction &function) {
    completeWaitStates(function, chip);
  };
  return {
      // As late as can be, because LLVM's own passes move loads between blocks.
      {"AMDGPU DAG->DAG Pattern Instruction Selection",
       [] { return new NarrowLoadPinning; }},
      {"SI Fix SGPR copies",
       makeMachinePass("amdg-remove-scalar-fences", removeScalarFences)},
      {"SI Fix SGPR copies",
       makeMachinePass("amdg-repair-divergent-shifts", repairDivergentShifts)},
      {"SI insert wait instructions",
       makeMachinePass("amdg-pin-fence-waits", pinFenceWaits)},
      // That pass directly follows the one that inserts LLVM's own wait states.
      {"AMDGPU Insert waits for SGPR read hazards",
       makeMachinePass("amdg-complete-wait-states", completeForChip)}};
}

unsigned findMachineOpcode(const llvm::TargetInstrInfo &instructions,
                           llvm::StringRef name) {
  for (unsigned opcode : llvm::seq(instructions.getNumOpcodes()))
    if (instructions.getName(opcode) == name)
      return opcode;
  llvm::reportFatalInternalError("LLVM has no AMDGPU opcode " + name);
}

} // namespace tilewright::amdgpu
