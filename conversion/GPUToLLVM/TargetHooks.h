// Everything that the lowering of GPU IR has to ask a vendor. The pure virtual
// hooks are enough for correct code; the others offer faster instructions.

#pragma once

#include "conversion/GPUToLLVM/Builder.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/MathLibrary.h"
#include "dialects/ttg/IR/LinearLayout.h"
#include "runtime/gpu/MessageLog.h"

#include <functional>
#include <optional>

namespace tilewright::simt {

/// The memory whose accesses a barrier orders.
enum class Fence : uint8_t { Shared, All };

/// An access to global memory at `base + scalarOffset + offset + displacement`
/// bytes, where the first two are the same in every lane. The last two are
/// summed modulo 2^32. With `scalarOffset` they make at most 2^32 less three
/// times the access's size. Some hardware takes this form directly, and masks
/// it without a branch.
struct BufferAccess {
  Value *base;
  Value *offset;
  uint32_t displacement;
  /// Whether `offset` and `displacement` are both from 0 to 1 GiB.
  bool isNearBase = false;
  /// Null for none. Only a load that no lane of its own masks has one.
  Value *scalarOffset = nullptr;
  /// Lanes where this is false touch no memory, and load zero.
  Value *mask = nullptr;
  /// Whether all lanes agree on `mask`.
  bool isMaskUniform = false;
  tt::CacheModifier cache = tt::CacheModifier::NONE;
};

/// The registers that one step of a dot works on. The scales are those of
/// tt.dot_scaled, and null otherwise.
struct DotOperands {
  ArrayRef<Value *> a;
  ArrayRef<Value *> b;
  Value *aScale = nullptr;
  Value *bScale = nullptr;
};

/// An instruction that adds a product of small matrices to an accumulator.
struct DotInstruction {
  /// How many consecutive registers each operand takes.
  unsigned aRegisters;
  unsigned bRegisters;
  unsigned accumulatorRegisters;
  /// Takes and returns the accumulator as one vector.
  std::function<Value *(Builder &, const DotOperands &, Value *accumulator)>
      emit;
};

/// A load from shared memory in which lanes swap parts of what they read.
struct CooperativeLoad {
  /// The offsets that each lane must ask for, by register, lane and warp. The
  /// first `elements` registers, and each later group, make one instruction.
  ttg::LinearLayout requests;
  unsigned elements;
  std::function<Value *(Builder &, Value *address)> emit;
};

/// Combines two tuples of partial results.
using Combiner = llvm::function_ref<Values(ArrayRef<Value *> accumulated,
                                           ArrayRef<Value *> next)>;

class TargetHooks {
public:
  virtual ~TargetHooks() = default;

  //===--- The kernel -----------------------------------------------------===//

  /// Declares the kernel. It may have more parameters after the given ones.
  virtual llvm::Function *createKernel(llvm::Module &module,
                                       llvm::StringRef name,
                                       ArrayRef<llvm::Type *> parameters) = 0;
  /// The pointer to the launch's MessageLog, which may be null at run time.
  virtual Value *getMessageLog(llvm::Function &kernel) = 0;
  /// Tells the vendor's driver of a failed assertion, in a launch with no log.
  virtual void reportToDriver(Builder &b, const MessageSite &assertion) {}

  /// The lane's number in its program; its low bits are that in its warp.
  virtual Value *getThreadId(Builder &b) = 0;
  virtual Value *getProgramId(Builder &b, unsigned axis) = 0;
  virtual Value *getNumPrograms(Builder &b, unsigned axis) = 0;
  virtual void emitBarrier(Builder &b, Fence fence) = 0;

  //===--- Lanes: every value here is an i32 ------------------------------===//

  /// The `word` of lane number `lane`.
  virtual Value *readLane(Builder &b, Value *word, Value *lane) = 0;

  /// The `word` of the lane whose number differs from ours in `bit`. The bits
  /// of `irrelevant` may differ too, where that is cheaper.
  virtual Value *readPartner(Builder &b, Value *word, uint32_t bit,
                             uint32_t irrelevant) = 0;

  /// Transposes the 2x2 matrix that two partner lanes hold: the lane with `bit`
  /// clear gets both `first` words, and the other one both `second` words.
  /// Returns nothing if no single instruction does that.
  virtual std::optional<std::pair<Value *, Value *>>
  swapWithPartner(Builder & /*b*/, Value * /*first*/, Value * /*second*/,
                  uint32_t /*bit*/) {
    return std::nullopt;
  }

  /// Tells the code generator that all lanes have the same `word`.
  virtual Value *markUniform(Builder & /*b*/, Value *word) { return word; }

  /// Reduces a tuple of any types over all lanes of the warp, where that can be
  /// done faster than with `readPartner`.
  virtual std::optional<Values> reduceWarp(Builder & /*b*/,
                                           ArrayRef<Value *> /*tuple*/,
                                           Combiner /*combine*/) {
    return std::nullopt;
  }

