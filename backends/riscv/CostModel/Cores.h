// The RISC-V cores that the cost model knows, and how fast each instruction is
// on them. docs/design/riscv-cost-model.md says where the figures come from.
//
//   const Core &core = getCore("spacemit-x60");
//   core.getCycles(VectorOp::Float, {.lmul = 4});               // 4
//   core.getCycles(VectorOp::Load, {.lmul = 1, .fields = 2});   // 13
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>

namespace tilewright::riscv {

/// Classes of vector instructions that take the same time.
enum class VectorOp : uint8_t {
  /// Also subtractions, minima and maxima.
  Add,
  /// Also merges, splats and copies.
  Logic,
  /// Also extensions.
  Shift,
  Multiply,
  Divide,
  /// Of integers or of floats.
  Compare,
  Reduce,
  MaskLogic,
  /// vfirst and vcpop.
  MaskToScalar,
  /// Moves of one element.
  Insert,
  Extract,
  /// Also vid, viota, and a gather of one element.
  SlideUp,
  SlideDown,
  Gather,
  Compress,
  /// Sums, products, minima and maxima.
  Float,
  FloatMultiplyAdd,
  /// Also splats, merges and changes of sign.
  FloatConvert,
  FloatDivide,
  FloatDivideByScalar,
  FloatSqrt,
  FloatReduce,
  OrderedSum,
  /// With unit stride.
  Load,
  Store,
  /// Indexed accesses too.
  StridedLoad,
  StridedStore,
  /// IME's vmadot and its variants.
  MatrixProduct,
};

/// What an instruction works on.
struct VectorShape {
  /// The registers in its widest group, or in one field of a segment access.
  /// So a widening instruction has twice the LMUL that vsetvli chose.
  double lmul = 1;
  unsigned elementBits = 32;
  /// More than one for a segment access.
  unsigned fields = 1;
  bool isMasked = false;
};

enum class ScalarOp : uint8_t {
  Integer,
  /// Also jumps and vsetvli.
  Branch,
  Multiply32,
  Multiply64,
  Divide32,
  Divide64,
  Load,
  Store,
  Atomic,
  Float,
  FloatMultiplyAdd,
  FloatDivide,
  FloatToInteger,
};

struct InstructionTiming {
  /// How long it occupies its unit, which is the inverse of its throughput.
  double cycles = 1;
  /// When another instruction can use its result.
  double latency = 1;
};

struct ScalarRow {
  ScalarOp op;
  InstructionTiming timing;
};

struct VectorRow {
  VectorOp op;
  /// For 32-bit elements at LMUL = 1/2, 1, 2, 4 and 8, as far as they exist.
  std::array<double, 5> cycles;
  /// The factors for elements of 8, 16, 32 and 64 bits.
  std::array<double, 4> widthFactors = {1, 1, 1, 1};
};

/// Unit-stride accesses to segments of 2, 3 and 4 fields.
struct SegmentTable {
  std::array<VectorRow, 3> loads;
  std::array<VectorRow, 3> stores;
};

struct Core {
  /// As `--cpu` spells it.
  llvm::StringRef name;
  unsigned vlen;
  unsigned clockMegahertz;
  /// Instructions in a cycle.
  unsigned issueWidth;
  /// The instructions that may be in flight out of order; 0 if it has to issue
  /// them in order.
  unsigned window = 0;
  /// Whether integer and float vectors compete for the same unit.
  bool hasOneVectorUnit = false;
  /// How much longer a unit-stride access takes if it has a mask.
  double maskedAccessFactor = 1;
  llvm::ArrayRef<ScalarRow> scalars;
  llvm::ArrayRef<VectorRow> vectors;
  const SegmentTable &segments;

  /// The cycles that each of a run of independent instructions takes.
  double getCycles(VectorOp op, VectorShape shape) const;
  InstructionTiming getTiming(VectorOp op, VectorShape shape) const;
  InstructionTiming getTiming(ScalarOp op) const;
};

/// The first is the default.
llvm::ArrayRef<Core> getCores();

/// The core of that name, or else the default.
const Core &getCore(llvm::StringRef name);

} // namespace tilewright::riscv
