// LLVM gives a scope only to atomic accesses, so a coherent access is made of
// relaxed atomic pieces.

#include "conversion/GPUToLLVM/GlobalAccess.h"

namespace tilewright::simt {

static constexpr unsigned kWidestAtomicBits = 64;

std::optional<tt::MemSyncScope> getCoherenceScope(tt::CacheModifier cache) {
  switch (cache) {
  case tt::CacheModifier::CG:
    return tt::MemSyncScope::GPU;
  case tt::CacheModifier::WT:
  case tt::CacheModifier::CV:
    return tt::MemSyncScope::SYSTEM;
  default:
    return std::nullopt;
  }
}

static llvm::Align getOwnAlignment(Builder &b, llvm::Type *type) {
  return llvm::Align(b.getBitWidth(type) / 8);
}

static void applyStreamingHint(llvm::Instruction *access,
                               tt::CacheModifier cache) {
  if (cache != tt::CacheModifier::CS)
    return;
  llvm::LLVMContext &context = access->getContext();
  auto *one = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), 1);
  access->setMetadata(
      llvm::LLVMContext::MD_nontemporal,
      llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(one)));
}

static llvm::Type *getAtomicPieceType(Builder &b, llvm::Type *whole) {
  return b.getIntNTy(std::min(b.getBitWidth(whole), kWidestAtomicBits));
}

Value *loadGlobal(Builder &b, TargetHooks &target, llvm::Type *type,
                  Value *pointer, tt::CacheModifier cache, bool isVolatile) {
  std::optional<tt::MemSyncScope> scope = getCoherenceScope(cache);
  // A volatile load has the widest scope already.
  if (!scope || isVolatile) {
    llvm::LoadInst *load = b.CreateAlignedLoad(
        type, pointer, getOwnAlignment(b, type), isVolatile);
    applyStreamingHint(load, cache);
    return load;
  }
  llvm::Type *piece = getAtomicPieceType(b, type);
  Values pieces;
  for (unsigned index : llvm::seq(b.getBitWidth(type) / b.getBitWidth(piece))) {
    llvm::LoadInst *load =
        b.CreateAlignedLoad(piece, b.CreateConstGEP1_32(piece, pointer, index),
                            getOwnAlignment(b, piece));
    load->setAtomic(llvm::AtomicOrdering::Monotonic,
                    target.getScope(b, *scope));
    pieces.push_back(load);
  }
  return b.CreateBitCast(b.buildVector(pieces), type);
}

void storeGlobal(Builder &b, TargetHooks &target, Value *value, Value *pointer,
                 tt::CacheModifier cache) {
  std::optional<tt::MemSyncScope> scope = getCoherenceScope(cache);
  if (!scope) {
    llvm::Align alignment = getOwnAlignment(b, value->getType());
    return applyStreamingHint(b.CreateAlignedStore(value, pointer, alignment),
                              cache);
  }
  llvm::Type *piece = getAtomicPieceType(b, value->getType());
  for (auto [index, bits] : llvm::enumerate(b.unpack(value, piece)))
    b.CreateAlignedStore(bits, b.CreateConstGEP1_32(piece, pointer, index),
                         getOwnAlignment(b, piece))
        ->setAtomic(llvm::AtomicOrdering::Monotonic,
                    target.getScope(b, *scope));
}

} // namespace tilewright::simt
