// Buffer instructions, transposing LDS reads and scopes.
//
// A buffer instruction adds an unsigned 32-bit offset to the base in its
// descriptor, and drops the lanes whose offset is past the descriptor's size.
// So a mask costs one select.

#include "backends/amdgpu/Lowering/Hooks.h"

#include "conversion/GPUToLLVM/GlobalAccess.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"

namespace tilewright::amdgpu {

using ttg::Input;

static constexpr unsigned kDescriptorAddressSpace = 8;
/// Every chip's immediate offset holds the numbers below this.
static constexpr uint32_t kImmediateLimit = 4096;

/// The bits that ask for streaming or for a scope.
static uint32_t getCachePolicy(const Chip &chip, tt::CacheModifier cache) {
  const CachePolicy &bits = chip.cachePolicy;
  if (std::optional<tt::MemSyncScope> scope = simt::getCoherenceScope(cache))
    return scope == tt::MemSyncScope::GPU ? bits.gpuScope : bits.systemScope;
  return cache == tt::CacheModifier::CS ? bits.streaming : 0;
}

/// The size of a descriptor, which is also the offset of a masked lane. Adding
/// an immediate and the access's own `bytes` to it must not wrap around.
static uint32_t getBufferSize(const simt::BufferAccess &access,
                              uint32_t bytes) {
  return access.isNearBase ? 1U << 31 : 0U - (2 * bytes);
}

/// The lane's offset where `mask` holds, and elsewhere one past `size`.
static Value *getMaskedOffset(Builder &b, const simt::BufferAccess &access,
                              Value *mask, uint32_t size) {
  uint32_t immediate =
      access.isNearBase ? access.displacement % kImmediateLimit : 0;
  Value *offset =
      b.CreateAdd(access.offset, b.getInt32(access.displacement - immediate));
  return b.CreateNUWAdd(b.CreateSelect(mask, offset, b.getInt32(size)),
                        b.getInt32(immediate));
}

/// The operands that buffer loads and stores of `type` have in common.
static Values getBufferOperands(Builder &b, const Chip &chip,
                                const simt::BufferAccess &access,
                                llvm::Type *type) {
  uint32_t size = getBufferSize(access, b.getBitWidth(type) / 8);
  // A mask that all lanes share empties the buffer, at no cost to any lane.
  Value *bufferMask = access.isMaskUniform ? access.mask : b.getTrue();
  Value *laneMask = access.isMaskUniform ? b.getTrue() : access.mask;
  Value *records = b.CreateSelect(bufferMask, b.getInt32(size), b.getInt32(0));
  Value *descriptor = b.CreateIntrinsic(b.getPtrTy(kDescriptorAddressSpace),
                                        intrinsic::amdgcn_make_buffer_rsrc,
                                        {access.base, /*stride=*/b.getInt16(0),
                                         b.CreateZExt(records, b.getInt64Ty()),
                                         b.getInt32(chip.descriptorFlags)});
  // Some chips check the range by subtracting this from the size.
  Value *scalarOffset = b.getInt32(0);
  if (access.scalarOffset)
    scalarOffset =
        b.CreateSelect(bufferMask, access.scalarOffset, scalarOffset);
  return {descriptor, getMaskedOffset(b, access, laneMask, size), scalarOffset,
          b.getInt32(getCachePolicy(chip, access.cache))};
}

/// Buffer instructions move integers of up to 32 bits, and vectors of words.
static llvm::Type *getBufferType(Builder &b, llvm::Type *type) {
  return b.getPackedType(b.getInt8Ty(), b.getBitWidth(type) / 8);
}

Value *Hooks::loadBuffer(Builder &b, const simt::BufferAccess &access,
                         llvm::Type *type) {
  return b.CreateBitCast(
      b.CreateIntrinsic(getBufferType(b, type),
                        intrinsic::amdgcn_raw_ptr_buffer_load,
                        getBufferOperands(b, chip, access, type)),
      type);
}

void Hooks::storeBuffer(Builder &b, const simt::BufferAccess &access,
                        Value *value) {
  Values operands = {
      b.CreateBitCast(value, getBufferType(b, value->getType()))};
  llvm::append_range(operands,
                     getBufferOperands(b, chip, access, value->getType()));
  b.CreateIntrinsic(b.getVoidTy(), intrinsic::amdgcn_raw_ptr_buffer_store,
                    operands);
}

/// A row of 16 lanes reads 64 bits each, as a matrix of 16 columns that fills
/// row by row. Each lane then receives one column. So the low bits of a lane's
/// number must step along neighbouring elements, and the lanes that ask for the
/// rows are those of the first registers.
std::optional<simt::CooperativeLoad>
Hooks::planCooperativeLoad(const ttg::LinearLayout &offsets,
                           unsigned bitWidth) {
  constexpr unsigned kRowBits = 4;
  if (!chip.hasTransposingLdsRead || (bitWidth != 8 && bitWidth != 16))
    return std::nullopt;
  unsigned elements = 64 / bitWidth;
  unsigned runBits = llvm::Log2_32(elements);
  ArrayRef<uint32_t> registers = offsets.getBases(Input::Register);
  ArrayRef<uint32_t> lanes = offsets.getBases(Input::Lane);
  ArrayRef<uint32_t> warps = offsets.getBases(Input::Warp);
  for (unsigned bit = 0; bit < runBits; ++bit)
    if (lanes[bit] != 1U << bit)
      return std::nullopt;
  uint32_t otherBits = ttg::uniteBases(registers) | ttg::uniteBases(warps) |
                       ttg::uniteBases(lanes.drop_front(runBits));
  if (registers.size() < runBits || otherBits % elements != 0)
    return std::nullopt;

  ttg::Bases askingRegisters(lanes.take_front(runBits));
  llvm::append_range(askingRegisters, registers.drop_front(runBits));
  ttg::Bases askingLanes(lanes.slice(runBits, kRowBits - runBits));
  llvm::append_range(askingLanes, registers.take_front(runBits));
  llvm::append_range(askingLanes, lanes.drop_front(kRowBits));
  auto emit = [bitWidth](Builder &b, Value *address) -> Value * {
    if (bitWidth == 8)
      return b.CreateIntrinsic(llvm::FixedVectorType::get(b.getInt32Ty(), 2),
                               intrinsic::amdgcn_ds_read_tr8_b64, {address});
    return b.CreateIntrinsic(llvm::FixedVectorType::get(b.getInt16Ty(), 4),
                             intrinsic::amdgcn_ds_read_tr16_b64, {address});
  };
  return simt::CooperativeLoad{
      ttg::LinearLayout::inRegisters(offsets.getShape(), askingRegisters,
                                     askingLanes, warps),
      elements, emit};
}

llvm::StringRef Hooks::getScopeName(tt::MemSyncScope scope) {
  switch (scope) {
  case tt::MemSyncScope::CTA:
    return "workgroup";
  case tt::MemSyncScope::GPU:
    return "agent";
  case tt::MemSyncScope::SYSTEM:
    return "";
  }
  llvm_unreachable("unknown scope");
}

} // namespace tilewright::amdgpu
