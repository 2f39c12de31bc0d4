#include "core/evaluate/compare/bounds/ErrorBounds.h"

#include "core/evaluate/compare/bounds/Operations.h"
#include "core/interpreter/Interpreter.h"
#include "core/interpreter/Observer.h"
#include "core/support/Error.h"

#include "llvm/Support/SaveAndRestore.h"

#include <bit>
#include <cfloat>
#include <cmath>

using namespace mlir;
using llvm::Expected;

namespace tilewright::bounds {
namespace {

/// One call of a combiner, which may run its block on a few lanes at a time.
struct CombinerCall {
  Block *body;
  /// The radii of all lanes.
  std::vector<Radii> arguments;
  std::vector<Radii> results;
  /// The lanes that the block is running on.
  size_t begin = 0;
  size_t end = 0;
  double extraRoundings = 0;
};

/// Gives each of the interpreter's values its radii.
class ErrorTracker : public interpreter::Observer {
public:
  ErrorTracker(const KernelCall &call, Allowance allowance,
               ResultBounds &bounds)
      : allowance(allowance), bounds(bounds), memory(call, bounds) {}

  void enterRegions(Operation *op) override;
  void enterBlock(Block &block, const Tiles &arguments) override;
  void leaveBlock(Block &block) override;
  void finishOperation(Operation *op, TileRefs operands,
                       const Tiles &results) override;
  Expected<Tiles> runCombining(Operation *op, TileRefs operands,
                               interpreter::Combiner combine) override;

private:
  const Radii &getRadii(Value value) const;
  void setRadii(Value value, Radii radii);
  void passOn(ValueRange values);
  void receive(ValueRange values);
  void doubt(Operation *op, StringRef reason);
  void doubtIfInexact(Operation *op, ValueRange values, StringRef reason);

  std::vector<Radii> boundResults(const Step &step);
  Radii boundAtomic(const Step &step);
  Expected<Tiles> combineWithRadii(Operation *op, Tiles arguments,
                                   interpreter::Combiner combine);

