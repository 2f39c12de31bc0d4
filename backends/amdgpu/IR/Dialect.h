// The `amdg` dialect: the layouts of MFMA and WMMA results.

#pragma once

#include "backends/amdgpu/Chip.h"
#include "dialects/ttg/IR/Dialect.h"

#include "backends/amdgpu/IR/Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "backends/amdgpu/IR/Attributes.h.inc"

namespace tilewright::amdgpu {

/// What MFMA and WMMA layouts have in common. An instruction yields a square.
/// The low bits of a lane's number choose the column. The high bits, its
/// *group*, choose rows together with the register, and in operands a part of
/// K.
struct MatrixTiling {
  MatrixUnit unit;
  unsigned side;
  unsigned depth;
  unsigned groups;
  /// The rows that the hardware gives one group before it moves to the next.
  unsigned hardwareRun;
  unsigned sumBits = 32;

  llvm::ArrayRef<int32_t> warps;
  /// Whether the instruction's first operand is the dot's B.
  bool isTransposed;
  unsigned runLength;

  /// The dimensions of the tensor for the instruction's rows and columns.
  unsigned getRowDim() const { return warps.size() - (isTransposed ? 1 : 2); }
  unsigned getColumnDim() const {
    return warps.size() - (isTransposed ? 2 : 1);
  }

  ttg::LinearLayout getResultLayout(llvm::ArrayRef<int64_t> shape) const;
  ttg::Bases getRowBases(const ttg::LinearLayout &result) const;
  ttg::LinearLayout getOperandLayout(llvm::ArrayRef<int64_t> shape,
                                     unsigned opIdx, unsigned kWidth) const;
};

/// The `version` in the layouts of a unit's instructions.
unsigned getLayoutVersion(MatrixUnit unit);

/// Nothing unless `layout` is one of this dialect's.
std::optional<MatrixTiling> getTiling(mlir::Attribute layout);

} // namespace tilewright::amdgpu
