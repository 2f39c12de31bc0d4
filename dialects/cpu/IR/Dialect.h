// The `cpu` dialect. Ops.td documents it.

#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/cpu/IR/Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/cpu/IR/Attributes.h.inc"

#define GET_OP_CLASSES
#include "dialects/cpu/IR/Ops.h.inc"

namespace tilewright::cpu {

/// The alignment of scratch buffers, and the distance between prefetches.
constexpr int64_t kCacheLineBytes = 64;

/// On a function: the size of the scratch area that it needs, in bytes.
constexpr llvm::StringLiteral kScratchBytesAttribute = "cpu.scratch_bytes";

/// On an `scf.parallel`: it runs rarely, so small code matters more than speed.
constexpr llvm::StringLiteral kColdAttribute = "cpu.cold";

/// On an `scf.parallel`: it covers the border of a stencil, so its rows most
/// likely have only an element or two.
constexpr llvm::StringLiteral kBorderAttribute = "cpu.border";

/// On an `scf.parallel`: its last loop runs through several rows of an image.
constexpr llvm::StringLiteral kFlatAttribute = "cpu.flat";

/// On a `linalg.generic` or an `scf.parallel`: the number of a short loop that
/// must be unrolled, because its iterations share much of their work.
constexpr llvm::StringLiteral kUnrolledAttribute = "cpu.unrolled";

/// On a `cpu.store_view`: its first dimension runs over the fields of records.
/// Where two of those share an address, the later field wins.
constexpr llvm::StringLiteral kFieldsAttribute = "cpu.fields";

/// On a `cpu.load` and on the `cpu.store` to the same address, in an
/// `scf.parallel`: they pass a value from each row to the next. So the rows
/// must run in order, and cannot supply the lanes.
constexpr llvm::StringLiteral kCarriedAttribute = "cpu.carried";

/// Fewer elements than this are not worth a vector.
constexpr int64_t kEnoughLanes = 8;

/// On an addition to a total that is never -0.0: adding 0.0 may be left out.
constexpr llvm::StringLiteral kIgnoresZerosAttribute = "cpu.ignores_zeros";

/// On `select(wraps, comparison, true)`, in a mask: the bounds beside it say
/// the same as the comparison unless an integer wraps around, which is rare.
constexpr llvm::StringLiteral kWrappedMaskAttribute = "cpu.wrapped_mask";

/// Whether `op` has no other effect than to read memory.
bool isReadOnly(mlir::Operation *op);

/// The width of a scalar type, or of a shaped type's elements.
unsigned getElementBits(mlir::Type type);

/// The room that such an element takes in memory.
int64_t getElementBytes(mlir::Type type);

/// The kind of reduction that `op` is one step of, if vector units have it.
std::optional<mlir::arith::AtomicRMWKind> getReductionKind(mlir::Operation *op);

/// The value that leaves any other unchanged when the two are combined.
mlir::TypedAttr getIdentity(mlir::arith::AtomicRMWKind kind, mlir::Type type);

} // namespace tilewright::cpu
