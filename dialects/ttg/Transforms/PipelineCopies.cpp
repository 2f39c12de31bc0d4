// With N stages, `for i: dot(read(buffer(load(p(i)))))` becomes
//
//   copy p(0), ..., p(N - 2) into the slots of a ring
//   for i:
//     wait for p(i), and for every warp to be done with p(i - 1)
//     copy p(i + N - 1) into the slot of p(i - 1)
//     dot(read(the slot of p(i)))
//
// Copies for iterations that do not exist are masked off. With one stage, an
// iteration starts its own copies, and each dot waits only for its operands.

#include "dialects/tt/Analysis/AxisInfo.h"
#include "dialects/tt/Transforms/LoopBounds.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/IR/Swizzle.h"
#include "dialects/ttg/Transforms/Lookahead.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_PIPELINECOPIES
#include "dialects/ttg/Transforms/Passes.h.inc"

/// What hardware copies at a time.
constexpr unsigned kLeastCopyBits = 32;
constexpr unsigned kMostCopyBits = 128;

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

  SmallVector<Value, 2> getAddress() {
    SmallVector<Value, 2> address = {load.getPtr()};
    if (load.getMask())
      address.push_back(load.getMask());
    return address;
  }
};

class CopyPipeliner {
public:
  CopyPipeliner(scf::ForOp loop, unsigned slots)
      : loop(loop), slots(slots), lookahead(loop), builder(loop),
        loc(loop.getLoc()) {}

  void collectCopies(const tt::AxisInfoAnalysis &axes);
  void rewrite();

private:
  Value startCopy(Copy &copy, IRMapping &iteration, Value exists, Value slot);
  Value startAllCopies(Value index, ValueRange state, Value exists, Value slot);
  void readFromRings(Value slot);
  void copyInOwnIteration();
  void copyAhead();

