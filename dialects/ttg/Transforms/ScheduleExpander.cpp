// Writes out the steps of a schedule. A step clones each operation with the
// versions of its operands that belong to its own iteration, and the main loop
// carries the versions that one step leaves for later ones.
//
// The prologue, a trip of the main loop and the epilogue each number iterations
// from the oldest one that they work on.

#include "dialects/ttg/Transforms/ValueVersions.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tilewright::ttg {

namespace {

/// The prologue, a trip of the main loop, or the epilogue.
struct Phase {
  /// How many iterations are sure to exist, from a step's oldest one on.
  int numCertain;
  /// The first iteration that is sure not to exist.
  int end = std::numeric_limits<int>::max();
  /// What stands for each version in the code written so far.
  DenseMap<Version, Value> values{};
};

class Expander {
public:
  Expander(const Schedule &schedule, ArrayRef<Version> live)
      : schedule(schedule), live(live), builder(loop.getLoc(), loop) {}

  void expand();

private:
  Value addSteps(Value index, int count);
  Value getIndex(Phase &phase, int iteration);
  Value emitLoopRuns();
  Value emitHasSuccessor(Value index, int distance);
  Value emitPredicate(Phase &phase, int step, int iteration);

  Value lookup(const Phase &phase, Version version);
  SmallVector<Version> getLiveBefore(int step);
  SmallVector<Value> lookupLiveBefore(const Phase &phase, int step);
  Value getPlaceholder(const Phase &phase, int step, Version version);
  void emitIf(Value condition, Phase &phase, SmallVector<Version> results,
              function_ref<void(Phase &)> emitThen,
              function_ref<Value(Version)> getElseValue);

  void emitOperation(Phase &phase, Operation *op, int iteration, Value exists);
  void emitGroup(Phase &phase, int step, ArrayRef<Operation *> group);
  void emitStep(Phase &phase, int step, ArrayRef<Operation *> operations);
  void emitGuardedStep(Phase &phase, int step);

  SmallVector<Value> emitPrologue(bool isGuarded);
  ValueRange emitMainLoop(ValueRange liveValues);
  SmallVector<Value> emitEpilogue(ValueRange liveValues);

  const Schedule &schedule;
  scf::ForOp loop = schedule.getLoop();
  int maxLead = schedule.getShape().numStages - 1;
  int unrollFactor = schedule.getShape().unrollFactor;
  int epilogueSteps = schedule.getShape().epilogueSteps;
  SmallVector<Operation *> body{
      llvm::make_pointer_range(loop.getBody()->without_terminator())};
  ArrayRef<Version> live;
  ImplicitLocOpBuilder builder;
};

} // namespace

//===--- Which iterations exist -------------------------------------------===//

Value Expander::addSteps(Value index, int count) {
  for (; count > 0; --count)
    index = arith::AddIOp::create(builder, index, loop.getStep());
  return index;
}

/// The index of an iteration that does not exist may have wrapped around.
Value Expander::getIndex(Phase &phase, int iteration) {
  Version index(loop.getInductionVar(), iteration);
  if (!phase.values.contains(index))
    phase.values.insert({index, addSteps(getIndex(phase, iteration - 1), 1)});
  return phase.values.at(index);
}

Value Expander::emitLoopRuns() {
  return arith::CmpIOp::create(builder,
                               loop.getUnsignedCmp()
                                   ? arith::CmpIPredicate::ult
                                   : arith::CmpIPredicate::slt,
                               loop.getLowerBound(), loop.getUpperBound());
}

/// Whether the iteration at `index`, which must exist, has `distance` more
/// after it. The way left to the upper bound always fits, as an unsigned
/// number.
Value Expander::emitHasSuccessor(Value index, int distance) {
  Value left = arith::SubIOp::create(builder, loop.getUpperBound(), index);
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ugt, left,
                               addSteps(loop.getStep(), distance - 1));
}

