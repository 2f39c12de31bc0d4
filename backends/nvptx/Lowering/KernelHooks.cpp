// The kernel's ABI, and its lanes. The run-time arguments come in order, and
// then the pointer to the message log.

#include "backends/nvptx/Lowering/Hooks.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

namespace tilewright::nvptx {

static constexpr uint32_t kAllLanes = UINT32_MAX;

/// PTX names are ASCII, start with a letter, and avoid a few words.
static std::string getEntryName(llvm::StringRef name) {
  std::string entry;
  for (char letter : name) {
    if (llvm::isAlnum(letter) || letter == '_')
      entry += letter;
    else
      entry += "_" + llvm::toHex(llvm::StringRef(&letter, 1));
  }
  bool isAllowed = !entry.empty() && !llvm::isDigit(entry.front()) &&
                   !llvm::is_contained(
                       {"_", "WARP_SZ", "function_name", "inlined_at"}, entry);
  return isAllowed ? entry : "kernel_" + entry;
}

llvm::Function *Hooks::createKernel(llvm::Module &module, llvm::StringRef name,
                                    ArrayRef<llvm::Type *> parameters) {
  Builder b(module);
  llvm::SmallVector<llvm::Type *> types(parameters);
  types.push_back(b.getPtrTy(simt::kGlobalAddressSpace));
  llvm::Function *kernel = llvm::Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), types, /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, getEntryName(name), module);
  kernel->setCallingConv(llvm::CallingConv::PTX_Kernel);
  kernel->setDoesNotThrow();
  kernel->addFnAttr("nvvm.reqntid", std::to_string(lanes));
  return kernel;
}

Value *Hooks::getMessageLog(llvm::Function &kernel) {
  return kernel.getArg(kernel.arg_size() - 1);
}

/// `__assertfail` is a system call of the PTX Writer's Guide to
/// Interoperability. It takes the size of a character last.
void Hooks::reportToDriver(Builder &b, const MessageSite &assertion) {
  llvm::Function &kernel = *b.GetInsertBlock()->getParent();
  auto makeText = [&](llvm::StringRef text) {
    return b.CreateAddrSpaceCast(
        b.CreateGlobalString(text, "__tilewright_text",
                             simt::kGlobalAddressSpace),
        b.getPtrTy());
  };
  b.runIf(b.CreateIsNull(getMessageLog(kernel)), [&] {
    llvm::FunctionCallee fail = kernel.getParent()->getOrInsertFunction(
        "__assertfail", b.getVoidTy(), b.getPtrTy(), b.getPtrTy(),
        b.getInt32Ty(), b.getPtrTy(), b.getInt64Ty());
    b.CreateCall(fail, {makeText(assertion.text), makeText(assertion.file),
                        b.getInt32(assertion.line), makeText(kernel.getName()),
                        b.getInt64(1)});
  });
}

Value *Hooks::getThreadId(Builder &b) {
  llvm::CallInst *id =
      b.CreateIntrinsic(intrinsic::nvvm_read_ptx_sreg_tid_x, {});
  id->addRangeRetAttr({llvm::APInt(32, 0), llvm::APInt(32, lanes)});
  return id;
}

Value *Hooks::getProgramId(Builder &b, unsigned axis) {
  static constexpr std::array kByAxis = {intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                                         intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                         intrinsic::nvvm_read_ptx_sreg_ctaid_z};
  return b.CreateIntrinsic(kByAxis[axis], {});
}

Value *Hooks::getNumPrograms(Builder &b, unsigned axis) {
  static constexpr std::array kByAxis = {
      intrinsic::nvvm_read_ptx_sreg_nctaid_x,
      intrinsic::nvvm_read_ptx_sreg_nctaid_y,
      intrinsic::nvvm_read_ptx_sreg_nctaid_z};
  return b.CreateIntrinsic(kByAxis[axis], {});
}

/// The one barrier orders every memory.
void Hooks::emitBarrier(Builder &b, simt::Fence /*fence*/) {
  b.CreateIntrinsic(intrinsic::nvvm_barrier_cta_sync_aligned_all,
                    {b.getInt32(0)});
}

static Value *shuffle(Builder &b, intrinsic::ID mode, Value *word,
                      Value *source) {
  return b.CreateIntrinsic(mode, {b.getInt32(kAllLanes), word, source,
                                  /*lastLane=*/b.getInt32(kWarpSize - 1)});
}

Value *Hooks::readLane(Builder &b, Value *word, Value *lane) {
  return shuffle(b, intrinsic::nvvm_shfl_sync_idx_i32, word, lane);
}

Value *Hooks::readPartner(Builder &b, Value *word, uint32_t bit,
                          uint32_t /*irrelevant*/) {
  return shuffle(b, intrinsic::nvvm_shfl_sync_bfly_i32, word, b.getInt32(bit));
}

Value *Hooks::anyLane(Builder &b, Value *condition) {
  return b.CreateIntrinsic(intrinsic::nvvm_vote_any_sync,
                           {b.getInt32(kAllLanes), condition});
}

} // namespace tilewright::nvptx
