// A schedule says how the iterations of a loop overlap.
//
// Each operation of the body has a *stage*. One *step* of the pipeline runs
// every operation once, in the order in which they stand in the body, but an
// earlier stage works on a later iteration. With `load` in stage 0 and `dot` in
// stage 2, and the iteration in parentheses:
//
//   prologue   step -2   load(0)
//              step -1   load(1)
//   main loop  step  0   load(2)  dot(0)
//              step  1   load(3)  dot(1)   and so on, for each iteration
//
// So a pass pipelines a loop by moving and adding operations, giving them
// stages, and calling `expandSchedule`. Until then, an operation may stand
// before the definition of an operand that comes from an earlier stage.

#pragma once

#include "dialects/tt/IR/Dialect.h"

namespace tilewright::ttg {

/// What keeps an early stage from acting for an iteration after the last.
enum class Predication : uint8_t {
  /// Accesses to global memory are masked off. Other operations run anyway.
  Masks,
  /// Neighbouring operations of one stage share an `scf.if`.
  Branch,
};

struct Placement {
  unsigned stage = 0;
  Predication predication = Predication::Masks;

  bool operator==(const Placement &) const = default;
};

struct PipelineShape {
  unsigned numStages = 1;
  /// The steps in one trip of the main loop. A value that waits for so many
  /// steps then stays in one register, instead of moving along a queue.
  unsigned unrollFactor = 1;
  /// How many of the last steps follow the main loop; fewer than `numStages`.
  /// In the main loop, stages that are no further ahead than this need no
  /// predicate.
  unsigned epilogueSteps = 0;
};

class Schedule {
public:
  /// Starts with all operations in the last stage. If looking ahead could
  /// overflow the loop's counter, the loop is first made to count its trips.
  Schedule(mlir::scf::ForOp loop, PipelineShape shape);

  mlir::scf::ForOp getLoop() const;
  const PipelineShape &getShape() const { return shape; }

  void place(mlir::Operation *op, Placement placement);
  Placement getPlacement(mlir::Operation *op) const;

  /// How many iterations `op` is ahead of the last stage.
  int getLead(mlir::Operation *op) const;

  /// Makes the loop carry another value, at first unchanged. This replaces the
  /// `scf.for`, but not its body.
  mlir::BlockArgument addCarriedValue(mlir::Value initial);
  void setNextValue(mlir::BlockArgument carried, mlir::Value next);

private:
  mlir::Block *body;
  PipelineShape shape;
  llvm::DenseMap<mlir::Operation *, Placement> placements;
};

/// Replaces the loop with its prologue, main loop and epilogue. They make
/// exactly the loop's trips, and access no global memory that it would not
/// have.
///
/// It is an error if an operation runs before its operands are ready, or cannot
/// be predicated as the schedule says. Dependences through memory are not
/// checked: the schedule must respect them.
mlir::LogicalResult expandSchedule(const Schedule &schedule);

/// The stages that a loop asks for, or else `usual`, from 1 up to `most`.
unsigned getNumStages(mlir::scf::ForOp loop, unsigned usual, unsigned most);

} // namespace tilewright::ttg
