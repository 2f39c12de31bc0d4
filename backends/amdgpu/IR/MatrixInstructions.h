// The table of MFMA and WMMA instructions.

#pragma once

#include "backends/amdgpu/Chip.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/IR/LinearLayout.h"

#include <cstdint>
#include <optional>

namespace tilewright::amdgpu {

/// What an instruction multiplies.
enum class MatrixInput : uint8_t {
  F16,
  BF16,
  F32,
  XF32, ///< fp32 in registers, of which 10 bits of mantissa are used.
  F64,
  I8,
  FP8,    ///< E4M3, in the unit's flavor: FNUZ or OCP.
  BF8,    ///< E5M2, in the same flavor.
  Scaled, ///< fp8 or fp4, with a power-of-two scale for each 32 along K.
};

/// The integers that an intrinsic wants its operands' bits cast to, by width.
/// One such element is passed as a scalar, and several as a vector.
enum class Packing : uint8_t { Native = 0, I16 = 16, I32 = 32, I64 = 64 };

/// An instruction that adds a `side` x `depth` by `depth` x `side` product to a
/// square.
struct MatrixInstruction {
  /// The name in LLVM, after `llvm.amdgcn.`.
  llvm::StringLiteral intrinsic;
  /// The `MatrixUnit`s that have it.
  uint8_t units;
  MatrixInput a;
  MatrixInput b;
  unsigned side;
  unsigned depth;
  Packing packing;

  bool isOn(MatrixUnit unit) const { return (units & unit) != 0; }
  bool isWmma() const { return isOn(Wmma1) || isOn(Wmma2); }
  unsigned getWaveSize() const { return isWmma() ? 32 : 64; }
  unsigned getSumBits() const { return a == MatrixInput::F64 ? 64 : 32; }

  /// The elements of the result, and of each operand, in one lane.
  unsigned getAccumulatorRun() const { return side * side / getWaveSize(); }
  unsigned getOperandRun() const {
    return isOn(Wmma1) ? depth : side * depth / getWaveSize();
  }
  /// How many lanes share a row of an operand, each with its own part of K.
  unsigned getLanesAlongK() const { return depth / getOperandRun(); }
};

llvm::ArrayRef<MatrixInstruction> allMatrixInstructions();

/// How a unit's chips know an element type, if they do.
std::optional<MatrixInput> getMatrixInput(mlir::Type type, MatrixUnit unit);

/// A dot's K, in elements; a byte holds two of fp4.
int64_t getDepth(mlir::Operation *dot);

/// Scales go with positions along K, so the operands of a scaled instruction
/// must keep the hardware's order: runs of this many bytes.
constexpr unsigned kScaledKWidth = 16;

/// Whether a scaled instruction takes this dot's types, packing and scales.
bool hasNativeFormats(tt::DotScaledOp dot);

/// The layout of an operand's scales that goes with that of the dot's result.
/// A lane holds one scale for each instruction: that of its own part of K.
ttg::LinearLayout getScaleLayout(mlir::Operation *dot, unsigned opIdx);

/// The instruction of a `tt.dot` or `tt.dot_scaled`, which its result's layout
/// and its operands' types name. Null if `unit` has none that suits the dot.
///
/// Under a transposed layout the instruction's first operand is the dot's B.
/// The row that is returned already has the types in that order.
const MatrixInstruction *getMatrixInstruction(mlir::Operation *dot,
                                              MatrixUnit unit);

} // namespace tilewright::amdgpu
