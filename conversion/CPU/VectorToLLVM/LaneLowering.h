// The operations of the cpu dialect that work across the lanes of a vector, in
// terms of LLVM's.

#pragma once

#include "dialects/cpu/IR/Builder.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tilewright::cpu {

/// The vector that holds `fields` vectors of `type`.
mlir::VectorType widen(mlir::VectorType type, int64_t fields);

/// Builds before one operation. A length that is null stands for all lanes.
class LaneLowering {
public:
  using Value = mlir::Value;

  LaneLowering(mlir::Operation *op, MachineAttr machine)
      : builder(op), hasLengths(machine.getScalable()) {}

  Value lowerMerge(Value head, Value tail, Value length);
  Value lowerReduce(ReduceOp op);
  Value lowerFindFirst(FindFirstOp op);
  Value lowerStripLength(StripLengthOp op);

  Values deinterleave(Value records, int64_t fields);
  Value interleave(mlir::ValueRange fields);

protected:
  /// The explicit vector length of a `vp` intrinsic.
  Value toLength(Value length, mlir::VectorType type);
  Value lengthToMask(Value length, mlir::VectorType type);
  Value laneNumbers(mlir::VectorType shape, mlir::Type type) {
    return mlir::LLVM::StepVectorOp::create(builder, shape.clone(type));
  }
  Value allLanes(mlir::VectorType type) {
    return builder.splat(builder.boolean(true), type);
  }
  mlir::LLVM::CallIntrinsicOp call(const llvm::Twine &name,
                                   mlir::TypeRange results,
                                   mlir::ValueRange arguments);

  Builder builder;
  bool hasLengths;

private:
  Value reduceFixed(ReduceOp op);
};

} // namespace tilewright::cpu