  Allowance allowance;
  ResultBounds &bounds;
  ShadowMemory memory;
  /// Only the values that are not exact.
  DenseMap<Value, Radii> inexact;
  /// On their way to a block's arguments or to an operation's results.
  SmallVector<Radii> passing;
  CombinerCall *combiner = nullptr;
};

} // namespace

/// The interpreter rearranges bits without looking at them, so it can
/// rearrange radii too.
static Tile radiiToTile(const Radii &radii, size_t size) {
  Tile tile(size);
  llvm::transform(radii, tile.begin(), [](double radius) {
    return std::bit_cast<uint64_t>(radius);
  });
  return tile;
}

static Radii tileToRadii(const Tile &tile) {
  Radii radii(tile.size());
  llvm::transform(tile, radii.begin(),
                  [](uint64_t bits) { return std::bit_cast<double>(bits); });
  return radii;
}

const Radii &ErrorTracker::getRadii(Value value) const {
  static const Radii exact;
  auto found = inexact.find(value);
  return found == inexact.end() ? exact : found->second;
}

void ErrorTracker::setRadii(Value value, Radii radii) {
  if (llvm::all_of(radii, [](double radius) { return radius == 0; }))
    inexact.erase(value);
  else
    inexact[value] = std::move(radii);
}

void ErrorTracker::passOn(ValueRange values) {
  passing.clear();
  for (Value value : values)
    passing.push_back(getRadii(value));
}

/// Loop bounds and conditions come first, so the two lists line up at the end.
void ErrorTracker::receive(ValueRange values) {
  for (Value value : llvm::reverse(values))
    setRadii(value, passing.empty() ? Radii() : passing.pop_back_val());
}

void ErrorTracker::doubt(Operation *op, StringRef reason) {
  if (!bounds.doubt.empty())
    return;
  SourcePosition position = getSourcePosition(op->getLoc());
  bounds.doubt =
      llvm::formatv("{0} at {1}:{2}", reason, position.file, position.line);
}

void ErrorTracker::doubtIfInexact(Operation *op, ValueRange values,
                                  StringRef reason) {
  if (llvm::any_of(values,
                   [&](Value value) { return inexact.contains(value); }))
    doubt(op, reason);
}

constexpr StringLiteral kBranchDoubt = "rounding decides the branch or loop";
constexpr StringLiteral kWriteDoubt = "rounding decides what is written";

void ErrorTracker::enterRegions(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    doubtIfInexact(op,
                   op->getOperands().take_front(loop.getNumControlOperands()),
                   kBranchDoubt);
  if (isa<scf::IfOp>(op))
    doubtIfInexact(op, op->getOperands(), kBranchDoubt);
  passOn(isa<scf::ForOp, scf::WhileOp>(op) ? ValueRange(op->getOperands())
                                           : ValueRange());
}

void ErrorTracker::enterBlock(Block &block, const Tiles &arguments) {
  if (!combiner || combiner->body != &block)
    return receive(block.getArguments());
  combiner->begin = combiner->end;
  combiner->end += arguments.front().size();
  for (auto [argument, radii] :
       llvm::zip_equal(block.getArguments(), combiner->arguments))
    setRadii(argument,
             {radii.begin() + combiner->begin, radii.begin() + combiner->end});
}

void ErrorTracker::leaveBlock(Block &block) {
  Operation *terminator = &block.back();
  if (auto test = dyn_cast<scf::ConditionOp>(terminator))
    doubtIfInexact(block.getParentOp(), test.getCondition(), kBranchDoubt);
  if (!combiner || combiner->body != &block)
    return passOn(terminator->getOperands());
  for (auto [value, radii] :
       llvm::zip_equal(terminator->getOperands(), combiner->results))
    for (size_t lane = 0; lane < combiner->end - combiner->begin; ++lane)
      radii.push_back(getLane(getRadii(value), lane));
}

/// The interpreter reduces in a tree, where a target may go one by one. Then
/// the error of a group grows with its size if the terms are alike, and that of
/// terms that cancel with the root of their number.
static double countExtraRoundings(Operation *op, size_t laneCount) {
  auto reduce = dyn_cast<tt::ReduceOp>(op);
  if (!reduce)
    return 2;
  Type type = op->getOperand(0).getType();
  auto length = static_cast<double>(tt::getShape(type)[reduce.getAxis()]);
  double groupSize = static_cast<double>(tt::getElementCount(type)) /
                     static_cast<double>(laneCount);
  return std::max(groupSize / 2, 2 * std::sqrt(length));
}

/// `arguments` are the left values, their radii, the right values and theirs.
Expected<Tiles> ErrorTracker::combineWithRadii(Operation *op, Tiles arguments,
                                               interpreter::Combiner combine) {
  unsigned count = op->getNumOperands();
  CombinerCall call{.body = &op->getRegion(0).front(),
                    .results = std::vector<Radii>(count)};
  if (allowance.coversTargets)
    call.extraRoundings = countExtraRoundings(op, arguments.front().size());
  Tiles values;
  for (auto [index, tile] : llvm::enumerate(arguments)) {
    if (index / count % 2 == 0)
      values.push_back(std::move(tile));
    else
      call.arguments.push_back(tileToRadii(tile));
  }
  llvm::SaveAndRestore current(combiner, &call);
  Expected<Tiles> results = combine(std::move(values));
  if (results)
    for (const Radii &radii : call.results)
      results->push_back(radiiToTile(radii, radii.size()));
  return results;
}

Expected<Tiles> ErrorTracker::runCombining(Operation *op, TileRefs operands,
                                           interpreter::Combiner combine) {
  Tiles radii;
  for (auto [value, tile] : llvm::zip_equal(op->getOperands(), operands))
    radii.push_back(radiiToTile(getRadii(value), tile->size()));
  auto all = llvm::to_vector(operands);
  llvm::append_range(all, llvm::make_pointer_range(radii));

  Expected<Tiles> results =
      Observer::runCombining(op, all, [&](Tiles arguments) {
        return combineWithRadii(op, std::move(arguments), combine);
      });
  if (!results)
    return results;
  passing.clear();
  for (const Tile &tile : llvm::drop_begin(*results, operands.size()))
    passing.push_back(tileToRadii(tile));
  results->truncate(operands.size());
  return results;
}

Radii ErrorTracker::boundAtomic(const Step &step) {
  Operation *op = step.op;
  auto update = dyn_cast<tt::AtomicRMWOp>(op);
  if (!update || update.getAtomicRmwOp() == tt::RMWOp::XCHG || !op->use_empty())
    doubt(op, "the order of programs decides the atomic");
  doubtIfInexact(op, op->getOperands().take_front(), kWriteDoubt);
  doubtIfInexact(op, op->getOperands().drop_front(2), kWriteDoubt);
  return memory.update(step);
}

static Radii boundGather(const Step &step) {
  Tile source = radiiToTile(*step.radii[0], step.operands[0]->size());
  Tiles gathered = cantFail(interpreter::evaluateGather(
      cast<tt::GatherOp>(step.op), {&source, step.operands[1]}));
  Radii radii = tileToRadii(gathered.front());
  for (auto [radius, ofIndex] : llvm::zip(radii, *step.radii[1]))
    if (ofIndex > 0)
      radius = kUnbounded;
  return radii;
}

/// Each inexact element may fall into any bin.
static Radii boundHistogram(const Step &step) {
  double strays = 0;
  for (const Radii *radii : step.radii)
    strays += llvm::count_if(*radii, [](double radius) { return radius > 0; });
  return Radii(step.results.front().size(), strays);
}

static std::vector<Radii> boundRearrangement(const Step &step) {
  Tiles tiles;
  for (auto [radii, operand] : llvm::zip_equal(step.radii, step.operands))
    tiles.push_back(radiiToTile(*radii, operand->size()));
  std::optional<Tiles> moved = interpreter::evaluateRearrangement(
      step.op,
      llvm::to_vector_of<const Tile *>(llvm::make_pointer_range(tiles)));
  std::vector<Radii> results;
  // Nothing is known of an operation that has no rule here.
  for (auto [index, result] : llvm::enumerate(step.results))
    results.push_back(moved ? tileToRadii((*moved)[index])
                            : Radii(result.size(), kUnbounded));
  return results;
}

std::vector<Radii> ErrorTracker::boundResults(const Step &step) {
  Operation *op = step.op;
  std::vector<Radii> results(step.results.size());
  if (isa<tt::StoreOp>(op)) {
    doubtIfInexact(op, op->getOperands().take_front(), kWriteDoubt);
    doubtIfInexact(op, op->getOperands().drop_front(2), kWriteDoubt);
    memory.store(step);
  } else if (isa<tt::LoadOp>(op)) {
    results[0] = memory.load(step);
  } else if (isa<tt::AtomicOpInterface>(op)) {
    results[0] = boundAtomic(step);
  } else if (isa<tt::DotOpInterface>(op)) {
    results[0] = boundDot(step);
  } else if (op->hasTrait<OpTrait::Elementwise>() && results.size() == 1 &&
             !step.operands.empty()) {
    results[0] =
        boundElementwise(step, combiner ? combiner->extraRoundings : 0);
  } else if (step.hasExactOperands()) {
    return results;
  } else if (isa<tt::GatherOp>(op)) {
    results[0] = boundGather(step);
  } else if (isa<tt::HistogramOp>(op)) {
    results[0] = boundHistogram(step);
  } else {
    results = boundRearrangement(step);
  }
  return results;
}

static void allowFlushing(const Tile &floats, Radii &radii) {
  radii.resize(floats.size());
  for (auto [bits, radius] : llvm::zip_equal(floats, radii)) {
    float value = std::abs(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    if (value + radius > 0 && value - radius < FLT_MIN)
      radius += FLT_MIN;
  }
}

void ErrorTracker::finishOperation(Operation *op, TileRefs operands,
                                   const Tiles &results) {
  if (op->getNumRegions() != 0)
    return receive(op->getResults());
  SmallVector<const Radii *> radii;
  for (Value operand : op->getOperands())
    radii.push_back(&getRadii(operand));
  std::vector<Radii> found =
      boundResults({op, operands, radii, results, allowance});
  for (auto [value, tile, own] :
       llvm::zip_equal(op->getResults(), results, found)) {
    if (allowance.flushesDenormals && getElementTypeOrSelf(value).isF32())
      allowFlushing(tile, own);
    setRadii(value, std::move(own));
  }
}

static double findCoarsestEpsilon(tt::FuncOp kernel) {
  double epsilon = 0;
  kernel.walk([&](Operation *op) {
    // Both factors are cut off, where a narrow type would be rounded.
    if (mayUseTf32(op))
      epsilon = std::max(epsilon, 4 * kTf32Epsilon);
    if (!op->hasTrait<OpTrait::Elementwise>() &&
        !isa<tt::DotOpInterface, tt::AtomicRMWOp>(op))
      return;
    if (!isa<tt::LoadOp, arith::SelectOp, arith::BitcastOp, tt::BitcastOp>(op))
      for (Type type : op->getResultTypes())
        epsilon = std::max(epsilon, NumberFormat(type).getEpsilon());
  });
  return epsilon;
}

} // namespace tilewright::bounds

Expected<tilewright::ResultBounds>
tilewright::interpretWithBounds(tt::FuncOp kernel, KernelCall &call,
                                Allowance allowance) {
  ResultBounds result{.coarsestEpsilon = bounds::findCoarsestEpsilon(kernel)};
  bounds::ErrorTracker tracker(call, allowance, result);
  if (llvm::Error error =
          interpret(kernel, makeLaunch(call), &tracker).moveInto(result.work))
    return error;
  return result;
}