  scf::ForOp loop;
  unsigned slots;
  Lookahead lookahead;
  OpBuilder builder;
  Location loc;
  SmallVector<Copy> copies;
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
  unsigned bitWidth = getStorageBitWidth(getElementTypeOrSelf(load.getType()));
  auto getLength = [&](unsigned dim) {
    return std::min<uint32_t>(
        {static_cast<uint32_t>(
             axes.getAccessWidth(load.getPtr(), load.getMask(), dim)),
         writer.getRunLength(dim), kMostCopyBits / bitWidth});
  };
  unsigned dim = std::ranges::max(llvm::to_vector(llvm::seq(writer.getRank())),
                                  {}, getLength);
  uint32_t length = getLength(dim);
  return length * bitWidth >= kLeastCopyBits &&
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

void CopyPipeliner::collectCopies(const tt::AxisInfoAnalysis &axes) {
  for (LocalAllocOp buffer : loop.getBody()->getOps<LocalAllocOp>()) {
    std::optional<Copy> copy = matchCopy(buffer, axes);
    if (!copy || !lookahead.admit(copy->getAddress()))
      continue;
    copy->consumer = findConsumer(buffer);
    auto *later = llvm::find_if(copies, [&](const Copy &other) {
      return other.consumer != copy->consumer &&
             copy->consumer->isBeforeInBlock(other.consumer);
    });
    copies.insert(later, *copy);
  }
}

Value CopyPipeliner::startCopy(Copy &copy, IRMapping &iteration, Value exists,
                               Value slot) {
  SmallVector<Value> address =
      lookahead.compute(builder, copy.getAddress(), iteration, exists);
  Value mask = restrictMask(builder, address[0],
                            address.size() > 1 ? address[1] : Value(), exists);
  Value to = MemDescIndexOp::create(builder, loc, copy.ring, slot);
  for (ArrayRef<int32_t> order : copy.orders)
    to = MemDescTransOp::create(builder, loc, to, order);
  return AsyncCopyOp::create(builder, copy.load.getLoc(), address[0], to, mask);
}

Value CopyPipeliner::startAllCopies(Value index, ValueRange state, Value exists,
                                    Value slot) {
  IRMapping iteration = lookahead.enter(index, state);
  SmallVector<Value> tokens;
  for (Copy &copy : copies)
    tokens.push_back(startCopy(copy, iteration, exists, slot));
  return AsyncCommitOp::create(builder, loc, tokens);
}

void CopyPipeliner::readFromRings(Value slot) {
  for (Copy &copy : copies) {
    builder.setInsertionPoint(copy.buffer);
    copy.buffer.replaceAllUsesWith(
        Value(MemDescIndexOp::create(builder, loc, copy.ring, slot)));
    // The transposes and the load go too.
    Operation *unused = copy.buffer;
    while (unused != copy.load) {
      Operation *source = unused->getOperand(0).getDefiningOp();
      std::exchange(unused, source)->erase();
    }
    copy.load.erase();
  }
}

void CopyPipeliner::copyInOwnIteration() {
  Value slot = createIndex(builder, loc, 0);
  Value always = arith::ConstantIntOp::create(builder, loc, 1, 1);
  SmallVector<Value> tokens;
  IRMapping iteration;
  builder.setInsertionPointToStart(loop.getBody());
  for (auto [index, copy] : llvm::enumerate(copies)) {
    tokens.push_back(startCopy(copy, iteration, always, slot));
    if (index + 1 < copies.size() &&
        copies[index + 1].consumer == copy.consumer)
      continue;
    Value group =
        AsyncCommitOp::create(builder, loc, std::exchange(tokens, {}));
    OpBuilder waiter(copy.consumer);
    AsyncWaitOp::create(waiter, loc, ValueRange(group));
  }
  readFromRings(slot);
}

void CopyPipeliner::copyAhead() {
  unsigned distance = slots - 1;
  tt::makeRoomForSteps(loop, distance);
  SmallVector<Value> state = lookahead.getInitialState();
  Value first = loop.getLowerBound();
  Value runs = lookahead.isInLoop(builder, first, 0);
  SmallVector<Value> groups;
  for (unsigned slot = 0; slot < distance; ++slot) {
    Value index = lookahead.stepFrom(builder, first, slot);
    Value exists = arith::AndIOp::create(
        builder, loc, runs, lookahead.isInLoop(builder, first, slot));
    groups.push_back(
        startAllCopies(index, state, exists, createIndex(builder, loc, slot)));
    lookahead.advance(builder, index, state);
  }
  Value zero = createIndex(builder, loc, 0);
  Value lastSlot = createIndex(builder, loc, distance);
  SmallVector<Value> carriedState = addCarriedValues(loop, state);
  SmallVector<Value> places = addCarriedValues(loop, {zero, lastSlot});
  groups = addCarriedValues(loop, groups);
  Value readSlot = places[0];
  Value freeSlot = places[1];

  builder.setInsertionPointToStart(loop.getBody());
  AsyncWaitOp::create(builder, loc, ValueRange(groups.front()));
  Value index = loop.getInductionVar();
  Value later = lookahead.stepFrom(builder, index, distance);
  state = carriedState;
  SmallVector<Value> nextGroups(llvm::drop_begin(groups));
  nextGroups.push_back(startAllCopies(
      later, state, lookahead.isInLoop(builder, index, distance), freeSlot));
  yieldCarriedValues(groups, nextGroups);
  lookahead.advance(builder, later, state);
  yieldCarriedValues(carriedState, state);

  Value wraps = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                                      readSlot, lastSlot);
  Value following = arith::AddIOp::create(builder, loc, readSlot,
                                          createIndex(builder, loc, 1));
  Value next = arith::SelectOp::create(builder, loc, wraps, zero, following);
  yieldCarriedValues(places, {next, readSlot});
  readFromRings(readSlot);

  // Masked-off copies still write their zeros.
  builder.setInsertionPointAfter(loop);
  AsyncWaitOp::create(builder, loc, ValueRange());
  completeLoop(loop);
}

void CopyPipeliner::rewrite() {
  if (copies.empty())
    return;
  for (Copy &copy : copies)
    copy.ring =
        LocalAllocOp::create(builder, copy.buffer.getLoc(),
                             copy.buffer.getType().getRingType(slots), Value());
  if (slots == 1)
    copyInOwnIteration();
  else
    copyAhead();
}

/// Groups of copies are waited for by counting, which others would upset.
static bool startsCopies(Operation *op) {
  return op->walk([](AsyncCopyOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

namespace {

struct PipelineCopiesPass : impl::PipelineCopiesBase<PipelineCopiesPass> {
  using Base::Base;

  void runOnOperation() override {
    for (auto function : getOperation().getOps<tt::FuncOp>()) {
      // Wrapped loads are widened later.
      tt::AxisInfoAnalysis axes(function, tt::kUsualCase);
      function.walk([&](scf::ForOp loop) {
        if (mayWriteGlobalMemory(loop) || startsCopies(loop))
          return;
        CopyPipeliner pipeliner(
            loop,
            std::max<int64_t>(getNumStages(loop, numStages, maxStages), 1));
        pipeliner.collectCopies(axes);
        pipeliner.rewrite();
      });
    }
  }
};

} // namespace

} // namespace tilewright::ttg
