// The state that the lowerings of all operations share.
//
// One walk over a kernel emits its LLVM IR. A distributed tensor becomes a list
// of scalars, one for each register of its layout, and never an aggregate: an
// operation that only renames registers emits nothing at all.

#pragma once

#include "conversion/GPUToLLVM/Builder.h"
#include "conversion/GPUToLLVM/LineTable.h"
#include "conversion/GPUToLLVM/LoopEntry.h"
#include "conversion/GPUToLLVM/MessageSites.h"
#include "conversion/GPUToLLVM/Registers.h"
#include "conversion/GPUToLLVM/TargetHooks.h"
#include "dialects/tt/Analysis/AxisInfo.h"
#include "dialects/ttg/IR/Dialect.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tilewright::simt {

using ttg::Input;
using ttg::LinearLayout;

struct LoweringOptions {
  /// Whether a multiplication and an addition may become one rounding.
  bool enableFpFusion = true;
  /// The bytes that the banks of shared memory serve in one cycle.
  unsigned sharedLineBytes = 128;
  /// Whether source lines are mere directives in the assembly, with no DWARF.
  bool hasOnlyLineDirectives = false;
};

/// Emits the kernel of `source` into `result`, whose data layout must be set.
/// The passes of Passes.h must have placed shared memory and barriers.
mlir::LogicalResult translateToLLVM(mlir::ModuleOp source, llvm::Module &result,
                                    TargetHooks &target,
                                    const LoweringOptions &options);

class KernelEmitter {
public:
  KernelEmitter(tt::FuncOp kernel, llvm::Module &module, TargetHooks &target,
                const LoweringOptions &options);

  mlir::LogicalResult emitKernel();

  /// Emits the operations of `block` before its terminator.
  void emitBody(mlir::Block &block);

  /// Runs a block of scalar operations once for each position of the equally
  /// long `arguments`, and returns the list of each of `results`.
  SmallVector<Values> mapBlock(mlir::Block &block, ArrayRef<Values> arguments,
                               mlir::ValueRange results);

  /// Applies the combining region of a reduction or scan to two tuples of
  /// lists.
  Tuple combine(mlir::Region &region, ArrayRef<Values> first,
                ArrayRef<Values> second);

  /// Reports an error and gives the results of `op` placeholders, so that
  /// emission can go on.
  void fail(mlir::Operation *op, const llvm::Twine &message);

  //===--- Values ---------------------------------------------------------===//

  ArrayRef<Value *> get(mlir::Value value) const { return values.at(value); }
  Value *getScalar(mlir::Value value) const { return get(value).front(); }
  SmallVector<Values> getAll(mlir::ValueRange range) const;
  void set(mlir::Value value, ArrayRef<Value *> registers);

  /// For a value that no instruction depends on, such as a token.
  void setPoison(mlir::Value value);

  /// The mask of an access for one register; true if there is no `mask`.
  Value *getMask(mlir::Value mask, unsigned reg);

  /// The LLVM type of a scalar or of a tensor's elements. 8-bit floats are i8.
  /// A buffer counts as a scalar.
  llvm::Type *getElementType(mlir::Type type);

  /// A scalar counts as one element, of which every lane has a copy.
  const LinearLayout &getLayout(mlir::Type type);
  const LinearLayout &getLayout(mlir::Value value) {
    return getLayout(value.getType());
  }

  //===--- Lanes ----------------------------------------------------------===//

  Value *getThreadId() const { return threadId; }
  unsigned getWarpSize() const { return warpSize; }
  unsigned getNumWarps() const { return numWarps; }

  /// The element in register 0 of this lane, and the elements in all registers.
  Value *getFirstElement(const LinearLayout &layout);
  Values getElements(const LinearLayout &layout);

  /// Whether this lane, rather than one with copies, acts for its elements.
  Value *isOwner(const LinearLayout &layout);

  //===--- Facts about scalars --------------------------------------------===//

  void noteUniform(Value *value) { uniformValues.insert(value); }

  /// Whether `value` comes from a splat, and so is the same in all lanes and in
  /// all registers of its tensor.
  bool isUniform(Value *value) const { return uniformValues.contains(value); }

  //===--- Shared memory --------------------------------------------------===//

  /// The start of the shared memory that was allocated for `op`.
  Value *getSharedMemory(mlir::Operation *op);
  void emitBarrier() { target.emitBarrier(b, Fence::Shared); }

  Builder b;
  TargetHooks &target;
  const LoweringOptions &options;
  tt::AxisInfoAnalysis axisInfo;
  /// That of the operation being emitted.
  mlir::Location location;
  /// The `for` loops around the code being emitted, outermost first.
  SmallVector<LoopEntry, 0> loops;
  /// Whether the sums and products being emitted may fuse.
  bool mayContract = options.enableFpFusion;
  /// The prints and assertions emitted so far, and a variable that counts
  /// those that a program has executed.
  std::vector<MessageSite> messageSites;
  Value *messageCounter = nullptr;

private:
  void emitOperation(mlir::Operation *op);
  llvm::Function *declareKernel();

  tt::FuncOp kernel;
  unsigned warpSize;
  unsigned numWarps;
  std::optional<LineTable> lineTable;
  Value *threadId = nullptr;
  llvm::GlobalVariable *sharedMemory = nullptr;
  bool failed = false;

  llvm::BumpPtrAllocator allocator;
  llvm::DenseMap<mlir::Value, ArrayRef<Value *>> values;
  llvm::DenseMap<mlir::Type, std::unique_ptr<LinearLayout>> layouts;
  llvm::DenseSet<Value *> uniformValues;
};

} // namespace tilewright::simt
