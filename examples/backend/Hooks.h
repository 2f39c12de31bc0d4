// The chip's ABI and instructions, for the shared translation to LLVM IR.

#pragma once

#include "Toy.h"

#include "conversion/GPUToLLVM/TargetHooks.h"

namespace toy {

class Hooks : public tilewright::simt::TargetHooks {
  using Builder = tilewright::simt::Builder;
  using Value = llvm::Value;

public:
  explicit Hooks(unsigned numWarps) : numWarps(numWarps) {}

  /// The chip has no message log, so a kernel that asks for one is refused.
  bool needsMessageLog = false;

  llvm::Function *createKernel(llvm::Module &module, llvm::StringRef /*name*/,
                               llvm::ArrayRef<llvm::Type *> types) override {
    Builder b(module);
    auto declare = [&](llvm::StringRef name, llvm::ArrayRef<llvm::Type *> own) {
      llvm::SmallVector<llvm::Type *> parameters(own);
      parameters.push_back(b.getPtrTy());
      return llvm::Function::Create(
          llvm::FunctionType::get(b.getVoidTy(), parameters, false),
          llvm::GlobalValue::ExternalLinkage, name, module);
    };
    llvm::Function *kernel = declare("toy_kernel", types);
    warp = kernel->getArg(types.size());

    // The entry point reads each argument from its slot.
    llvm::Function *entry = declare(kEntrySymbol, b.getPtrTy());
    b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", entry));
    llvm::SmallVector<Value *> arguments;
    for (auto [slot, type] : llvm::enumerate(types))
      arguments.push_back(b.CreateLoad(
          type, b.CreateConstGEP1_64(b.getInt64Ty(), entry->getArg(0), slot)));
    arguments.push_back(entry->getArg(1));
    b.CreateCall(kernel, arguments);
    b.CreateRetVoid();

    module.getOrInsertGlobal(kNumWarpsSymbol, b.getInt32Ty())
        ->setInitializer(b.getInt32(numWarps));
    return kernel;
  }

  Value *getMessageLog(llvm::Function & /*kernel*/) override {
    needsMessageLog = true;
    return llvm::Constant::getNullValue(warp->getType());
  }

  Value *getThreadId(Builder &b) override {
    return read(b, b.getInt32Ty(), offsetof(Warp, id));
  }
  Value *getProgramId(Builder &b, unsigned axis) override {
    return read(b, b.getInt32Ty(),
                offsetof(Warp, programId) + (axis * sizeof(uint32_t)));
  }
  Value *getNumPrograms(Builder &b, unsigned axis) override {
    return read(b, b.getInt32Ty(),
                offsetof(Warp, grid) + (axis * sizeof(uint32_t)));
  }
  void emitBarrier(Builder &b, tilewright::simt::Fence) override {
    b.CreateCall(llvm::FunctionType::get(b.getVoidTy(), b.getPtrTy(), false),
                 read(b, b.getPtrTy(), offsetof(Warp, wait)), warp);
  }
  llvm::StringRef getScopeName(tilewright::tt::MemSyncScope) override {
    return "";
  }
  bool hasBf16Rounding() const override { return false; }

  // A warp has only one lane.
  Value *readLane(Builder &, Value *word, Value *) override { return word; }
  Value *readPartner(Builder &, Value *word, uint32_t, uint32_t) override {
    return word;
  }
  Value *anyLane(Builder &, Value *condition) override { return condition; }

private:
  Value *read(Builder &b, llvm::Type *type, uint64_t offset) const {
    return b.CreateLoad(type, b.CreatePtrAdd(warp, b.getInt64(offset)));
  }

  unsigned numWarps;
  Value *warp = nullptr;
};

} // namespace toy
