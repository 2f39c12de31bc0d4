#include "backends/amdgpu/Lowering/Workarounds.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Pass.h"

namespace tilewright::amdgpu {

static bool isNarrowBufferLoad(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call &&
         call->getIntrinsicID() ==
             llvm::Intrinsic::amdgcn_raw_ptr_buffer_load &&
         call->getType()->getPrimitiveSizeInBits() < 32;
}

static bool pinNarrowLoads(llvm::BasicBlock &block) {
  bool hasChanged = false;
  llvm::SmallVector<llvm::Value *> loads;
  for (llvm::Instruction &instruction : block) {
    if (isNarrowBufferLoad(instruction))
      loads.push_back(&instruction);
    if (loads.empty() || !instruction.mayWriteToMemory())
      continue;
    llvm::IRBuilder<> b(&instruction);
    for (llvm::Value *load : loads)
      b.CreateIntrinsic(b.getVoidTy(), llvm::Intrinsic::fake_use, {load});
    loads.clear();
    hasChanged = true;
  }
  return hasChanged;
}

namespace {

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
    bool hasChanged = false;
    for (llvm::BasicBlock &block : function)
      hasChanged |= pinNarrowLoads(block);
    return hasChanged;
  }

private:
  static inline char identity = 0;
};

} // namespace

/// It comes last, because LLVM's own passes move loads between blocks.
AddedPass getNarrowLoadPinning() {
  return {"AMDGPU DAG->DAG Pattern Instruction Selection",
          [] { return new NarrowLoadPinning; }};
}

} // namespace tilewright::amdgpu
