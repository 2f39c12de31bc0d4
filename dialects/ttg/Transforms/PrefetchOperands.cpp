// A schedule that divides a loop's dot into slices along K, so that each slice
// has memory accesses beside it that it does not wait for:
//
//   stage 0, for iteration i + 1       stage 1, for iteration i
//   load the tiles
//                                      read slice 1; multiply slice 0
//                                      read slice 2; multiply slice 1
//                                      read slice 3; multiply slice 2
//   store the tiles; read slice 0
//                                      multiply slice 3
//
// The slices that follow the store are the *tail*. They hide both barriers.

#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"
#include "dialects/ttg/Transforms/StageBuilder.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_PREFETCHOPERANDS
#include "dialects/ttg/Transforms/Passes.h.inc"

constexpr int64_t kMaxSlices = 4;
/// A slice of at most so many bits in a lane is too short a tail by itself.
constexpr int64_t kShortSliceBits = 16 * 32;

namespace {

class OperandPrefetcher {
public:
  bool match(scf::ForOp loop);
  LogicalResult pipeline(scf::ForOp loop);

private:
  bool collectLoads(scf::ForOp loop);
  RankedTensorType getSliceType(unsigned opIdx);
  int64_t countTailSlices();
  SmallVector<Value> readSlice(OpBuilder &builder, int64_t slice);
  Value multiplySlices(ValueRange firstSlice, Operation *refill);

  tt::DotOp dot;
  int64_t slices = 0;
  /// For A and for B.
  SmallVector<LocalLoadOp, 2> reads;
  SmallVector<LocalAllocOp, 2> buffers;
  SmallVector<Value, 2> tiles;
  /// What the tiles are made from.
  SmallVector<Value> loads;
};

} // namespace

/// The shortest part of K that fills an instruction, and in which every lane
/// has a whole run.
static int64_t getLeastDepth(RankedTensorType a) {
  LinearLayout layout = getLinearLayout(a);
  auto operand = cast<DotOperandAttr>(a.getEncoding());
  auto matrix = cast<MatrixLayoutAttr>(operand.getParent());
  int64_t depth = std::max(operand.getKWidth(), matrix.getInstructionDepth());
  for (uint32_t basis : layout.getBases(Input::Lane))
    depth = std::max<int64_t>(depth,
                              2 * layout.getCoordinate(basis, a.getRank() - 1));
  return depth;
}

/// Fails if the loop has other uses for them, which would load them twice.
bool OperandPrefetcher::collectLoads(scf::ForOp loop) {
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

bool OperandPrefetcher::match(scf::ForOp loop) {
  auto dots = tt::collectOps<tt::DotOpInterface>(loop);
  dot = dots.size() == 1 ? dyn_cast<tt::DotOp>(*dots[0]) : nullptr;
  if (!dot || dot->getParentOp() != loop ||
      !isa<MatrixLayoutAttr>(dot.getType().getEncoding()))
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
  slices = std::min(a.getShape().back() / getLeastDepth(a), kMaxSlices);
  return slices > 1 && collectLoads(loop) && canComputeEarly(loop, tiles);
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
    bits += getLinearLayout(type).getNumRegisters() * getStorageBitWidth(type);
  return slices == kMaxSlices && bits <= kShortSliceBits ? 2 : 1;
}

SmallVector<Value> OperandPrefetcher::readSlice(OpBuilder &builder,
                                                int64_t slice) {
  Location loc = dot.getLoc();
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

/// Builds the last stage around stage 0's operations from `refill` to the dot.
Value OperandPrefetcher::multiplySlices(ValueRange firstSlice,
                                        Operation *refill) {
  OpBuilder builder(refill);
  SmallVector<SmallVector<Value>> operands = {firstSlice};
  int64_t head = slices - countTailSlices();
  Value accumulator = dot.getC();
  for (int64_t slice = 0; slice < slices; ++slice) {
    // The tail must be in registers before the store overwrites it.
    int64_t needed = slice + 1 < head ? slice + 2 : slices;
    while (std::cmp_less(operands.size(), needed))
      operands.push_back(readSlice(builder, operands.size()));
    if (slice == head)
      builder.setInsertionPoint(dot);
    Operation *product = builder.clone(*dot);
    product->setOperands({operands[slice][0], operands[slice][1], accumulator});
    product->setAttr(kPrefetchedAttr, builder.getUnitAttr());
    accumulator = product->getResult(0);
  }
  return accumulator;
}

LogicalResult OperandPrefetcher::pipeline(scf::ForOp loop) {
  loop->removeAttr(tt::kNumStagesAttr);
  for (LocalAllocOp buffer : buffers) {
    buffer.getSrcMutable().clear();
    buffer->moveBefore(loop);
  }
  Schedule schedule(loop, {.numStages = 2});
  StageBuilder early(schedule, {.stage = 0});
  IRMapping clones;
  early.cloneSlice(loads, clones);

  Operation *beforeRefill = dot->getPrevNode();
  early.setInsertionPoint(dot);
  early.cloneSlice(tiles, clones);
  for (auto [tile, buffer] : llvm::zip_equal(tiles, buffers))
    LocalStoreOp::create(early, buffer.getLoc(), clones.lookupOrDefault(tile),
                         buffer);
  early.cloneUpdates();
  SmallVector<Value> firstSlice = readSlice(early, 0);
  dot.replaceAllUsesWith(
      multiplySlices(firstSlice, beforeRefill->getNextNode()));

  dot.erase();
  for (LocalLoadOp read : reads)
    read.erase();
  return expandSchedule(schedule);
}

namespace {

struct PrefetchOperandsPass : impl::PrefetchOperandsBase<PrefetchOperandsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](scf::ForOp loop) {
      OperandPrefetcher prefetcher;
      if (getNumStages(loop, numStages, 2) == 2 &&
          !mayWriteGlobalMemory(loop) && prefetcher.match(loop) &&
          failed(prefetcher.pipeline(loop)))
        signalPassFailure();
    });
  }
};

} // namespace

} // namespace tilewright::ttg
