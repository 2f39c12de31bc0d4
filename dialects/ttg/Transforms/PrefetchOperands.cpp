// Cuts a loop's dot into slices along K, and turns the loop so that each slice
// has memory accesses beside it that it does not wait for:
//
//   store tile 0 to shared memory; read its slice 0
//   for i:
//     load tile i + 1
//     read slice 1;                        multiply slice 0
//     read slice 2;                        multiply slice 1
//     read slice 3;                        multiply slice 2
//     store tile i + 1; read its slice 0;  multiply slice 3
//
// The slices that follow the store are the *tail*. They hide both barriers.

#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Lookahead.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_PREFETCHOPERANDS
#include "dialects/ttg/Transforms/Passes.h.inc"

constexpr int64_t kMostSlices = 4;
/// A slice of at most so many bits in a lane is too short a tail by itself.
constexpr int64_t kShortSliceBits = 16 * 32;

namespace {

class OperandPrefetcher {
public:
  explicit OperandPrefetcher(tt::DotOp dot)
      : dot(dot), loop(cast<scf::ForOp>(dot->getParentOp())), lookahead(loop),
        builder(loop), loc(dot.getLoc()) {}

  bool match();
  void rewrite();

private:
  bool collectLoads();
  RankedTensorType getSliceType(unsigned opIdx);
  int64_t countTailSlices();
  SmallVector<Value> readSlice(int64_t slice);
  void storeTiles(IRMapping &iteration, Value exists);
  Value multiply(ValueRange operands, Value accumulator);

  tt::DotOp dot;
  scf::ForOp loop;
  Lookahead lookahead;
  OpBuilder builder;
  Location loc;
  int64_t slices = 0;
  /// For A and for B.
  SmallVector<LocalLoadOp, 2> reads;
  SmallVector<LocalAllocOp, 2> buffers;
  SmallVector<Value, 2> tiles;
  /// What the tiles are made from.
  SmallVector<Value> loads;
};

} // namespace

/// The shortest part of K in which every lane has a whole run.
static int64_t getLeastDepth(RankedTensorType a) {
  LinearLayout layout = getLinearLayout(a);
  int64_t depth = cast<DotOperandAttr>(a.getEncoding()).getKWidth();
  for (uint32_t basis : layout.getBases(Input::Lane))
    depth = std::max<int64_t>(depth,
                              2 * layout.getCoordinate(basis, a.getRank() - 1));
  return depth;
}

/// Fails if the loop has other uses for them, which would load them twice.
bool OperandPrefetcher::collectLoads() {
  BodySlice slice;
  slice.add(loop, tiles);
  SetVector<Operation *> loaded;
  for (Operation &op : *loop.getBody()) {
    if (isa<tt::LoadOp>(op) && slice.operations.contains(&op)) {
      loaded.insert(&op);
      loads.push_back(op.getResult(0));
    }
  }
  for (size_t index = 0; index < loaded.size(); ++index)
    if (slice.operations.contains(loaded[index]))
      loaded.insert_range(loaded[index]->getUsers());
  return !loads.empty() && llvm::all_of(loaded, [&](Operation *op) {
    return slice.operations.contains(op) ||
           llvm::is_contained(buffers, dyn_cast<LocalAllocOp>(op));
  });
}

bool OperandPrefetcher::match() {
  if (!isa<MatrixLayoutAttr>(dot.getType().getEncoding()))
    return false;
  for (Value operand : {dot.getA(), dot.getB()}) {
    auto read = operand.getDefiningOp<LocalLoadOp>();
    if (!read || !read->hasOneUse())
      return false;
    auto buffer = read.getSrc().getDefiningOp<LocalAllocOp>();
    if (!buffer || !buffer.getSrc() || !buffer->hasOneUse() ||
        buffer->getBlock() != loop.getBody())
      return false;
    reads.push_back(read);
    buffers.push_back(buffer);
    tiles.push_back(buffer.getSrc());
  }
  RankedTensorType a = dot.getA().getType();
  slices = std::min(a.getShape().back() / getLeastDepth(a), kMostSlices);
  return slices > 1 && collectLoads() && lookahead.admit(tiles);
}

RankedTensorType OperandPrefetcher::getSliceType(unsigned opIdx) {
  RankedTensorType type = reads[opIdx].getType();
  SmallVector<int64_t> shape(type.getShape());
  shape[getKDim(shape.size(), opIdx)] /= slices;
  return type.clone(shape);
}

