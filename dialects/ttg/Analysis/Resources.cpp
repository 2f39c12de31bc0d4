#include "dialects/ttg/Analysis/Resources.h"

#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/Analysis/AccessOrder.h"
#include "dialects/ttg/Analysis/Allocation.h"
#include "dialects/ttg/Analysis/CheapValues.h"
#include "dialects/ttg/IR/Layouts.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tilewright::ttg {

/// For addresses, masks and the temporaries of one operation.
constexpr int64_t kOverheadRegisters = 32;
/// How far along K a dot reads shared memory ahead of its instructions.
constexpr int64_t kReadAheadBits = 128;

double Resources::getLoad(const Resources &limits) const {
  auto ratio = [](int64_t need, int64_t limit) {
    return static_cast<double>(need) / static_cast<double>(limit);
  };
  return std::max(ratio(registers, limits.registers),
                  ratio(sharedBytes, limits.sharedBytes));
}

std::string Resources::describeExcess(const Resources &limits) const {
  if (sharedBytes > limits.sharedBytes)
    return llvm::formatv("{0} bytes of shared memory, of {1}", sharedBytes,
                         limits.sharedBytes);
  return llvm::formatv("about {0} registers a lane, of {1}", registers,
                       limits.registers);
}

namespace {

class Estimator {
public:
  explicit Estimator(ModuleOp module) : cheap(module) {}

  /// `live` is what must outlast the block.
  void visit(Block &block, SetVector<Value> live);

  Resources peak;

private:
  Resources getCost(Value value) const;
  void record(const SetVector<Value> &live);

  CheapValues cheap;
  DenseMap<Value, Resources> costs;
  /// Those of the innermost loop.
  int64_t addressRegisters = 0;
};

} // namespace

/// A loop keeps an address for each vector that it loads: an offset if buffers
/// are promised to be small, and otherwise a pointer.
static int64_t countAddressRegisters(Operation *loop) {
  auto function = loop->getParentOfType<tt::FuncOp>();
  bool needsPointers =
      llvm::any_of(function.getArguments(), [&](BlockArgument argument) {
        return isa<tt::PointerType>(argument.getType()) &&
               !function.getArgAttr(argument.getArgNumber(),
                                    tt::kPointerRangeAttr);
      });
  // Tiles of one type in one buffer, as in an unrolled loop, are taken to lie a
  // scalar apart, and so to share their addresses.
  AccessOrder order;
  DenseMap<std::pair<Value, Type>, int64_t> vectors;
  loop->walk([&](Operation *load) {
    if (!onlyReads(load))
      return;
    auto type = dyn_cast<RankedTensorType>(load->getOperand(0).getType());
    if (!type || load->getParentOfType<LoopLikeOpInterface>() != loop)
      return;
    LinearLayout layout = getLinearLayout(type);
    uint32_t run = 1;
    for (unsigned dim = 0; dim < layout.getRank(); ++dim)
      run = std::max(run, layout.getRunLength(dim));
    ArrayRef<Value> arguments = order.getArguments(load);
    vectors[{arguments.empty() ? Value() : arguments.front(), type}] =
        layout.getNumRegisters() / run;
  });
  return llvm::sum_of(llvm::make_second_range(vectors)) *
         (needsPointers ? 2 : 1);
}

Resources Estimator::getCost(Value value) const {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || cheap.contains(value))
    return {};
  int64_t bitWidth = getStorageBitWidth(type);
  int64_t bits = getLinearLayout(type).getNumRegisters() * bitWidth;

  // An operand that is read for the next dot passes through a step at a time.
  auto read = value.getDefiningOp<LocalLoadOp>();
  auto operand = dyn_cast<DotOperandAttr>(type.getEncoding());
  if (read && operand && !value.isUsedOutsideOfBlock(read->getBlock()) &&
      llvm::none_of(value.getUsers(), [](Operation *user) {
        return user->hasAttr(kPrefetchedAttr);
      })) {
    int64_t depth =
        type.getDimSize(getKDim(type.getRank(), operand.getOpIdx()));
    bits /= std::max<int64_t>(depth * bitWidth / kReadAheadBits, 1);
  }
  return {.registers = llvm::divideCeilSigned(bits, 32),
          .unpackedRegisters = bits / std::min<int64_t>(bitWidth, 32)};
}

void Estimator::record(const SetVector<Value> &live) {
  Resources sum = {.registers = kOverheadRegisters + addressRegisters};
  for (Value value : live) {
    auto [entry, isNew] = costs.try_emplace(value);
    if (isNew)
      entry->second = getCost(value);
    sum.registers += entry->second.registers;
    sum.unpackedRegisters += entry->second.unpackedRegisters;
  }
  peak.registers = std::max(peak.registers, sum.registers);
  peak.unpackedRegisters =
      std::max(peak.unpackedRegisters, sum.unpackedRegisters);
}

/// Results take the place of dying operands element by element, so only the
/// points between operations count.
void Estimator::visit(Block &block, SetVector<Value> live) {
  for (Operation &op : llvm::reverse(block)) {
    record(live);
    for (Value result : op.getResults())
      live.remove(result);
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op.getRegions(), captured);
    llvm::SaveAndRestore restore(addressRegisters);
    if (isa<LoopLikeOpInterface>(op)) {
      live.insert_range(captured);
      addressRegisters = countAddressRegisters(&op);
    }
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        visit(inner, live);
    live.insert_range(captured);
    for (Value operand : op.getOperands())
      if (!operand.getType().isIntOrFloat())
        live.insert(operand);
  }
  record(live);
}

/// Scratch memory shrinks to the room that the buffers leave, so it matters
/// only if the allocator finds too little.
static int64_t estimateSharedBytes(ModuleOp module, int64_t capacity) {
  BufferLiveness liveness(module);
  int64_t allocated = Allocation(module, liveness, capacity).getTotalBytes();
  return allocated > capacity ? allocated : liveness.getPeakBytes();
}

Resources estimateResources(ModuleOp module, int64_t sharedCapacity) {
  Estimator estimator(module);
  for (auto function : module.getOps<tt::FuncOp>())
    for (Block &block : function)
      estimator.visit(block, {});
  estimator.peak.sharedBytes = estimateSharedBytes(module, sharedCapacity);
  return estimator.peak;
}

} // namespace tilewright::ttg