/// Whether `iteration` exists; null if it is sure to.
Value Expander::emitPredicate(Phase &phase, int step, int iteration) {
  int oldest = std::max(step, 0);
  int distance = iteration - oldest;
  if (distance < phase.numCertain)
    return {};
  if (distance == 0)
    return emitLoopRuns();
  Value follows = emitHasSuccessor(getIndex(phase, oldest), distance);
  if (phase.numCertain > 0)
    return follows;
  return arith::AndIOp::create(builder, emitLoopRuns(), follows);
}

//===--- Versions of values -----------------------------------------------===//

static void define(Phase &phase, ArrayRef<Version> versions,
                   ValueRange values) {
  for (auto [version, value] : llvm::zip_equal(versions, values))
    phase.values[version] = value;
}

/// Null if `version` has not been computed.
Value Expander::lookup(const Phase &phase, Version version) {
  if (loop.isDefinedOutsideOfLoop(version.first))
    return version.first;
  if (Value value = phase.values.lookup(version))
    return value;
  std::optional<Version> yielded = getYieldedVersion(loop, version);
  return yielded ? lookup(phase, *yielded) : Value();
}

SmallVector<Version> Expander::getLiveBefore(int step) {
  return llvm::map_to_vector(live, [&](Version version) {
    return Version(version.first, version.second + step);
  });
}

SmallVector<Value> Expander::lookupLiveBefore(const Phase &phase, int step) {
  return llvm::map_to_vector(getLiveBefore(step), [&](Version version) {
    return lookup(phase, version);
  });
}

/// A value for `version` on a path where nothing will use it. The oldest
/// version is about to die, so the two can share their registers.
Value Expander::getPlaceholder(const Phase &phase, int step, Version version) {
  if (Value known = lookup(phase, version))
    return known;
  auto [value, iteration] = version;
  for (int older = std::max(step, 0); older < iteration; ++older)
    if (Value known = lookup(phase, {value, older}))
      return known;
  return ub::PoisonOp::create(builder, value.getType());
}

/// Brings those of `results` that `emitThen` computes out of its branch.
void Expander::emitIf(Value condition, Phase &phase,
                      SmallVector<Version> results,
                      function_ref<void(Phase &)> emitThen,
                      function_ref<Value(Version)> getElseValue) {
  auto buildThen = [&](OpBuilder &, Location) {
    Phase inner = phase;
    emitThen(inner);
    auto getValue = [&](Version version) { return lookup(inner, version); };
    llvm::erase_if(results, std::not_fn(getValue));
    scf::YieldOp::create(builder, llvm::map_to_vector(results, getValue));
  };
  auto buildElse = [&](OpBuilder &, Location) {
    scf::YieldOp::create(builder, llvm::map_to_vector(results, getElseValue));
  };
  auto branch = scf::IfOp::create(builder, condition, buildThen, buildElse);
  define(phase, results, branch.getResults());
}

//===--- Steps ------------------------------------------------------------===//

/// Accesses to global memory are masked off unless `exists`, if that is given.
void Expander::emitOperation(Phase &phase, Operation *op, int iteration,
                             Value exists) {
  IRMapping inputs;
  for (Value input : getInputs(op))
    inputs.map(input, lookup(phase, {input, iteration}));
  Operation *clone = builder.clone(*op, inputs);
  for (OpResult result : op->getResults())
    phase.values[{result, iteration}] = inputs.lookup(result);
  if (!exists)
    return;
  clone->walk([&](tt::MaskedAccessOpInterface access) {
    OpBuilder before(access);
    access.restrictTo(before, exists);
  });
}

/// `group` holds neighbouring operations with one placement.
void Expander::emitGroup(Phase &phase, int step, ArrayRef<Operation *> group) {
  int iteration = step + schedule.getLead(group.front());
  Value exists = emitPredicate(phase, step, iteration);
  if (!exists ||
      schedule.getPlacement(group.front()).predication == Predication::Masks) {
    for (Operation *op : group)
      emitOperation(phase, op, iteration, exists);
    return;
  }
  auto isInGroup = [&](Operation *op) { return llvm::is_contained(group, op); };
  SmallVector<Version> results;
  for (Operation *op : group)
    for (Value result : op->getResults())
      if (!llvm::all_of(result.getUsers(), isInGroup))
        results.emplace_back(result, iteration);
  emitIf(
      exists, phase, results,
      [&](Phase &inner) {
        for (Operation *op : group)
          emitOperation(inner, op, iteration, /*exists=*/{});
      },
      [&](Version version) { return getPlaceholder(phase, step, version); });
}

