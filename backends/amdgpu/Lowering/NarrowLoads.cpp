#include "backends/amdgpu/Lowering/Workarounds.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

namespace tilewright::amdgpu {

static bool isNarrowBufferLoad(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call &&
         call->getIntrinsicID() ==
             llvm::Intrinsic::amdgcn_raw_ptr_buffer_load &&
         call->getType()->getPrimitiveSizeInBits() < 32;
}

void pinNarrowLoads(llvm::BasicBlock &block) {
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
  }
}

} // namespace tilewright::amdgpu
