// Copies from global to shared memory. A piece that the target cannot copy by
// itself passes through a register, and so merely arrives early.

#include "conversion/GPUToLLVM/Lowerings.h"
#include "conversion/GPUToLLVM/SharedAccess.h"
#include "dialects/ttg/Analysis/AsyncGroups.h"

namespace tilewright::simt {

namespace {
struct CopiedPiece {
  Value *to;
  Value *from;
  Value *mask;
};
} // namespace

static void copyPiece(KernelEmitter &e, const CopiedPiece &piece,
                      unsigned bytes, bool keepsMasked) {
  Builder &b = e.b;
  auto [to, from, mask] = piece;
  llvm::Type *type = b.getPackedType(b.getInt8Ty(), bytes);
  llvm::Align alignment(bytes);
  auto load = [&] {
    return Values{b.CreateAlignedLoad(type, from, alignment)};
  };
  auto store = [&](const Values &loaded) {
    b.CreateAlignedStore(loaded.front(), to, alignment);
  };
  if (keepsMasked)
    return b.runIf(mask, [&] { store(load()); });
  if (bytes * 8 >= kWordBits && e.target.startCopy(b, to, from, bytes, mask))
    return;
  Value *zero = llvm::Constant::getNullValue(type);
  if (e.target.hasPredicatedAccess())
    store({e.target.loadIf(b, mask, from, zero, tt::CacheModifier::NONE)});
  else
    store(b.runIf(mask, {zero}, load));
}

/// How many registers lie side by side in both memories, given the first group
/// of each.
static unsigned countCommonRun(const RegisterGroup &global,
                               const RegisterGroup &shared) {
  auto common = std::ranges::mismatch(global, shared).in1 - global.begin();
  return llvm::bit_floor(static_cast<unsigned>(common));
}

void emit(KernelEmitter &e, ttg::AsyncCopyOp op) {
  Builder &b = e.b;
  unsigned bitWidth = b.getBitWidth(b.getStorageType(
      e.getElementType(op.getDst().getType().getElementType())));
  RegisterGroup globalRun =
      groupAccesses(e, op.getPtr(), op.getMask(), kMaxAccessBits).front();
  unsigned run = 0;
  SmallVector<CopiedPiece> pieces;
  forEachSharedVector(
      e, SharedView(e, op.getDst()),
      locateInBuffer(e, op.getPtr(), op.getDst()), bitWidth,
      [&](const RegisterGroup &vector, Value *address) {
        if (run == 0)
          run = countCommonRun(globalRun, vector);
        for (size_t first = 0; first < vector.size(); first += run) {
          unsigned reg = vector[first];
          Value *to =
              b.CreateInBoundsPtrAdd(address, b.getInt32(first * bitWidth / 8));
          pieces.push_back(
              {to, e.get(op.getPtr())[reg], e.getMask(op.getMask(), reg)});
        }
      });
  // Two unfinished copies to one place may be undefined, even of one value.
  b.runIf(e.isOwner(e.getLayout(op.getPtr())), [&] {
    for (const CopiedPiece &piece : pieces)
      copyPiece(e, piece, run * bitWidth / 8, op.getKeepsMasked());
  });
  e.setPoison(op);
}

void emit(KernelEmitter &e, ttg::AsyncCommitOp op) {
  e.target.commitCopies(e.b);
  e.setPoison(op);
}

void emit(KernelEmitter &e, ttg::AsyncWaitOp op) {
  e.target.waitForCopies(e.b, ttg::getPendingGroups(op));
  e.emitBarrier();
  e.setPoison(op);
}

} // namespace tilewright::simt
