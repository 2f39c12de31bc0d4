// Moves registers to and from shared memory. An access is described by a layout
// whose elements are offsets, from which the widest vectors and the immediate
// part of every address follow.

#pragma once

#include "conversion/GPUToLLVM/KernelEmitter.h"
#include "conversion/GPUToLLVM/Registers.h"
#include "dialects/ttg/Analysis/Plans.h"

namespace tilewright::simt {

/// The memory that an access addresses: scratch memory, or a view of a buffer.
struct SharedView {
  // NOLINTNEXTLINE(*-explicit-*): scratch memory is no more than its address.
  SharedView(Value *base) : base(base) {}
  SharedView(KernelEmitter &e, mlir::Value buffer);

  Value *base;
  /// The offset of a slice's first element, which is xor'ed into all others,
  /// and the bits that it may have set. Null if the view is no slice.
  Value *origin = nullptr;
  uint32_t originMask = 0;
  ArrayRef<ttg::Padding> paddings;
};

/// The offset in `buffer` of each register of `tensor`, before padding.
LinearLayout locateInBuffer(KernelEmitter &e, mlir::Value tensor,
                            mlir::Value buffer);

/// Calls `visit` with each of the widest vectors of an access: registers that
/// lie side by side in every lane, and the address of the first.
void forEachSharedVector(
    KernelEmitter &e, const SharedView &view, const LinearLayout &offsets,
    unsigned bitWidth,
    llvm::function_ref<void(const RegisterGroup &, Value *address)> visit);

void storeShared(KernelEmitter &e, const SharedView &view,
                 const LinearLayout &offsets, ArrayRef<Value *> values);

Values loadShared(KernelEmitter &e, const SharedView &view,
                  const LinearLayout &offsets, llvm::Type *type);

/// Gives the threads with copies of the result of `op` its owners' `values`.
Values shareWithCopies(KernelEmitter &e, mlir::Operation *op, Values values);

/// Shows warps each other's partial results of a reduction or a scan.
class WarpExchanger {
public:
  WarpExchanger(KernelEmitter &e, mlir::Operation *op) : e(e), op(op) {}

  /// Exchanges `tuple`, in which the bits `combined` of an element's index are
  /// already combined, over the warps of `level`. Each round passes the next
  /// registers to `take`, as one tuple for each warp in the level's order.
  void exchange(const ttg::AxisLevel &level, uint32_t combined,
                ArrayRef<Values> tuple,
                llvm::function_ref<void(ArrayRef<Tuple>)> take);

private:
  SmallVector<Tuple> exchangeRound(const ttg::WarpExchange &round,
                                   ArrayRef<Values> tuple);

  KernelEmitter &e;
  mlir::Operation *op;
  /// The bytes of scratch memory that some warp may still be reading.
  unsigned usedBytes = 0;
};

/// Adds the registers of `more` after those of `tuple`, which may be empty.
void appendRegisters(Tuple &tuple, ArrayRef<Values> more);

/// The passage of a tensor through scratch memory that may hold only a part.
class Rounds {
public:
  Rounds(KernelEmitter &e, mlir::Operation *op, const LinearLayout &writer,
         const LinearLayout &reader, unsigned bitWidth);

  unsigned size() const { return 1U << roundBases.size(); }

  /// An element's index within its round, and a layout of those indices.
  Value *shrink(Value *element) const;
  LinearLayout shrink(const LinearLayout &layout) const;

  Value *isInRound(Value *element, unsigned round) const;
  /// Whether this lane holds any of the round's elements, and which registers.
  Value *takesPart(const LinearLayout &layout, unsigned round) const;
  RegisterGroup getRegisters(const LinearLayout &layout, unsigned round) const;

  /// Stores the round's part of `values`, with barriers on both sides.
  void store(unsigned round, const LinearLayout &layout,
             const LinearLayout &offsets, ArrayRef<Value *> values) const;

private:
  KernelEmitter &e;
  Value *scratch;
  uint32_t roundMask;
  ttg::Bases roundBases;
  /// The index within a round of each bit of an element.
  ttg::Bases shrunkBases;
};

} // namespace tilewright::simt
