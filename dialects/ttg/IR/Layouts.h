// From types to linear layouts and back.
//
// In registers, each basis of a layout is zero or a single bit of one
// coordinate, and no bit appears twice. Only shared memory is swizzled.

#pragma once

#include "dialects/ttg/IR/Dialect.h"

namespace tilewright::ttg {

/// The size of the workgroup, from the module that is or holds `op`.
unsigned getNumWarps(mlir::Operation *op);
unsigned getWarpSize(mlir::Operation *op);

LinearLayout getLinearLayout(mlir::RankedTensorType type);
/// The offsets within one whole tile, before padding.
LinearLayout getLinearLayout(MemDescType type);
/// For a tensor or a buffer.
LinearLayout getLinearLayout(mlir::Value value);

/// The dimensions from the last to the first.
llvm::SmallVector<int32_t> getRowMajorOrder(size_t rank);

/// A layout in shared memory with no swizzle and no padding.
SwizzledSharedAttr getRowMajorLayout(mlir::MLIRContext *context, size_t rank);

/// The most readable attribute for a layout in registers.
mlir::Attribute getEncoding(mlir::MLIRContext *context,
                            const LinearLayout &layout);

/// The layout of a tensor; null for a scalar, or a tensor that has none yet.
mlir::Attribute getEncoding(mlir::Value value);

/// Lanes and warps spread over a tensor about which nothing else is known.
BlockedAttr getDefaultLayout(mlir::Operation *scope,
                             llvm::ArrayRef<int64_t> shape,
                             uint32_t combinedDims = 0);

/// A blocked layout with `run` neighbours along `order[0]` in each lane.
/// `combinedDims` has a bit for each dimension that is reduced or scanned.
/// Warps take those last, since they can combine only through shared memory.
BlockedAttr getBlockedLayout(mlir::Operation *scope,
                             llvm::ArrayRef<int64_t> shape,
                             llvm::ArrayRef<int32_t> order, int64_t run,
                             uint32_t combinedDims = 0);

/// The width of a tensor's elements in memory: 8 for `i1`, 64 for a pointer.
unsigned getStorageBitWidth(mlir::Type type);

/// Far more than any GPU has, and small enough that no offset overflows.
inline constexpr uint64_t kMaxBufferElements = 1 << 24;

/// Every buffer starts at a multiple of this many bytes.
inline constexpr unsigned kBufferAlignment = 16;

/// Checks that a layout in shared memory can describe a tile of this shape.
mlir::LogicalResult
verifyTileShape(llvm::function_ref<mlir::InFlightDiagnostic()> emitError,
                llvm::ArrayRef<int64_t> shape);

/// For each dimension of a tile, the offset at each bit of the coordinate where
/// a slice starts. The bits below the slice's extent are always clear.
llvm::SmallVector<Bases> getSliceOrigins(MemDescType slice);

/// The size of one whole tile with its padding, and of all tiles of a buffer.
int64_t getTileBytes(MemDescType type);
int64_t getBufferBytes(MemDescType type);

/// The dimension that a dot sums over, in its operand A (0) or B (1).
inline unsigned getKDim(unsigned rank, unsigned opIdx) {
  return rank - 1 - opIdx;
}

/// Where a basis of a dot's result lies in the operand `opIdx`, whose layout is
/// being built in `operand`. It is zero if it steps along the other operand.
uint32_t projectOnOperand(const LinearLayout &result, uint32_t basis,
                          const LinearLayout &operand, unsigned opIdx);

/// The register bases of the operand `opIdx` that step along K.
Bases getRegistersAlongK(const LinearLayout &operand, unsigned opIdx);

/// One instruction of a dot, as the first register of each of its operands.
struct DotStep {
  uint32_t a;
  uint32_t b;
  uint32_t accumulator;
};

/// The instructions of a dot, in the order of issue. Each updates
/// `accumulatorRun` registers, and `stepsAlongK` of them finish those.
llvm::SmallVector<DotStep> getDotSteps(mlir::RankedTensorType a,
                                       mlir::RankedTensorType b,
                                       mlir::RankedTensorType result,
                                       unsigned stepsAlongK,
                                       unsigned accumulatorRun);

} // namespace tilewright::ttg
