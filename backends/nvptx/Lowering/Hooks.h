// What the shared lowering of GPU IR needs to know about an NVIDIA chip.

#pragma once

#include "backends/common/gpu/DeviceLibrary.h"
#include "backends/nvptx/Chip.h"
#include "conversion/GPUToLLVM/TargetHooks.h"

namespace tilewright::nvptx {

using llvm::ArrayRef;
using llvm::Value;
using simt::Builder;
using simt::Values;
namespace intrinsic = llvm::Intrinsic;

class Hooks final : public simt::TargetHooks {
public:
  Hooks(const Chip &chip, unsigned numWarps, DeviceLibrary &libdevice)
      : chip(chip), lanes(numWarps * kWarpSize), libdevice(libdevice) {}

  // KernelHooks.cpp
  llvm::Function *createKernel(llvm::Module &module, llvm::StringRef name,
                               ArrayRef<llvm::Type *> parameters) override;
  Value *getMessageLog(llvm::Function &kernel) override;
  void reportToDriver(Builder &b, const MessageSite &assertion) override;
  Value *getThreadId(Builder &b) override;
  Value *getProgramId(Builder &b, unsigned axis) override;
  Value *getNumPrograms(Builder &b, unsigned axis) override;
  void emitBarrier(Builder &b, simt::Fence fence) override;
  Value *readLane(Builder &b, Value *word, Value *lane) override;
  Value *readPartner(Builder &b, Value *word, uint32_t bit,
                     uint32_t irrelevant) override;
  Value *anyLane(Builder &b, Value *condition) override;

  // MemoryHooks.cpp
  bool hasPredicatedAccess() const override { return true; }
  Value *loadIf(Builder &b, Value *mask, Value *pointer, Value *other,
                tt::CacheModifier cache) override;
  void storeIf(Builder &b, Value *mask, Value *pointer, Value *value,
               tt::CacheModifier cache) override;
  std::optional<simt::CooperativeLoad>
  planCooperativeLoad(const ttg::LinearLayout &offsets,
                      unsigned bitWidth) override;
  bool startCopy(Builder &b, Value *to, Value *from, unsigned bytes,
                 Value *mask) override;
  void commitCopies(Builder &b) override;
  void waitForCopies(Builder &b, unsigned pending) override;
  llvm::StringRef getScopeName(tt::MemSyncScope scope) override;
  Value *emitAtomicUpdate(Builder &b, llvm::AtomicRMWInst::BinOp kind,
                          Value *pointer, Value *operand,
                          tt::MemSyncScope scope) override;

  // MathHooks.cpp
  bool hasPackedArithmetic(llvm::Type *type) const override;
  Value *emitFlushingExp2(Builder &b, Value *x) override;
  Value *callMathLibrary(Builder &b, tt::MathSymbol symbol,
                         ArrayRef<Value *> operands,
                         llvm::Type *resultType) override;
  std::optional<Values> encodeFp8(Builder &b, ArrayRef<Value *> floats,
                                  mlir::Type type) override;
  std::optional<simt::DotInstruction>
  getDotInstruction(mlir::Operation *dot) override;

private:
  const Chip &chip;
  unsigned lanes;
  DeviceLibrary &libdevice;
};

} // namespace tilewright::nvptx
