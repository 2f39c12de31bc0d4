// What the shared lowering of GPU IR needs to know about an AMD chip.

#pragma once

#include "backends/amdgpu/Chip.h"
#include "backends/common/gpu/DeviceLibrary.h"
#include "conversion/GPUToLLVM/TargetHooks.h"

namespace tilewright::amdgpu {

using llvm::ArrayRef;
using llvm::Value;
using simt::Builder;
using simt::Values;
namespace intrinsic = llvm::Intrinsic;

class Hooks final : public simt::TargetHooks {
public:
  /// `allowsFlushing` is the option `allow_flush_denorm`.
  Hooks(const Chip &chip, unsigned numWarps, DeviceLibrary &ocml,
        bool allowsFlushing)
      : chip(chip), workgroupSize(numWarps * chip.waveSize), ocml(ocml),
        allowsFlushing(allowsFlushing) {}

  // KernelHooks.cpp
  llvm::Function *createKernel(llvm::Module &module, llvm::StringRef name,
                               ArrayRef<llvm::Type *> parameters) override;
  Value *getMessageLog(llvm::Function &kernel) override;
  Value *getThreadId(Builder &b) override;
  Value *getProgramId(Builder &b, unsigned axis) override;
  Value *getNumPrograms(Builder &b, unsigned axis) override;
  void emitBarrier(Builder &b, simt::Fence fence) override;

  // LaneHooks.cpp
  Value *readLane(Builder &b, Value *word, Value *lane) override;
  Value *readPartner(Builder &b, Value *word, uint32_t bit,
                     uint32_t irrelevant) override;
  std::optional<std::pair<Value *, Value *>>
  swapWithPartner(Builder &b, Value *first, Value *second,
                  uint32_t bit) override;
  Value *markUniform(Builder &b, Value *word) override;
  std::optional<Values> reduceWarp(Builder &b, ArrayRef<Value *> tuple,
                                   simt::Combiner combine) override;
  Value *anyLane(Builder &b, Value *condition) override;

  // MemoryHooks.cpp
  bool hasBufferAccess() const override { return true; }
  Value *loadBuffer(Builder &b, const simt::BufferAccess &access,
                    llvm::Type *type) override;
  void storeBuffer(Builder &b, const simt::BufferAccess &access,
                   Value *value) override;
  std::optional<simt::CooperativeLoad>
  planCooperativeLoad(const ttg::LinearLayout &offsets,
                      unsigned bitWidth) override;
  llvm::StringRef getScopeName(tt::MemSyncScope scope) override;

  // MathHooks.cpp
  bool hasPackedArithmetic(llvm::Type *type) const override;
  bool hasBf16Rounding() const override { return chip.hasBf16Rounding; }
  Value *emitFlushingExp2(Builder &b, Value *x) override;
  bool hasInlineLogarithms() const override { return true; }
  Value *callMathLibrary(Builder &b, tt::MathSymbol symbol,
                         ArrayRef<Value *> operands,
                         llvm::Type *resultType) override;
  std::optional<Values> decodeFp8(Builder &b, ArrayRef<Value *> bytes,
                                  mlir::Type type) override;
  std::optional<Values> encodeFp8(Builder &b, ArrayRef<Value *> floats,
                                  mlir::Type type) override;

  // MatrixHooks.cpp
  std::optional<simt::DotInstruction>
  getDotInstruction(mlir::Operation *dot) override;
  unsigned getAccumulatorRun(mlir::RankedTensorType type) override;

private:
  const Chip &chip;
  unsigned workgroupSize;
  DeviceLibrary &ocml;
  bool allowsFlushing;
};

} // namespace tilewright::amdgpu
