// A schedule that copies tiles straight into shared memory. With N stages, each
// buffer becomes a ring of N slots, and iteration i has slot i % N:
//
//   stage 0, for iteration i + N - 1     stage N - 1, for iteration i
//                                        wait for the copies
//   start the copies, masked
//                                        read the slots; dot
//
// The wait is a barrier too, so every warp is done with iteration i - 1 before
// its slots are overwritten. With one stage, an iteration starts its own
// copies, and each dot waits only for its operands.

#include "dialects/tt/Analysis/AxisInfo.h"
#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/IR/Swizzle.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"
#include "dialects/ttg/Transforms/StageBuilder.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_PIPELINECOPIES
#include "dialects/ttg/Transforms/Passes.h.inc"

/// What hardware copies at a time.
constexpr unsigned kMinCopyBits = 32;
constexpr unsigned kMaxCopyBits = 128;

namespace {

/// A load that goes straight to shared memory.
struct Copy {
  tt::LoadOp load;
  LocalAllocOp buffer;
  /// The orders that transpose the buffer back to the coordinates of the load.
  SmallVector<SmallVector<int32_t>> orders;
  /// Where the iteration first needs the buffer.
  Operation *consumer = nullptr;
  Value ring;
};

} // namespace

static bool padsWithZero(tt::LoadOp load) {
  Value other = load.getOther();
  return !other || matchPattern(other, m_Zero()) ||
         matchPattern(other, m_PosZeroFloat());
}

/// A copy has no cache modifier.
static bool mayUseAnyCache(tt::LoadOp load) {
  return !load.getIsVolatile() && load.getCache() != tt::CacheModifier::CG &&
         load.getCache() != tt::CacheModifier::CV;
}

/// Whether the load's vectors are whole words, and stay in one piece in the
/// buffer.
static bool keepsVectors(tt::LoadOp load, const LinearLayout &shared,
                         const tt::AxisInfoAnalysis &axes) {
  LinearLayout writer = getLinearLayout(load.getResult());
  unsigned bitWidth = getStorageBitWidth(load.getType());
  auto getLength = [&](unsigned dim) {
    return std::min<uint32_t>(
        {static_cast<uint32_t>(
             axes.getAccessWidth(load.getPtr(), load.getMask(), dim)),
         writer.getRunLength(dim), kMaxCopyBits / bitWidth});
  };
  unsigned dim = std::ranges::max(llvm::to_vector(llvm::seq(writer.getRank())),
                                  {}, getLength);
  uint32_t length = getLength(dim);
  return length * bitWidth >= kMinCopyBits &&
         getSharedVectorLength(writer.locateIn(shared), bitWidth) >= length &&
         llvm::all_of(llvm::seq(length), [&](uint32_t offset) {
           return shared.apply(Input::Offset, offset) ==
                  offset << writer.getDimShift(dim);
         });
}

static std::optional<Copy> matchCopy(LocalAllocOp buffer,
                                     const tt::AxisInfoAnalysis &axes) {
  Value tile = buffer.getSrc();
  if (!tile || !llvm::all_of(buffer->getUsers(),
                             llvm::IsaPred<LocalLoadOp, MemDescSubsliceOp>))
    return std::nullopt;
  LinearLayout shared = getLinearLayout(buffer.getType());
  SmallVector<SmallVector<int32_t>> orders;
  while (auto trans = tile.getDefiningOp<tt::TransOp>()) {
    if (!tile.hasOneUse())
      return std::nullopt;
    SmallVector<int32_t> inverse(trans.getOrder().size());
    for (auto [position, dim] : llvm::enumerate(trans.getOrder()))
      inverse[dim] = static_cast<int32_t>(position);
    shared = shared.transpose(inverse);
    orders.push_back(inverse);
    tile = trans.getSrc();
  }
  auto load = tile.getDefiningOp<tt::LoadOp>();
  if (!load || load->getBlock() != buffer->getBlock() || !tile.hasOneUse() ||
      !mayUseAnyCache(load) || !padsWithZero(load) ||
      !keepsVectors(load, shared, axes))
    return std::nullopt;
  return Copy{load, buffer, orders};
}

/// The operation of the loop's body before which `buffer` must be complete.
static Operation *findConsumer(LocalAllocOp buffer) {
  Block *body = buffer->getBlock();
  Operation *first = body->getTerminator();
  for (Operation *user : buffer->getUsers())
    if (Operation *op = body->findAncestorOpInBlock(*user);
        op->isBeforeInBlock(first))
      first = op;
  return getFirstOperandRead(first);
}

/// In the order of their consumers.
static SmallVector<Copy> collectCopies(scf::ForOp loop,
                                       const tt::AxisInfoAnalysis &axes) {
  SmallVector<Copy> copies;
  for (LocalAllocOp buffer : loop.getBody()->getOps<LocalAllocOp>()) {
    std::optional<Copy> copy = matchCopy(buffer, axes);
    if (!copy || !canComputeEarly(loop, copy->load->getOperands()))
      continue;
    copy->consumer = findConsumer(buffer);
    auto *later = llvm::find_if(copies, [&](const Copy &other) {
      return copy->consumer->isBeforeInBlock(other.consumer);
    });
    copies.insert(later, *copy);
  }
  return copies;
}

