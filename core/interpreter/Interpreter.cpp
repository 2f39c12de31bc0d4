#include "core/interpreter/Interpreter.h"

#include "core/interpreter/AddressSpace.h"
#include "core/interpreter/Observer.h"
#include "core/interpreter/Operations.h"
#include "core/support/Cancellation.h"
#include "core/support/CycleFinder.h"
#include "core/support/Error.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tilewright::interpreter {
namespace {

/// Runs the programs of one launch: control flow, and the values in between.
class Executor {
public:
  Executor(tt::FuncOp kernel, const Launch &launch, Observer &observer);

  Error runProgram(std::array<uint32_t, 3> id);
  uint64_t getWork() const { return work; }

private:
  void findLastUse(Value value);

  Expected<Tiles> runBlock(Block &block, Tiles arguments);
  Expected<Tiles> runOperation(Operation *op, TileRefs operands);
  Expected<Tiles> runFor(scf::ForOp op, TileRefs operands);
  Expected<Tiles> runWhile(scf::WhileOp op, TileRefs operands);
  Expected<Tiles> runIf(scf::IfOp op, const Tile &condition);
  Expected<Tiles> runCombiner(Block &body, Tiles arguments);
  Expected<Tiles> runPure(Operation *op, TileRefs operands);

  std::string describeProgram() const;
  /// Gives an error that has no position yet that of `op`, and names the
  /// program.
  Error locate(Error error, Operation *op) const;

  tt::FuncOp kernel;
  const Launch &launch;
  Observer &observer;
  AddressSpace memory;
  Tiles kernelArguments;
  std::array<uint32_t, 3> programId = {};
  uint64_t whileTrips = 0;
  uint64_t work = 0;

  /// Has every value from the start, so that references to tiles stay valid.
  DenseMap<Value, Tile> values;
  /// The large tensors that nothing needs after an operation.
  DenseMap<Operation *, SmallVector<Value>> lastUses;
};

} // namespace

static Tiles copyTiles(TileRefs tiles) {
  return Tiles(llvm::make_pointee_range(tiles));
}

static uint64_t countWork(Operation *op, const Tiles &results) {
  // Multiply-adds run in tight loops, and cost less than other elements.
  constexpr uint64_t kMultiplyAddsPerUnit = 4;
  uint64_t elements = results.empty() ? 1 : results.front().size();
  auto dot = dyn_cast<tt::DotOpInterface>(op);
  return dot ? elements * dot.getDepth() / kMultiplyAddsPerUnit : elements;
}

Executor::Executor(tt::FuncOp kernel, const Launch &launch, Observer &observer)
    : kernel(kernel), launch(launch), observer(observer),
      memory(launch.buffers) {
  std::vector<uint64_t> addresses(launch.buffers.size());
  for (auto [buffer, address] : llvm::enumerate(addresses))
    address = memory.getStart(buffer);
  for (uint64_t slot : relocateSlots(launch, addresses))
    kernelArguments.push_back({slot});

  kernel.walk([&](Block *block) {
    for (Value argument : block->getArguments())
      values.try_emplace(argument);
    for (Operation &op : *block) {
      for (Value result : op.getResults()) {
        values.try_emplace(result);
        findLastUse(result);
      }
    }
  });
}

void Executor::findLastUse(Value value) {
  constexpr int64_t kLargeTensor = 1 << 15;
  if (tt::getElementCount(value.getType()) < kLargeTensor)
    return;
  Operation *last = value.getDefiningOp();
  for (Operation *user : value.getUsers()) {
    Operation *sibling = last->getBlock()->findAncestorOpInBlock(*user);
    if (last->isBeforeInBlock(sibling))
      last = sibling;
  }
  lastUses[last].push_back(value);
}

Error Executor::runProgram(std::array<uint32_t, 3> id) {
  programId = id;
  whileTrips = 0;
  return runBlock(kernel.front(), kernelArguments).takeError();
}

