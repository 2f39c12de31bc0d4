// What each family of operations computes. None of this is shared with a
// backend, so that a mistake in one cannot hide a mistake in the other.
#pragma once

#include "core/interpreter/Tile.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/MathLibrary.h"

#include "llvm/Support/Error.h"

#include <optional>

namespace tilewright::interpreter {

class AddressSpace;

/// Evaluates `op` if it works element by element. An operand of one element
/// stands for any number of them, so scalar code can run on many lanes at once.
std::optional<Tile> evaluateElementwise(mlir::Operation *op, TileRefs operands);

/// The reference value of a library function, computed in extended precision
/// and rounded to the result's type. Operands and result are raw bits,
/// zero-extended. Conversions to integers saturate, and turn NaN into 0.
uint64_t evaluateMathFunction(const tt::MathSymbol &symbol,
                              llvm::ArrayRef<uint64_t> operandBits);

/// Evaluates `op` if it makes a tensor or rearranges elements.
std::optional<Tiles> evaluateRearrangement(mlir::Operation *op,
                                           TileRefs operands);

/// Fails for an index outside the source.
llvm::Expected<Tiles> evaluateGather(tt::GatherOp op, TileRefs operands);

Tile evaluateDot(tt::DotOpInterface op, TileRefs operands);

/// The two matrices that a dot or a scaled dot multiplies, as numbers.
std::array<std::vector<double>, 2> getDotFactors(mlir::Operation *op,
                                                 TileRefs operands);

/// c += a @ b for row-major matrices, where `shape` is that of c.
void multiplyAddReals(const std::vector<double> &a,
                      const std::vector<double> &b, std::vector<double> &c,
                      llvm::ArrayRef<int64_t> shape);

/// Runs a combining region on each lane of its arguments.
using Combiner = llvm::function_ref<llvm::Expected<Tiles>(Tiles arguments)>;

llvm::Expected<Tiles> evaluateReduce(tt::ReduceOp op, TileRefs operands,
                                     Combiner combine);
llvm::Expected<Tiles> evaluateScan(tt::ScanOp op, TileRefs operands,
                                   Combiner combine);
Tile evaluateHistogram(tt::HistogramOp op, TileRefs operands);

/// Executes a load, store or atomic, one element after another.
llvm::Expected<Tiles> accessMemory(mlir::Operation *op, TileRefs operands,
                                   AddressSpace &memory);

/// Each line starts with `lineStart`.
void printOperands(tt::PrintOp op, TileRefs operands, llvm::StringRef lineStart,
                   llvm::raw_ostream &os);

} // namespace tilewright::interpreter
