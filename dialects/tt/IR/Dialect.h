// Triton IR: the `tt` dialect with its attributes, types and operations.
#pragma once

#include "dialects/tt/IR/Types.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include "dialects/tt/IR/Dialect.h.inc"
#include "dialects/tt/IR/Enums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/tt/IR/Attributes.h.inc"

namespace tilewright::tt {

/// Promises on a function argument, or (the first three) on an operation.
constexpr llvm::StringLiteral kDivisibilityAttr = "tt.divisibility";
constexpr llvm::StringLiteral kContiguityAttr = "tt.contiguity";
constexpr llvm::StringLiteral kConstancyAttr = "tt.constancy";
constexpr llvm::StringLiteral kPointerRangeAttr = "tt.pointer_range";

/// What the type of a kernel's descriptor argument does not say. With the
/// second, which `tt.make_tensor_descriptor` may have too, loads round fp32 to
/// tf32.
constexpr llvm::StringLiteral kPadsWithNaNAttr = "tt.pads_with_nan";
constexpr llvm::StringLiteral kRoundsToTf32Attr = "tt.rounds_to_tf32";

/// Options of `tl.range`, on an scf.for.
constexpr llvm::StringLiteral kNumStagesAttr = "tt.num_stages";
constexpr llvm::StringLiteral kUnrollFactorAttr = "tt.loop_unroll_factor";

mlir::LogicalResult verifySameTile(mlir::Operation *op);

template <typename Op>
// NOLINTNEXTLINE(*-crtp-constructor-accessibility): mlir::Op derives from it.
class SameTile : public mlir::OpTrait::TraitBase<Op, SameTile> {
public:
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return verifySameTile(op);
  }
};

/// A list of indices in brackets. Each is an i32 unless it states another type,
/// as in `[%row, %column : i64]`.
mlir::ParseResult parseIndices(
    mlir::OpAsmParser &parser,
    llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand> &indices,
    llvm::SmallVectorImpl<mlir::Type> &types);
void printIndices(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                  mlir::OperandRange indices, mlir::TypeRange types);

} // namespace tilewright::tt

#include "dialects/tt/IR/Interfaces.h.inc"

#define GET_OP_CLASSES
#include "dialects/tt/IR/Ops.h.inc"