/// Returns the operands of the block's terminator.
Expected<Tiles> Executor::runBlock(Block &block, Tiles arguments) {
  if (isLaunchCancelled())
    return makeCancellationError();
  observer.enterBlock(block, arguments);
  for (auto [argument, tile] : llvm::zip_equal(block.getArguments(), arguments))
    values.at(argument) = std::move(tile);

  SmallVector<const Tile *> operands;
  auto findOperands = [&](Operation &op) {
    operands.clear();
    for (Value operand : op.getOperands())
      operands.push_back(&values.at(operand));
  };
  for (Operation &op : block.without_terminator()) {
    findOperands(op);
    if (op.getNumRegions() != 0)
      observer.enterRegions(&op);
    Expected<Tiles> results = runOperation(&op, operands);
    if (!results)
      return locate(results.takeError(), &op);
    observer.finishOperation(&op, operands, *results);
    work += countWork(&op, *results);
    for (auto [result, tile] : llvm::zip_equal(op.getResults(), *results))
      values.at(result) = std::move(tile);
    for (Value dead : lastUses.lookup(&op))
      values.at(dead) = Tile();
  }
  observer.leaveBlock(block);
  findOperands(block.back());
  return copyTiles(operands);
}

Expected<Tiles> Executor::runOperation(Operation *op, TileRefs operands) {
  auto combine = [&](Tiles arguments) {
    return runCombiner(op->getRegion(0).front(), std::move(arguments));
  };
  auto require = [&](const Twine &message) -> Expected<Tiles> {
    if (llvm::is_contained(*operands[0], 0))
      return makeErrorAt(getSourcePosition(op->getLoc()), "{0}", message.str());
    return Tiles();
  };
  return llvm::TypeSwitch<Operation *, Expected<Tiles>>(op)
      .Case([&](scf::ForOp loop) { return runFor(loop, operands); })
      .Case([&](scf::WhileOp loop) { return runWhile(loop, operands); })
      .Case([&](scf::IfOp branch) { return runIf(branch, *operands[0]); })
      .Case<tt::LoadOp, tt::StoreOp, tt::AtomicRMWOp, tt::AtomicCASOp>(
          [&](auto) { return accessMemory(op, operands, memory); })
      .Case([&](tt::CombinerOpInterface) {
        return observer.runCombining(op, operands, combine);
      })
      .Case([&](tt::GetProgramIdOp get) {
        return asResults(Tile{programId[get.getAxisAsInt()]});
      })
      .Case([&](tt::GetNumProgramsOp get) {
        return asResults(Tile{launch.grid[get.getAxisAsInt()]});
      })
      .Case([&](tt::PrintOp print) {
        std::string lines;
        llvm::raw_string_ostream os(lines);
        printOperands(print, operands, "pid " + describeProgram() + " ", os);
        launch.print(lines);
        return Tiles();
      })
      .Case([&](tt::AssertOp check) {
        return require("assertion failed in program " + describeProgram() +
                       ": " + check.getMessage());
      })
      .Case([&](LLVM::AssumeOp) {
        return require("this assumption is false in program " +
                       describeProgram());
      })
      .Case([](gpu::BarrierOp) { return Tiles(); })
      .Default([&](Operation *) { return runPure(op, operands); });
}

Expected<Tiles> Executor::runPure(Operation *op, TileRefs operands) {
  if (std::optional<Tile> result = evaluateElementwise(op, operands))
    return asResults(std::move(*result));
  if (std::optional<Tiles> results = evaluateRearrangement(op, operands))
    return std::move(*results);
  if (auto dot = dyn_cast<tt::DotOpInterface>(op))
    return asResults(evaluateDot(dot, operands));
  if (auto gather = dyn_cast<tt::GatherOp>(op))
    return evaluateGather(gather, operands);
  if (auto histogram = dyn_cast<tt::HistogramOp>(op))
    return asResults(evaluateHistogram(histogram, operands));
  if (isa<tt::ElementwiseInlineAsmOp>(op))
    return makeError(
        "inline assembly runs only on the target it is written for");
  return makeError("the interpreter cannot execute {0}",
                   op->getName().getStringRef());
}

