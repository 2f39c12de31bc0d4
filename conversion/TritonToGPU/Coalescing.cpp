#include "conversion/TritonToGPU/Coalescing.h"

#include "conversion/TritonToGPU/LayoutNodes.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/Analysis/CheapValues.h"

using namespace mlir;

namespace tilewright::ttg {

constexpr int64_t kWidestAccessBits = 128;
/// Atomics on narrow floats come in packed pairs, and no wider.
constexpr int64_t kWidestAtomicBits = 32;
constexpr int64_t kCacheLineBits = 1024;

// Relative costs. Where dots keep a kernel busy, the memory system has time to
// spare for partly used cache lines.
constexpr int64_t kInstructionCost = 32;
constexpr int64_t kSharedInstructionCost = 16;
constexpr int64_t kBarrierCost = 128;
constexpr int64_t kLineCost = 16;
constexpr int64_t kLineCostBesideDots = 1;

static bool isBesideDots(Operation *op) {
  return tt::containsOp<tt::DotOpInterface>(op->getParentOfType<tt::FuncOp>());
}

std::optional<GlobalAccess>
GlobalAccess::match(Operation *op, const tt::AxisInfoAnalysis &axes) {
  auto accessOp = dyn_cast<tt::AccessOpInterface>(op);
  if (!accessOp || !isa<RankedTensorType>(accessOp.getPtr().getType()))
    return std::nullopt;
  Value pointer = accessOp.getPtr();
  Value mask = accessOp.getMask();

  GlobalAccess access;
  access.op = op;
  access.axes = &axes;
  access.shape = tt::getShape(pointer.getType());
  access.bitWidth = getStorageBitWidth(tt::getPointeeType(pointer.getType()));
  tt::AxisInfo info = axes.lookup(pointer);
  access.order = getRowMajorOrder(access.shape.size());
  llvm::sort(access.order, [&](int32_t lhs, int32_t rhs) {
    return std::pair(info.axes[lhs].contiguity, lhs) >
           std::pair(info.axes[rhs].contiguity, rhs);
  });
  access.contiguity = info.axes[access.order[0]].contiguity;
  int64_t bits =
      isa<tt::AtomicOpInterface>(op) ? kWidestAtomicBits : kWidestAccessBits;
  access.widestVector =
      std::clamp<int64_t>(bits / access.bitWidth, 1,
                          axes.getAccessWidth(pointer, mask, access.order[0]));
  return access;
}

static int64_t getElementsPerLane(Operation *scope, ArrayRef<int64_t> shape) {
  int64_t lanes = int64_t{getNumWarps(scope)} * getWarpSize(scope);
  return std::max<int64_t>(llvm::product_of(shape) / lanes, 1);
}

int64_t GlobalAccess::getVectorLength() const {
  // Atomics, and copies of a dot's operands, need whole words. Elsewhere a word
  // of a small tile would idle some lanes, and give the rest more to compute.
  int64_t word = std::max(32 / bitWidth, 1U);
  int64_t perLane = getElementsPerLane(op, shape);
  if (perLane < word && (isa<tt::AtomicOpInterface>(op) || isBesideDots(op)))
    perLane = word;
  return std::min(widestVector, perLane);
}

Attribute GlobalAccess::getCoalescedLayout(uint32_t combinedDims) const {
  return getBlockedLayout(op, shape, order, getVectorLength(), combinedDims);
}

int64_t GlobalAccess::getCost(const LinearLayout &layout) const {
  int64_t lineElements = std::min(contiguity, kCacheLineBits / bitWidth);
  int64_t lines = 1;
  for (uint32_t basis : layout.getBases(Input::Lane)) {
    int64_t step = layout.getCoordinate(basis, order[0]);
    if (basis != 0 && (step == 0 || step >= lineElements))
      lines *= 2;
  }
  int64_t run = layout.getRunLength(order[0]);
  int64_t instructions = layout.getNumRegisters() / std::min(run, widestVector);
  if (isa<tt::AtomicOpInterface>(op))
    return instructions * (kInstructionCost + (lines * kLineCost));
  // The cache merges the instructions that make up one run.
  int64_t runs = layout.getNumRegisters() / std::min(run, lineElements);
  return (instructions * kInstructionCost) +
         (runs * lines * (isBesideDots(op) ? kLineCostBesideDots : kLineCost));
}

bool GlobalAccess::tolerates(Attribute layout) const {
  LinearLayout given = cast<LayoutAttr>(layout).getLinearLayout(shape);
  LinearLayout best =
      cast<LayoutAttr>(getCoalescedLayout()).getLinearLayout(shape);
  auto countVectors = [&](const LinearLayout &side) {
    int64_t length = std::min<int64_t>(side.getRunLength(order[0]),
                                       kWidestAccessBits / bitWidth);
    return side.getNumRegisters() / length;
  };
  int64_t conversion =
      ((countVectors(given) + countVectors(best)) * kSharedInstructionCost) +
      kBarrierCost;
  return getCost(given) <= getCost(best) + conversion;
}

/// Follows a loaded tensor through elementwise operations and transposes.
std::optional<GlobalAccess::Destination>
GlobalAccess::findDestination(Value tensor) const {
  for (OpOperand &use : tensor.getUses()) {
    Operation *user = use.getOwner();
    unsigned width = getStorageBitWidth(tensor.getType());
    if (auto convert = dyn_cast<ConvertLayoutOp>(user)) {
      RankedTensorType type = convert.getType();
      auto layout = dyn_cast_if_present<DotOperandAttr>(type.getEncoding());
      if (auto matrix = dyn_cast_if_present<MatrixLayoutAttr>(
              layout ? layout.getParent() : Attribute())) {
        unsigned kDim = getKDim(type.getRank(), layout.getOpIdx());
        LinearLayout read = getLinearLayout(type);
        if (matrix.hasCooperativeRead(width, /*transposes=*/false))
          read = matrix.getFetchLayout(read, width, /*transposes=*/false);
        int64_t run = std::min<int64_t>(read.getRunLength(kDim),
                                        kWidestAccessBits / width);
        return Destination{kDim, run, width, layout, matrix};
      }
    }
    if (!tensor.hasOneUse())
      continue;
    if (auto store = dyn_cast<tt::StoreOp>(user);
        store && store.getValue() == tensor)
      if (std::optional<GlobalAccess> access = match(store, *axes))
        return Destination{static_cast<unsigned>(access->order[0]),
                           access->widestVector, width};
    if (!isPureElementwise(user) && !isa<tt::TransOp>(user))
      continue;
    std::optional<Destination> destination =
        findDestination(user->getResult(0));
    if (auto trans = dyn_cast<tt::TransOp>(user); trans && destination) {
      destination->dim = trans.getOrder()[destination->dim];
      if (destination->operandLayout)
        destination->operandLayout =
            getOperandLayout(use, destination->operandLayout);
    }
    return destination;
  }
  return std::nullopt;
}

/// Each lane loads a block that has a vector along `order[0]` and one along
/// `kDim`, and so can store its transpose in vectors too.
Attribute GlobalAccess::getTransposingLayout(unsigned kDim,
                                             int64_t kRun) const {
  int64_t perLane = getElementsPerLane(op, shape);
  int64_t vector = std::min(widestVector, perLane);
  auto countAccesses = [&](int64_t length) {
    return (perLane / length) + (perLane / std::min(kRun, perLane / length));
  };
  while (vector > 1 && isBesideDots(op) &&
         countAccesses(vector / 2) < countAccesses(vector))
    vector /= 2;
  int64_t block = std::min(kRun, perLane / vector);

  LayoutBuilder builder(shape);
  SmallVector<int64_t> left(shape);
  std::array<int64_t, 3> wanted = {perLane, getWarpSize(op), getNumWarps(op)};
  auto assign = [&](Input input, unsigned dim, int64_t most) {
    int64_t &room = wanted[static_cast<unsigned>(input)];
    int64_t count = std::min({most, room, left[dim]});
    builder.distribute(input, dim, count);
    left[dim] /= count;
    room /= count;
  };
  assign(Input::Register, order[0], vector);
  assign(Input::Register, kDim, block);
  // The lanes that complete a reader's vector must store in the same phase.
  assign(Input::Lane, order[0], 8);
  assign(Input::Lane, kDim, kRun / block);
  for (Input input : {Input::Lane, Input::Warp, Input::Register})
    for (int32_t dim : order)
      assign(input, dim, left[dim]);
  builder.copy(Input::Lane, wanted[1]).copy(Input::Warp, wanted[2]);
  return getEncoding(op->getContext(), builder.build());
}

/// What only one lane needs gains nothing from shared memory.
bool GlobalAccess::canBypassSharedMemory(Attribute operandLayout) const {
  LinearLayout layout = cast<LayoutAttr>(operandLayout).getLinearLayout(shape);
  return layout.getCopyMask(Input::Warp) == 0 &&
         layout.getCopyMask(Input::Lane) == 0 && tolerates(operandLayout);
}

Attribute GlobalAccess::chooseLayout(uint32_t combinedDims) const {
  std::optional<Destination> destination =
      isa<tt::LoadOp>(op) ? findDestination(op->getResult(0)) : std::nullopt;
  if (!destination || destination->run == 1)
    return getCoalescedLayout(combinedDims);
  bool transposes = std::cmp_not_equal(destination->dim, order[0]);
  if (MatrixLayoutAttr matrix = destination->matrix;
      matrix && matrix.hasCooperativeRead(destination->bitWidth, transposes))
    return getCoalescedLayout();
  if (transposes)
    return getTransposingLayout(destination->dim, destination->run);
  Attribute operandLayout = destination->operandLayout;
  return operandLayout && canBypassSharedMemory(operandLayout)
             ? operandLayout
             : getCoalescedLayout();
}

} // namespace tilewright::ttg