void Expander::emitStep(Phase &phase, int step,
                        ArrayRef<Operation *> operations) {
  // Indices come first, so that all the step's branches can use them.
  getIndex(phase, step + maxLead);
  SmallVector<Operation *> active =
      llvm::filter_to_vector(operations, [&](Operation *op) {
        int iteration = step + schedule.getLead(op);
        return iteration >= 0 && iteration < phase.end;
      });
  for (ArrayRef<Operation *> rest = active; !rest.empty();) {
    ArrayRef<Operation *> group = rest.take_while([&](Operation *op) {
      return schedule.getPlacement(op) == schedule.getPlacement(rest.front());
    });
    emitGroup(phase, step, group);
    rest = rest.drop_front(group.size());
  }
}

/// The operations that end `body`, if they only advance values of an early
/// stage, such as addresses, from their own earlier versions.
static ArrayRef<Operation *> getTrailingUpdates(const Schedule &schedule,
                                                ArrayRef<Operation *> body) {
  scf::ForOp loop = schedule.getLoop();
  auto lastOther = llvm::find_if(llvm::reverse(body), [&](Operation *op) {
    return schedule.getLead(op) == 0 || !isMemoryEffectFree(op) ||
           schedule.getPlacement(op).predication != Predication::Masks;
  });
  ArrayRef<Operation *> updates(lastOther.base(), body.end());
  for (Operation *op : updates) {
    for (Value input : getInputs(op)) {
      Value source = findSource(loop, {input, schedule.getLead(op)}).first;
      if (!loop.isDefinedOutsideOfLoop(source) &&
          source != loop.getInductionVar() &&
          !llvm::is_contained(updates, source.getDefiningOp()))
        return {};
    }
  }
  return updates;
}

/// A step after the first of its phase. If it is skipped, so are the rest.
void Expander::emitGuardedStep(Phase &phase, int step) {
  // An epilogue needs all live versions as the last step that ran left them.
  // Without one, only the loop's results matter, and addresses can advance
  // after the branch, where later passes see that they are affine.
  bool keepsAll = epilogueSteps > 0;
  ArrayRef<Operation *> updates;
  if (!keepsAll)
    updates = getTrailingUpdates(schedule, body);
  auto getElseValue = [&](Version version) {
    auto [value, iteration] = version;
    return keepsAll || isa<BlockArgument>(value)
               ? lookup(phase, {value, iteration - 1})
               : getPlaceholder(phase, step, version);
  };
  getIndex(phase, step);
  emitIf(
      emitHasSuccessor(getIndex(phase, 0), step + phase.numCertain - 1), phase,
      getLiveBefore(step + 1),
      [&](Phase &inner) {
        emitStep(inner, step, ArrayRef(body).drop_back(updates.size()));
      },
      getElseValue);
  emitStep(phase, step, updates);
}

//===--- Phases -----------------------------------------------------------===//

/// Returns the live versions.
SmallVector<Value> Expander::emitPrologue(bool isGuarded) {
  Phase phase = {.numCertain = isGuarded ? 1 : 0};
  phase.values[{loop.getInductionVar(), 0}] = loop.getLowerBound();
  for (BlockArgument carried : loop.getRegionIterArgs())
    phase.values[{carried, 0}] = loop.getTiedLoopInit(carried)->get();
  for (int step = -maxLead; step < 0; ++step)
    emitStep(phase, step, body);
  return lookupLiveBefore(phase, 0);
}

