// How operations move data between lanes, worked out from layouts alone. The
// allocator sizes each operation's scratch memory from the same plan that the
// lowering then follows.

#pragma once

#include "dialects/ttg/IR/Dialect.h"

namespace tilewright::ttg {

/// The bases of the lanes and then of the warps: one for each bit of a thread's
/// number.
Bases getThreadBases(const LinearLayout &layout);

//===----------------------------------------------------------------------===//
// Layout conversions within warps
//===----------------------------------------------------------------------===//

/// Trades one bit between a lane's registers and the thread's number.
struct LaneStep {
  enum Kind : uint8_t {
    /// Threads that had copies each keep one half of the registers.
    Select,
    /// Two lanes swap halves of their registers.
    Swap,
    /// Two lanes both end up with the registers of both.
    Spread,
  };
  Kind kind;
  unsigned threadBit;
  /// The register basis that goes away; for Spread, the one that appears.
  uint32_t basis;

  void apply(Bases &registers, Bases &threads) const;
};

/// If the threads' bases still differ from the goal's after the steps, each
/// word is then fetched from whichever lane has it.
struct LanePlan {
  /// Register bases that stay together in one word throughout.
  Bases packed;
  llvm::SmallVector<LaneStep> steps;
};

/// Returns nothing if data must cross warps, or if shared memory is cheaper.
std::optional<LanePlan> planInWarps(const LinearLayout &from,
                                    const LinearLayout &to, unsigned bitWidth);

//===----------------------------------------------------------------------===//
// Tensors that pass through shared memory
//===----------------------------------------------------------------------===//

/// A tensor that is larger than its scratch memory passes through in rounds.
/// Returns the bits of an element's index that give its round: by preference
/// those in the registers of both layouts, for which no lane idles.
uint32_t chooseRoundBits(const LinearLayout &writer, const LinearLayout &reader,
                         uint32_t elementsPerRound);

//===----------------------------------------------------------------------===//
// Reductions and scans
//===----------------------------------------------------------------------===//

/// Warps show each other their partial results. Masks are over the bits of a
/// thread's number.
struct WarpExchange {
  unsigned registers;
  /// The bits in which threads have different results.
  uint32_t distinct;
  /// Those of them over which results are to be combined.
  uint32_t partners;

  unsigned getNumSlots() const;
  /// The scratch memory for one operand, padded to keep the next one aligned.
  unsigned getBytes(unsigned bitWidth) const;
};

/// A run of an axis's bits that all lie in one of registers, lanes or warps.
struct AxisLevel {
  Input input;
  Bases bases;

  uint32_t getBits() const { return uniteBases(bases); }
};

/// The levels of an axis, from its lowest bit up.
llvm::SmallVector<AxisLevel> getAxisLevels(const LinearLayout &layout,
                                           unsigned axis);

/// The levels of a reduction. If its combiner commutes, there is only one each
/// for registers, lanes and warps.
llvm::SmallVector<AxisLevel> getReductionLevels(const LinearLayout &layout,
                                                unsigned axis, bool commutes);

/// The exchange over the warps with bases in `partners`, once all elements that
/// differ only in the bits `combined` have been combined.
WarpExchange planExchange(const LinearLayout &layout, uint32_t combined,
                          uint32_t partners);

/// The scratch memory of an exchange for all the operands of `op`.
unsigned getExchangeBytes(const WarpExchange &exchange, mlir::Operation *op);

//===----------------------------------------------------------------------===//
// Scratch memory
//===----------------------------------------------------------------------===//

/// Gives ScratchOpInterface to the built-in operations.
void registerScratchModels(mlir::DialectRegistry &registry);

} // namespace tilewright::ttg
