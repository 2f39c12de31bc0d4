// The kernel's ABI, which is upstream Triton's: the run-time arguments in
// order, and then two pointers that may be null. The first of those is our
// message log, and the second is unused.

#include "backends/amdgpu/Lowering/Hooks.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"

namespace tilewright::amdgpu {

static constexpr unsigned kTrailingPointers = 2;

llvm::Function *Hooks::createKernel(llvm::Module &module, llvm::StringRef name,
                                    ArrayRef<llvm::Type *> parameters) {
  Builder b(module);
  llvm::SmallVector<llvm::Type *> types(parameters);
  types.append(kTrailingPointers, b.getPtrTy(simt::kGlobalAddressSpace));
  llvm::Function *kernel = llvm::Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), types, /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, name, module);
  kernel->setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
  kernel->setDoesNotThrow();
  kernel->setDoesNotRecurse();
  if (chip.hasKernargPreload)
    for (unsigned index = 0; index < parameters.size(); ++index)
      kernel->addParamAttr(index, llvm::Attribute::InReg);

  kernel->addFnAttr("amdgpu-flat-work-group-size",
                    llvm::formatv("1,{0}", workgroupSize).str());
  kernel->addFnAttr("uniform-work-group-size", "true");
  auto size = [&](unsigned lanes) {
    return llvm::ConstantAsMetadata::get(b.getInt32(lanes));
  };
  kernel->setMetadata(
      "reqd_work_group_size",
      llvm::MDNode::get(module.getContext(),
                        {size(workgroupSize), size(1), size(1)}));
  return kernel;
}

Value *Hooks::getMessageLog(llvm::Function &kernel) {
  return kernel.getArg(kernel.arg_size() - kTrailingPointers);
}

Value *Hooks::getThreadId(Builder &b) {
  llvm::CallInst *id = b.CreateIntrinsic(intrinsic::amdgcn_workitem_id_x, {});
  id->addRangeRetAttr({llvm::APInt(32, 0), llvm::APInt(32, workgroupSize)});
  return id;
}

Value *Hooks::getProgramId(Builder &b, unsigned axis) {
  static constexpr std::array kByAxis = {intrinsic::amdgcn_workgroup_id_x,
                                         intrinsic::amdgcn_workgroup_id_y,
                                         intrinsic::amdgcn_workgroup_id_z};
  return b.CreateIntrinsic(kByAxis[axis], {});
}

/// The hidden arguments of code object version 5 start with the three counts.
Value *Hooks::getNumPrograms(Builder &b, unsigned axis) {
  Value *hidden = b.CreateIntrinsic(intrinsic::amdgcn_implicitarg_ptr, {});
  return b.CreateLoad(b.getInt32Ty(), b.CreateConstInBoundsGEP1_32(
                                          b.getInt32Ty(), hidden, axis));
}

void Hooks::emitBarrier(Builder &b, simt::Fence fence) {
  llvm::LLVMContext &context = b.getContext();
  auto emitFence = [&](llvm::AtomicOrdering order) {
    llvm::FenceInst *instruction =
        b.CreateFence(order, context.getOrInsertSyncScopeID("workgroup"));
    // This lets global loads stay in flight across the barrier.
    if (fence == simt::Fence::Shared)
      instruction->setMetadata(llvm::LLVMContext::MD_mmra,
                               llvm::MMRAMetadata::getTagMD(
                                   context, "amdgpu-synchronize-as", "local"));
  };
  emitFence(llvm::AtomicOrdering::Release);
  // Some fences leave stores in flight, as this program's waves see them
  // anyway. But one wave may go on to tell other programs that they are done.
  constexpr uint32_t kNoVectorMemoryInFlight = 0x0f70;
  if (fence == simt::Fence::All && chip.fenceLeavesStoresInFlight)
    b.CreateIntrinsic(intrinsic::amdgcn_s_waitcnt,
                      {b.getInt32(kNoVectorMemoryInFlight)});
  b.CreateIntrinsic(intrinsic::amdgcn_s_barrier, {});
  emitFence(llvm::AtomicOrdering::Acquire);
}

} // namespace tilewright::amdgpu