  /// Whether `condition` holds in any lane of the warp.
  virtual Value *anyLane(Builder &b, Value *condition) = 0;

  //===--- Memory ---------------------------------------------------------===//

  virtual bool hasBufferAccess() const { return false; }
  virtual Value *loadBuffer(Builder & /*b*/, const BufferAccess & /*access*/,
                            llvm::Type * /*type*/) {
    llvm_unreachable("the target has no buffer access");
  }
  virtual void storeBuffer(Builder & /*b*/, const BufferAccess & /*access*/,
                           Value * /*value*/) {
    llvm_unreachable("the target has no buffer access");
  }

  /// Accesses to global memory that a mask turns off without a branch. A load
  /// then gives `other`. Accesses with a cache modifier take this form too.
  virtual bool hasPredicatedAccess() const { return false; }
  virtual Value *loadIf(Builder & /*b*/, Value * /*mask*/, Value * /*pointer*/,
                        Value * /*other*/, tt::CacheModifier /*cache*/) {
    llvm_unreachable("the target has no predicated access");
  }
  virtual void storeIf(Builder & /*b*/, Value * /*mask*/, Value * /*pointer*/,
                       Value * /*value*/, tt::CacheModifier /*cache*/) {
    llvm_unreachable("the target has no predicated access");
  }

  /// Plans a load whose registers, lanes and warps need the given `offsets`.
  virtual std::optional<CooperativeLoad>
  planCooperativeLoad(const ttg::LinearLayout & /*offsets*/,
                      unsigned /*bitWidth*/) {
    return std::nullopt;
  }

  /// Starts a copy of 4, 8 or 16 `bytes` from global to shared memory, which
  /// writes zeros instead unless `mask` holds. Returns false if the target has
  /// no such copy; an ordinary load and store then do it at once.
  virtual bool startCopy(Builder & /*b*/, Value * /*to*/, Value * /*from*/,
                         unsigned /*bytes*/, Value * /*mask*/) {
    return false;
  }
  virtual void commitCopies(Builder & /*b*/) {}
  /// Waits for this lane's groups of copies, but for the last `pending`.
  virtual void waitForCopies(Builder & /*b*/, unsigned /*pending*/) {}

  /// LLVM's name for a scope of atomics.
  virtual llvm::StringRef getScopeName(tt::MemSyncScope scope) = 0;
  llvm::SyncScope::ID getScope(Builder &b, tt::MemSyncScope scope) {
    return b.getContext().getOrInsertSyncScopeID(getScopeName(scope));
  }

  /// A relaxed update of global memory. Returns the old value.
  virtual Value *emitAtomicUpdate(Builder &b, llvm::AtomicRMWInst::BinOp kind,
                                  Value *pointer, Value *operand,
                                  tt::MemSyncScope scope) {
    return b.CreateAtomicRMW(kind, pointer, operand, llvm::MaybeAlign(),
                             llvm::AtomicOrdering::Monotonic,
                             getScope(b, scope));
  }

  //===--- Arithmetic -----------------------------------------------------===//

  /// Whether one instruction adds or multiplies two pairs of `type`.
  virtual bool hasPackedArithmetic(llvm::Type * /*type*/) const {
    return false;
  }

  /// Whether one instruction rounds an f32 to a bf16.
  virtual bool hasBf16Rounding() const { return true; }

  /// Two to the power of an f32. Results below 2^-126 may be flushed to zero.
  virtual Value *emitFlushingExp2(Builder &b, Value *x) {
    return b.CreateUnaryIntrinsic(llvm::Intrinsic::exp2, x);
  }

  /// Whether LLVM expands the logarithms of an f32 in line, within 2 ulp.
  virtual bool hasInlineLogarithms() const { return false; }

  /// Calls the vendor's math library. Returns null if it lacks the function.
  virtual Value *callMathLibrary(Builder & /*b*/, tt::MathSymbol /*symbol*/,
                                 ArrayRef<Value *> /*operands*/,
                                 llvm::Type * /*resultType*/) {
    return nullptr;
  }

  /// Converts between f32 and an 8-bit float type, held as i8, if the hardware
  /// can. Encoding rounds to nearest even.
  virtual std::optional<Values>
  decodeFp8(Builder & /*b*/, ArrayRef<Value *> /*bytes*/, mlir::Type /*type*/) {
    return std::nullopt;
  }
  virtual std::optional<Values> encodeFp8(Builder & /*b*/,
                                          ArrayRef<Value *> /*floats*/,
                                          mlir::Type /*type*/) {
    return std::nullopt;
  }

  /// The matrix instruction of a dot whose result has one
  /// of the vendor's layouts.
  virtual std::optional<DotInstruction>
  getDotInstruction(mlir::Operation * /*dot*/) {
    return std::nullopt;
  }

  /// How many consecutive registers of a tensor that instruction accumulates
  /// in; 1 for any other layout.
  virtual unsigned getAccumulatorRun(mlir::RankedTensorType /*type*/) {
    return 1;
  }
};

} // namespace tilewright::simt
