#include "backends/amdgpu/Lowering/CodeGenerator.h"

#include "backends/amdgpu/Lowering/Interleaving.h"
#include "conversion/GPUToLLVM/SinkSharedLoads.h"
#include "core/compile/codegen/CodeGen.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/TargetSelect.h"

namespace tilewright::amdgpu {

std::unique_ptr<llvm::TargetMachine> createMachine(const Chip &chip,
                                                   bool optimizes) {
  [[maybe_unused]] static const bool isInitialized = [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    return true;
  }();
  MachineDescription description;
  description.triple = "amdgcn-amd-amdhsa";
  description.cpu = chip.name;
  if (chip.avoidsTrue16)
    description.features = "-real-true16";
  // LLVM would turn two multiply-adds of f16 factors into a dot instruction.
  if (chip.flushesDenormalFactors)
    description.features = "-dot10-insts";
  if (!optimizes)
    description.optLevel = llvm::CodeGenOptLevel::None;
  return llvm::cantFail(createTargetMachine(description));
}

void limitSchedulingRegions(llvm::Function &kernel) {
  constexpr size_t kRegionLength = 1000;
  for (llvm::BasicBlock &block : kernel) {
    llvm::SmallVector<llvm::Instruction *> work;
    for (llvm::Instruction &instruction :
         llvm::make_range(block.getFirstInsertionPt(), block.end()))
      if (!simt::isRepacking(instruction))
        work.push_back(&instruction);
    size_t regions = work.size() / kRegionLength;
    for (size_t region = 1; region < regions; ++region) {
      llvm::IRBuilder<> b(work[region * work.size() / regions]);
      b.CreateIntrinsic(llvm::Intrinsic::amdgcn_sched_barrier,
                        {/*mayCross=*/b.getInt32(0)});
    }
  }
}

llvm::SmallVector<llvm::StringRef> getSkippedPasses(const llvm::Module &module,
                                                    const Chip &chip) {
  // It is slow, and we have no variables to track.
  llvm::SmallVector<llvm::StringRef> skipped = {"Live DEBUG_VALUE analysis"};
  // The others do not run without optimization.
  if (module.begin()->hasOptNone())
    return skipped;
  // The builder has put sums in the form that these look for. The first would
  // also take an index that wraps around for one that does not.
  skipped.append({"Straight line strength reduction", "Nary reassociation"});
  // LLVM 22 would sink a load past a barrier, and a WMMA or a scaled MFMA into
  // a branch that only some lanes take, which loses the others' operands.
  skipped.push_back("Machine code sinking");
  // It would also move prefetching loads down to their uses.
  if (hasInterleavedWork(*module.begin()))
    skipped.push_back("Code sinking");
  // It would move a spill buffer to LDS, even to more than a workgroup can
  // have.
  skipped.push_back("AMDGPU Promote Alloca");
  if (chip.avoidsDppCombining)
    skipped.push_back("GCN DPP Combine");
  return skipped;
}

} // namespace tilewright::amdgpu