/// The last stage counts the slots as it reads them. Each slot that it has read
/// joins a queue of free ones, from which stage 0 takes the next to write.
/// Returns an iteration's slot as the last stage and as stage 0 know it.
static std::pair<Value, Value> createRingSlots(Schedule &schedule) {
  unsigned numSlots = schedule.getShape().numStages;
  ImplicitLocOpBuilder builder(schedule.getLoop().getLoc(), schedule.getLoop());
  SmallVector<Value> numbers;
  for (unsigned number = 0; number < numSlots; ++number)
    numbers.push_back(createIndex(builder, number));
  if (numSlots == 1)
    return {numbers[0], numbers[0]};

  BlockArgument read = schedule.addCarriedValue(numbers[0]);
  builder.setInsertionPointToStart(read.getOwner());
  Value wraps = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, read,
                                      numbers.back());
  Value following = arith::AddIOp::create(builder, read, numbers[1]);
  schedule.setNextValue(
      read, arith::SelectOp::create(builder, wraps, numbers[0], following));
  Value queue = read;
  for (Value number : llvm::reverse(numbers)) {
    BlockArgument ahead = schedule.addCarriedValue(number);
    schedule.setNextValue(ahead, std::exchange(queue, ahead));
  }
  return {read, queue};
}

static Value startCopy(StageBuilder &early, Copy &copy, Value slot,
                       IRMapping &clones) {
  early.cloneSlice(copy.load->getOperands(), clones);
  Value to = MemDescIndexOp::create(early, slot.getLoc(), copy.ring, slot);
  for (ArrayRef<int32_t> order : copy.orders)
    to = MemDescTransOp::create(early, slot.getLoc(), to, order);
  Value mask = copy.load.getMask();
  return AsyncCopyOp::create(early, copy.load.getLoc(),
                             clones.lookupOrDefault(copy.load.getPtr()), to,
                             clones.lookupOrDefault(mask));
}

/// Replaces the buffer, the load that fills it and the transposes in between.
static void readFromRing(Copy &copy, Value slot) {
  OpBuilder builder(copy.buffer);
  copy.buffer.replaceAllUsesWith(
      Value(MemDescIndexOp::create(builder, slot.getLoc(), copy.ring, slot)));
  Operation *unused = copy.buffer;
  while (unused != copy.load) {
    Operation *source = unused->getOperand(0).getDefiningOp();
    std::exchange(unused, source)->erase();
  }
  copy.load.erase();
}

static LogicalResult pipelineCopies(scf::ForOp loop, unsigned stages,
                                    MutableArrayRef<Copy> copies) {
  Location loc = loop.getLoc();
  Block *body = loop.getBody();
  OpBuilder builder(loop);
  for (Copy &copy : copies)
    copy.ring = LocalAllocOp::create(builder, copy.buffer.getLoc(),
                                     copy.buffer.getType().getRingType(stages),
                                     Value());
  // The last copies are masked off, but still write their zeros.
  bool runsAhead = stages > 1;
  builder.setInsertionPointAfter(loop);
  if (runsAhead)
    AsyncWaitOp::create(builder, loc, ValueRange(),
                        builder.getI32IntegerAttr(0));

  Schedule schedule(loop, {.numStages = stages});
  auto [readSlot, writtenSlot] = createRingSlots(schedule);
  StageBuilder early(schedule, {.stage = 0});
  IRMapping clones;
  SmallVector<Value> tokens;
  for (auto [index, copy] : llvm::enumerate(copies)) {
    tokens.push_back(startCopy(early, copy, writtenSlot, clones));
    // Copies that are needed at the same point make one group.
    if (index + 1 < copies.size() &&
        (runsAhead || copies[index + 1].consumer == copy.consumer))
      continue;
    Value group = AsyncCommitOp::create(early, loc, std::exchange(tokens, {}));
    builder.setInsertionPoint(runsAhead ? &body->front() : copy.consumer);
    AsyncWaitOp::create(builder, loc, ValueRange(group));
  }
  early.cloneUpdates();
  for (Copy &copy : copies)
    readFromRing(copy, readSlot);
  return expandSchedule(schedule);
}

namespace {

struct PipelineCopiesPass : impl::PipelineCopiesBase<PipelineCopiesPass> {
  using Base::Base;

  void runOnOperation() override {
    // Pipelining a loop outdates the analysis, so all are matched first.
    SmallVector<std::pair<scf::ForOp, SmallVector<Copy>>> candidates;
    for (auto function : getOperation().getOps<tt::FuncOp>()) {
      // Wrapped loads are widened later.
      tt::AxisInfoAnalysis axes(function, tt::kUsualCase);
      function.walk([&](scf::ForOp loop) {
        if (!mayWriteGlobalMemory(loop))
          candidates.emplace_back(loop, collectCopies(loop, axes));
      });
    }
    // Groups of copies finish in order, so an inner loop's waits would end an
    // outer loop's copies too.
    for (auto &[loop, copies] : candidates)
      if (!copies.empty() && !tt::containsOp<AsyncCopyOp>(loop) &&
          failed(pipelineCopies(loop, getNumStages(loop, numStages, maxStages),
                                copies)))
        return signalPassFailure();
  }
};

} // namespace

} // namespace tilewright::ttg