int64_t OperandPrefetcher::countTailSlices() {
  int64_t bits = 0;
  for (RankedTensorType type : {getSliceType(0), getSliceType(1)})
    bits += getLinearLayout(type).getNumRegisters() *
            getStorageBitWidth(type.getElementType());
  return slices == kMostSlices && bits <= kShortSliceBits ? 2 : 1;
}

SmallVector<Value> OperandPrefetcher::readSlice(int64_t slice) {
  SmallVector<Value> operands;
  for (auto [opIdx, read] : llvm::enumerate(reads)) {
    RankedTensorType type = getSliceType(opIdx);
    unsigned kDim = getKDim(type.getRank(), opIdx);
    SmallVector<OpFoldResult> origin(type.getRank(), builder.getIndexAttr(0));
    origin[kDim] = builder.getIndexAttr(slice * type.getDimSize(kDim));
    Value part = MemDescSubsliceOp::create(builder, loc, buffers[opIdx],
                                           type.getShape(), origin);
    operands.push_back(LocalLoadOp::create(builder, read.getLoc(), type, part));
  }
  return operands;
}

void OperandPrefetcher::storeTiles(IRMapping &iteration, Value exists) {
  for (auto [tile, buffer] : llvm::zip_equal(
           lookahead.compute(builder, tiles, iteration, exists), buffers))
    LocalStoreOp::create(builder, buffer.getLoc(), tile, buffer);
}

Value OperandPrefetcher::multiply(ValueRange operands, Value accumulator) {
  Operation *part = builder.clone(*dot);
  part->setOperands({operands[0], operands[1], accumulator});
  part->setAttr(kPrefetchedAttr, builder.getUnitAttr());
  return part->getResult(0);
}

void OperandPrefetcher::rewrite() {
  for (LocalAllocOp buffer : buffers) {
    buffer.getSrcMutable().clear();
    buffer->moveBefore(loop);
  }
  Value first = loop.getLowerBound();
  SmallVector<Value> state = lookahead.getInitialState();
  IRMapping iteration = lookahead.enter(first, state);
  storeTiles(iteration, lookahead.isInLoop(builder, first, 0));
  lookahead.advance(builder, first, state);
  SmallVector<Value> carriedState = addCarriedValues(loop, state);
  SmallVector<SmallVector<Value>> operands = {
      addCarriedValues(loop, readSlice(0))};

  builder.setInsertionPointToStart(loop.getBody());
  Value next = lookahead.stepFrom(builder, loop.getInductionVar(), 1);
  Value hasNext = lookahead.isInLoop(builder, loop.getInductionVar(), 1);
  iteration = lookahead.enter(next, carriedState);
  lookahead.compute(builder, loads, iteration, hasNext);

  builder.setInsertionPoint(dot);
  int64_t head = slices - countTailSlices();
  Value accumulator = dot.getC();
  for (int64_t slice = 0; slice < slices; ++slice) {
    // The tail must be in registers before the store overwrites it.
    int64_t needed = slice + 1 < head ? slice + 2 : slices;
    while (std::cmp_less(operands.size(), needed))
      operands.push_back(readSlice(operands.size()));
    if (slice == head) {
      storeTiles(iteration, hasNext);
      yieldCarriedValues(operands[0], readSlice(0));
    }
    accumulator = multiply(operands[slice], accumulator);
  }
  state = carriedState;
  lookahead.advance(builder, next, state);
  yieldCarriedValues(carriedState, state);

  dot.replaceAllUsesWith(accumulator);
  dot.erase();
  for (LocalLoadOp read : reads)
    read.erase();
  loop->removeAttr(tt::kNumStagesAttr);
  completeLoop(loop);
}

/// Null if the loop has other dots, or has it in a branch or an inner loop.
static tt::DotOp findOnlyDot(scf::ForOp loop) {
  SmallVector<Operation *> dots;
  loop.walk([&](tt::DotOpInterface dot) { dots.push_back(dot); });
  return dots.size() == 1 && dots[0]->getParentOp() == loop
             ? dyn_cast<tt::DotOp>(dots[0])
             : nullptr;
}

namespace {

struct PrefetchOperandsPass : impl::PrefetchOperandsBase<PrefetchOperandsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](scf::ForOp loop) {
      tt::DotOp dot = findOnlyDot(loop);
      if (!dot || getNumStages(loop, numStages, 2) < 2 ||
          mayWriteGlobalMemory(loop))
        return;
      if (OperandPrefetcher prefetcher(dot); prefetcher.match())
        prefetcher.rewrite();
    });
  }
};

} // namespace

} // namespace tilewright::ttg
