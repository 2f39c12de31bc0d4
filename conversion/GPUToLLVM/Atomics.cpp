// Atomics on global memory.
//
// An atomic speaks for the whole program: what any of its warps wrote before is
// released, and all of them acquire. So the accesses themselves are relaxed,
// and stand between a barrier and a fence on either side.

#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/SharedAccess.h"

#include "llvm/ADT/MapVector.h"

namespace tilewright::simt {

using llvm::AtomicOrdering;

static llvm::AtomicRMWInst::BinOp convertAtomicKind(tt::RMWOp kind) {
  using To = llvm::AtomicRMWInst;
  // In the order of tt's enumeration, which starts at 1.
  static constexpr std::array kKinds = {To::And,  To::Or,  To::Xor, To::Add,
                                        To::FAdd, To::Max, To::Min, To::UMax,
                                        To::UMin, To::Xchg};
  return kKinds[static_cast<size_t>(kind) - 1];
}

/// Performs one access on the given registers, and returns their old values.
using AtomicAccess =
    llvm::function_ref<Value *(const RegisterGroup &, llvm::SyncScope::ID)>;

static void emitAtomic(KernelEmitter &e, tt::AtomicOpInterface op,
                       ArrayRef<RegisterGroup> groups, AtomicAccess access) {
  Builder &b = e.b;
  llvm::SyncScope::ID scope = e.target.getScope(b, op.getScope());
  tt::MemSemantic order = op.getSem();
  bool isBoth = order == tt::MemSemantic::ACQUIRE_RELEASE;
  if (isBoth || order == tt::MemSemantic::RELEASE) {
    e.target.emitBarrier(b, Fence::All);
    b.CreateFence(AtomicOrdering::Release, scope);
  }

  llvm::MapVector<Value *, SmallVector<RegisterGroup, 0>> groupsByMask;
  for (const RegisterGroup &group : groups)
    groupsByMask[e.getMask(op.getMask(), group.front())].push_back(group);

  const LinearLayout &layout = e.getLayout(op.getPtr());
  llvm::Type *type = e.getElementType(op->getResult(0).getType());
  llvm::Type *stored = b.getStorageType(type);
  Value *zero = llvm::Constant::getNullValue(
      b.getPackedType(stored, groups.front().size()));
  Value *isOwner = e.isOwner(layout);
  Values olds(layout.getNumRegisters());
  for (const auto &[ownMask, masked] : groupsByMask) {
    Values results = b.runIf(
        b.CreateAnd(ownMask, isOwner), Values(masked.size(), zero), [&] {
          return llvm::map_to_vector<8>(
              masked, [&](const RegisterGroup &group) {
                return b.CreateBitCast(access(group, scope), zero->getType());
              });
        });
    for (auto [group, result] : llvm::zip_equal(masked, results))
      for (auto [reg, old] : llvm::zip_equal(group, b.unpack(result, stored)))
        olds[reg] = old;
  }

  if (isBoth || order == tt::MemSemantic::ACQUIRE) {
    b.CreateFence(AtomicOrdering::Acquire, scope);
    e.target.emitBarrier(b, Fence::All);
  }
  if (!op->use_empty())
    e.set(op->getResult(0), b.fromStorage(shareWithCopies(e, op, olds), type));
}

void emit(KernelEmitter &e, tt::AtomicRMWOp op) {
  Builder &b = e.b;
  llvm::AtomicRMWInst::BinOp kind = convertAtomicKind(op.getAtomicRmwOp());
  Values operands = b.toStorage(e.get(op.getVal()));
  llvm::Type *type = operands.front()->getType();
  bool isFloatAdd = kind == llvm::AtomicRMWInst::FAdd;
  if (kind != llvm::AtomicRMWInst::Xchg &&
      isFloatAdd != type->isFloatingPointTy())
    return e.fail(op, "this atomic operation does not exist for this type");

  // 16-bit floats are added in aligned pairs. Where a lone one has no
  // instruction, LLVM makes a compare-and-swap loop that writes the neighbour's
  // bits back unchanged.
  unsigned bits = b.getBitWidth(type);
  unsigned accessBits = isFloatAdd ? std::max(bits, kWordBits) : bits;
  ArrayRef<Value *> pointers = e.get(op.getPtr());
  emitAtomic(e, op, groupAccesses(e, op.getPtr(), op.getMask(), accessBits),
             [&](const RegisterGroup &group, llvm::SyncScope::ID) {
               return e.target.emitAtomicUpdate(
                   b, kind, pointers[group.front()],
                   b.buildVector(selectRegisters(operands, group)),
                   op.getScope());
             });
}

void emit(KernelEmitter &e, tt::AtomicCASOp op) {
  Builder &b = e.b;
  ArrayRef<Value *> pointers = e.get(op.getPtr());
  Values expected = b.toStorage(e.get(op.getCmp()));
  Values desired = b.toStorage(e.get(op.getVal()));
  llvm::Type *bits = b.getIntNTy(b.getBitWidth(desired.front()->getType()));
  emitAtomic(
      e, op,
      groupRegisters(e.getLayout(op.getPtr()).getBases(Input::Register), {}),
      [&](const RegisterGroup &group, llvm::SyncScope::ID scope) {
        unsigned reg = group.front();
        Value *outcome = b.CreateAtomicCmpXchg(
            pointers[reg], b.CreateBitCast(expected[reg], bits),
            b.CreateBitCast(desired[reg], bits), llvm::MaybeAlign(),
            AtomicOrdering::Monotonic, AtomicOrdering::Monotonic, scope);
        return b.CreateExtractValue(outcome, 0);
      });
}

} // namespace tilewright::simt