Expected<Tiles> Executor::runFor(scf::ForOp op, TileRefs operands) {
  // Counting in 128 bits keeps the last step from wrapping around.
  ElementCodec type(op.getLowerBound().getType());
  auto readBound = [&](unsigned operand) -> __int128_t {
    uint64_t bits = operands[operand]->front();
    if (op.getUnsignedCmp())
      return bits;
    return type.toSigned(bits);
  };
  __int128_t begin = readBound(0);
  __int128_t end = readBound(1);
  __int128_t step = readBound(2);
  if (step <= 0 && begin < end)
    return makeError("this loop never ends, as its step is {0}",
                     static_cast<int64_t>(step));

  Tiles carried = copyTiles(operands.drop_front(op.getNumControlOperands()));
  for (__int128_t index = begin; index < end; index += step) {
    Tiles arguments = std::move(carried);
    arguments.insert(arguments.begin(), Tile{type.wrap(index)});
    if (Error error =
            runBlock(*op.getBody(), std::move(arguments)).moveInto(carried))
      return error;
  }
  return carried;
}

Expected<Tiles> Executor::runWhile(scf::WhileOp op, TileRefs operands) {
  Tiles carried = copyTiles(operands);
  // A look at the state copies it, so most trips go without.
  constexpr uint64_t kTripsPerLook = 64;
  CycleFinder<std::pair<uint64_t, Tiles>> cycles;
  for (uint64_t trip = 1; ++whileTrips <= kMaxWhileTrips; ++trip) {
    if (trip % kTripsPerLook == 0 &&
        cycles.hasSeen({memory.countChanges(), carried}))
      return makeError("this loop never ends, as it repeats with the same "
                       "values; the interpreter runs one program at a time");
    Expected<Tiles> tested = runBlock(*op.getBeforeBody(), std::move(carried));
    if (!tested)
      return tested;
    bool continues = tested->front().front() != 0;
    tested->erase(tested->begin());
    if (!continues)
      return tested;
    if (Error error =
            runBlock(*op.getAfterBody(), std::move(*tested)).moveInto(carried))
      return error;
  }
  return makeError("this loop seems endless: it reached the limit of {0} trips",
                   kMaxWhileTrips);
}

Expected<Tiles> Executor::runIf(scf::IfOp op, const Tile &condition) {
  Block *taken = condition.front() != 0 ? op.thenBlock() : op.elseBlock();
  return taken ? runBlock(*taken, {}) : Tiles();
}

/// Whether scalar code may run on many lanes at once.
static bool isLanewise(Block &body) {
  return llvm::all_of(body.without_terminator(), [](Operation &op) {
    return (op.hasTrait<OpTrait::Elementwise>() ||
            isa<arith::ConstantOp>(op)) &&
           llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>);
  });
}

Expected<Tiles> Executor::runCombiner(Block &body, Tiles arguments) {
  size_t laneCount = arguments.front().size();
  if (isLanewise(body)) {
    Expected<Tiles> results = runBlock(body, std::move(arguments));
    // A result that no argument feeds has a single element.
    if (results)
      for (Tile &result : *results)
        result.resize(laneCount, result.front());
    return results;
  }

  Tiles results(arguments.size() / 2);
  for (size_t lane = 0; lane < laneCount; ++lane) {
    Tiles scalars;
    for (const Tile &argument : arguments)
      scalars.push_back({argument[lane]});
    Expected<Tiles> combined = runBlock(body, std::move(scalars));
    if (!combined)
      return combined;
    for (auto [result, scalar] : llvm::zip(results, *combined))
      result.push_back(scalar.front());
  }
  return results;
}

std::string Executor::describeProgram() const {
  return llvm::formatv("({0}, {1}, {2})", programId[0], programId[1],
                       programId[2]);
}

Error Executor::locate(Error error, Operation *op) const {
  if (error.isA<SourceError>())
    return error;
  return makeErrorAt(getSourcePosition(op->getLoc()), "in program {0}: {1}",
                     describeProgram(), llvm::toString(std::move(error)));
}

} // namespace tilewright::interpreter

Expected<uint64_t> tilewright::interpret(tt::FuncOp kernel,
                                         const Launch &launch,
                                         interpreter::Observer *observer) {
  if (llvm::is_contained(launch.grid, 0))
    return 0;
  interpreter::Observer nobody;
  interpreter::Executor executor(kernel, launch, observer ? *observer : nobody);
  for (uint32_t z = 0; z < launch.grid[2]; ++z)
    for (uint32_t y = 0; y < launch.grid[1]; ++y)
      for (uint32_t x = 0; x < launch.grid[0]; ++x)
        if (Error error = executor.runProgram({x, y, z}))
          return error;
  return executor.getWork();
}