/// Returns the live versions.
ValueRange Expander::emitMainLoop(ValueRange liveValues) {
  Value lower = loop.getLowerBound();
  Value upper = loop.getUpperBound();
  if (epilogueSteps > 0) {
    Value runs = emitHasSuccessor(lower, epilogueSteps);
    Value shortened = arith::SubIOp::create(
        builder, upper, addSteps(loop.getStep(), epilogueSteps - 1));
    upper = arith::SelectOp::create(builder, runs, shortened, lower);
  }
  auto buildTrip = [&](OpBuilder &, Location, Value index, ValueRange carried) {
    Phase phase = {.numCertain = 1 + epilogueSteps};
    define(phase, live, carried);
    phase.values[{loop.getInductionVar(), 0}] = index;
    emitStep(phase, 0, body);
    for (int step = 1; step < unrollFactor; ++step)
      emitGuardedStep(phase, step);
    scf::YieldOp::create(builder, lookupLiveBefore(phase, unrollFactor));
  };
  auto mainLoop = scf::ForOp::create(
      builder, lower, upper, addSteps(loop.getStep(), unrollFactor - 1),
      liveValues, buildTrip, loop.getUnsignedCmp());
  mainLoop->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  return mainLoop.getResults();
}

/// Returns the loop's results.
SmallVector<Value> Expander::emitEpilogue(ValueRange liveValues) {
  Phase phase = {.numCertain = 1, .end = epilogueSteps};
  define(phase, live, liveValues);
  if (epilogueSteps > 0)
    emitStep(phase, 0, body);
  for (int step = 1; step < epilogueSteps; ++step)
    emitGuardedStep(phase, step);

  SmallVector<Value> results(loop.getInitArgs());
  for (auto [result, carried] :
       llvm::zip_equal(results, loop.getRegionIterArgs()))
    if (!loop.getTiedLoopResult(carried).use_empty())
      result = lookup(phase, {carried, epilogueSteps});
  return results;
}

void Expander::expand() {
  // One test that the loop runs spares the prologue and the epilogue a branch
  // around their first iteration. Masks need none.
  bool isGuarded =
      epilogueSteps > 0 || llvm::any_of(body, [&](Operation *op) {
        return schedule.getPlacement(op).predication == Predication::Branch;
      });
  auto emitPhases = [&] {
    return emitEpilogue(emitMainLoop(emitPrologue(isGuarded)));
  };
  if (isGuarded)
    loop->replaceAllUsesWith(scf::IfOp::create(
        builder, emitLoopRuns(),
        [&](OpBuilder &, Location) {
          scf::YieldOp::create(builder, emitPhases());
        },
        [&](OpBuilder &, Location) {
          scf::YieldOp::create(builder, loop.getInitArgs());
        }));
  else
    loop->replaceAllUsesWith(emitPhases());
  loop.erase();
}

/// Whether masks make `op` harmless in an iteration that does not exist. They
/// cannot stop a loop, whose bounds may then be anything. Effects on resources
/// other than global memory, such as shared memory, are the schedule's affair.
static bool isMaskable(Operation *op) {
  if (isa<tt::MaskedAccessOpInterface>(op))
    return true;
  if (isa<LoopLikeOpInterface>(op))
    return false;
  if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return llvm::all_of(op->getRegions(), [](Region &region) {
      return llvm::all_of(llvm::make_pointer_range(region.getOps()),
                          isMaskable);
    });
  auto effects = getEffectsRecursively(op);
  return effects && llvm::none_of(*effects, [](const auto &effect) {
           return isa<SideEffects::DefaultResource>(effect.getResource());
         });
}

LogicalResult expandSchedule(const Schedule &schedule) {
  for (Operation &op : schedule.getLoop().getBody()->without_terminator())
    if (schedule.getLead(&op) > 0 &&
        schedule.getPlacement(&op).predication == Predication::Masks &&
        !isMaskable(&op))
      return op.emitOpError("cannot be masked off, so it needs a branch to "
                            "run in an early stage");
  FailureOr<SmallVector<Version>> live = findLiveVersions(schedule);
  if (failed(live))
    return failure();
  Expander(schedule, *live).expand();
  return success();
}

} // namespace tilewright::ttg
