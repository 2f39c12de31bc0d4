#include "dialects/ttg/Analysis/Plans.h"

#include "dialects/tt/Analysis/Commutativity.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/IR/Layouts.h"

namespace tilewright::ttg {

static constexpr unsigned kVectorBytes = 16;
static constexpr unsigned kLaneWordBits = 32;

Bases getThreadBases(const LinearLayout &layout) {
  Bases bases(layout.getBases(Input::Lane));
  llvm::append_range(bases, layout.getBases(Input::Warp));
  return bases;
}

static uint32_t getSpan(const LinearLayout &layout, Input input) {
  return uniteBases(layout.getBases(input));
}

//===----------------------------------------------------------------------===//
// Layout conversions within warps
//===----------------------------------------------------------------------===//

void LaneStep::apply(Bases &registers, Bases &threads) const {
  // The basis that a step leaves in registers is their last.
  if (kind != Spread)
    llvm::erase(registers, basis);
  if (kind != Select)
    registers.push_back(threads[threadBit]);
  threads[threadBit] = kind == Spread ? 0 : basis;
}

static Bases choosePackedBases(const LinearLayout &from, const LinearLayout &to,
                               unsigned bitWidth) {
  Bases packed;
  for (uint32_t basis : from.getBases(Input::Register))
    if (bitWidth << packed.size() < kLaneWordBits &&
        (basis & getSpan(to, Input::Register)) != 0)
      packed.push_back(basis);
  return packed;
}

/// The steps after which no basis of the goal's threads is left in registers.
static std::optional<llvm::SmallVector<LaneStep>>
chooseLaneSteps(const LinearLayout &from, const LinearLayout &to) {
  Bases registers(from.getBases(Input::Register));
  Bases threads = getThreadBases(from);
  Bases goal = getThreadBases(to);
  auto isAvailable = [&](unsigned bit) {
    return (threads[bit] & ~getSpan(to, Input::Register)) == 0;
  };
  auto lanes = llvm::seq<unsigned>(from.getBases(Input::Lane).size());

  llvm::SmallVector<LaneStep> steps;
  for (auto [bit, basis] : llvm::enumerate(goal)) {
    if (!llvm::is_contained(registers, basis))
      continue;
    auto place = static_cast<unsigned>(bit);
    if (!isAvailable(place)) {
      auto other = llvm::find_if(lanes, isAvailable);
      if (other == lanes.end())
        return std::nullopt;
      place = *other;
    }
    steps.push_back({threads[place] == 0 ? LaneStep::Select : LaneStep::Swap,
                     place, basis});
    steps.back().apply(registers, threads);
  }
  for (unsigned bit : lanes) {
    if (goal[bit] != 0 || threads[bit] == 0 || !isAvailable(bit))
      continue;
    steps.push_back({LaneStep::Spread, bit, threads[bit]});
    steps.back().apply(registers, threads);
  }
  return steps;
}

/// Compares rough counts of instructions.
static bool beatsSharedMemory(const LanePlan &plan, const LinearLayout &from,
                              const LinearLayout &to, unsigned bitWidth) {
  constexpr unsigned kAddressesAndBarriers = 32;
  constexpr unsigned kCostToFetchWord = 3;
  auto countWords = [&](size_t registerBits) {
    return std::max(bitWidth / kLaneWordBits, 1U)
           << (registerBits - plan.packed.size());
  };
  Bases registers(from.getBases(Input::Register));
  Bases threads = getThreadBases(from);
  unsigned wordsBefore = countWords(registers.size());
  unsigned wordsAfter = countWords(to.getBases(Input::Register).size());

  unsigned cost = 0;
  for (const LaneStep &step : plan.steps) {
    unsigned words = countWords(registers.size());
    cost += step.kind == LaneStep::Select ? words / 2 : words * 2;
    step.apply(registers, threads);
  }
  if (threads != getThreadBases(to))
    cost += kCostToFetchWord * wordsAfter;
  return cost <= kAddressesAndBarriers + wordsBefore + wordsAfter;
}

std::optional<LanePlan> planInWarps(const LinearLayout &from,
                                    const LinearLayout &to, unsigned bitWidth) {
  for (auto [have, want] :
       llvm::zip_equal(from.getBases(Input::Warp), to.getBases(Input::Warp)))
    if (have != 0 && have != want)
      return std::nullopt;
  std::optional<llvm::SmallVector<LaneStep>> steps = chooseLaneSteps(from, to);
  if (!steps)
    return std::nullopt;
  LanePlan plan{choosePackedBases(from, to, bitWidth), *steps};
  if (!beatsSharedMemory(plan, from, to, bitWidth))
    return std::nullopt;
  return plan;
}

//===----------------------------------------------------------------------===//
// Tensors that pass through shared memory
//===----------------------------------------------------------------------===//

/// The bits that can give the round at no cost: they are in the registers of
/// both sides, and leave the low bits for vectors.
static uint32_t getFreeRoundBits(const LinearLayout &writer,
                                 const LinearLayout &reader) {
  constexpr uint32_t kVectorMask = 0b111;
  return getSpan(writer, Input::Register) & getSpan(reader, Input::Register) &
         ~kVectorMask;
}

uint32_t chooseRoundBits(const LinearLayout &writer, const LinearLayout &reader,
                         uint32_t elementsPerRound) {
  uint32_t all = writer.getNumElements() - 1;
  uint32_t chosen = 0;
  for (uint32_t candidates : {getFreeRoundBits(writer, reader), all})
    while ((candidates & ~chosen) != 0 &&
           writer.getNumElements() >> llvm::popcount(chosen) > elementsPerRound)
      chosen |= llvm::bit_floor(candidates & ~chosen);
  return chosen;
}

static ScratchNeed getNeedOfRounds(const LinearLayout &writer,
                                   const LinearLayout &reader,
                                   unsigned bitWidth) {
  constexpr unsigned kMostRounds = 64;
  constexpr unsigned kLeastRoundBytes = 1024;
  unsigned whole = writer.getNumElements() * bitWidth / 8;
  unsigned least =
      std::max(whole / kMostRounds, std::min(whole, kLeastRoundBytes));
  unsigned good = whole >> llvm::popcount(getFreeRoundBits(writer, reader));
  return {whole, std::max(good, least), least};
}

//===----------------------------------------------------------------------===//
// Reductions and scans
//===----------------------------------------------------------------------===//

unsigned WarpExchange::getNumSlots() const {
  return registers << llvm::popcount(distinct);
}

unsigned WarpExchange::getBytes(unsigned bitWidth) const {
  if (partners == 0)
    return 0;
  return llvm::alignTo(getNumSlots() * bitWidth / 8, kVectorBytes);
}

llvm::SmallVector<AxisLevel> getAxisLevels(const LinearLayout &layout,
                                           unsigned axis) {
  llvm::SmallVector<AxisLevel> levels;
  for (uint32_t bits = layout.getDimMask(axis); bits != 0; bits &= bits - 1) {
    uint32_t basis = bits & -bits;
    Input input = *llvm::find_if(kInputs, [&](Input candidate) {
      return (getSpan(layout, candidate) & basis) != 0;
    });
    if (levels.empty() || levels.back().input != input)
      levels.push_back({input, {}});
    levels.back().bases.push_back(basis);
  }
  return levels;
}

WarpExchange planExchange(const LinearLayout &layout, uint32_t combined,
                          uint32_t partners) {
  uint32_t registerBits = getSpan(layout, Input::Register) & ~combined;
  WarpExchange exchange{1U << llvm::popcount(registerBits), 0, 0};
  for (auto [bit, basis] : llvm::enumerate(getThreadBases(layout))) {
    if ((basis & ~combined) != 0)
      exchange.distinct |= 1U << bit;
    if ((basis & partners) != 0)
      exchange.partners |= 1U << bit;
  }
  return exchange;
}

llvm::SmallVector<AxisLevel> getReductionLevels(const LinearLayout &layout,
                                                unsigned axis, bool commutes) {
  if (!commutes)
    return getAxisLevels(layout, axis);
  llvm::SmallVector<AxisLevel> levels;
  for (Input input : kInputs) {
    Bases bases =
        llvm::filter_to_vector<8>(layout.getBases(input), [&](uint32_t basis) {
          return (basis & layout.getDimMask(axis)) != 0;
        });
    if (!bases.empty())
      levels.push_back({input, bases});
  }
  return levels;
}

//===----------------------------------------------------------------------===//
// Scratch memory
//===----------------------------------------------------------------------===//

unsigned getExchangeBytes(const WarpExchange &exchange, mlir::Operation *op) {
  unsigned bytes = 0;
  for (mlir::Value operand : op->getOperands())
    bytes += exchange.getBytes(getStorageBitWidth(operand.getType()));
  return bytes;
}

/// At best each exchange has bytes of its own. At least, they take turns with
/// one register at a time.
static ScratchNeed getExchangeNeed(mlir::Operation *op,
                                   const LinearLayout &layout,
                                   llvm::ArrayRef<AxisLevel> levels) {
  ScratchNeed need;
  uint32_t combined = 0;
  for (const AxisLevel &level : levels) {
    if (level.input == Input::Warp) {
      WarpExchange exchange = planExchange(layout, combined, level.getBits());
      need.best += getExchangeBytes(exchange, op);
      exchange.registers = 1;
      need.least = std::max(need.least, getExchangeBytes(exchange, op));
    }
    combined |= level.getBits();
  }
  need.good = need.best;
  return need;
}

/// Whether `load` is meant to see what other programs write meanwhile. On a
/// tile, `.cg` is a common hint for the caches, and no sign of that.
static bool watchesMemory(tt::LoadOp load) {
  // In a combiner, each thread has a scalar of its own.
  if (load->getParentOfType<tt::CombinerOpInterface>())
    return false;
  return load.getIsVolatile() || load.getCache() == tt::CacheModifier::CV ||
         (load.getCache() == tt::CacheModifier::CG &&
          tt::getElementCount(load.getType()) == 1);
}

/// Warps that hold copies of a changing value must agree on it, so one of them
/// tells the others.
static unsigned getAgreementBytes(mlir::Operation *op) {
  mlir::Value result = op->getResult(0);
  if (result.use_empty())
    return 0;
  unsigned bytes = getStorageBitWidth(result.getType()) / 8;
  if (!mlir::isa<mlir::RankedTensorType>(result.getType()))
    return getNumWarps(op) > 1 ? bytes : 0;
  LinearLayout layout = getLinearLayout(result);
  return layout.getCopyMask(Input::Warp) != 0 ? bytes * layout.getNumElements()
                                              : 0;
}

static ScratchNeed getNeed(ConvertLayoutOp op) {
  LinearLayout from = getLinearLayout(op.getSrc().getType());
  LinearLayout to = getLinearLayout(op.getType());
  unsigned bitWidth = getStorageBitWidth(op.getType());
  return planInWarps(from, to, bitWidth) ? ScratchNeed()
                                         : getNeedOfRounds(from, to, bitWidth);
}

static ScratchNeed getNeed(tt::GatherOp op) {
  LinearLayout source = getLinearLayout(op.getSrc());
  ScratchNeed need =
      getNeedOfRounds(source, source, getStorageBitWidth(op.getType()));
  need.good = need.best;
  return need;
}

static ScratchNeed getNeed(tt::ReduceOp op) {
  LinearLayout layout = getLinearLayout(op->getOperand(0));
  bool commutes = tt::isCommutative(op.getCombineOp().front());
  return getExchangeNeed(op, layout,
                         getReductionLevels(layout, op.getAxis(), commutes));
}

static ScratchNeed getNeed(tt::ScanOp op) {
  LinearLayout layout = getLinearLayout(op->getOperand(0));
  return getExchangeNeed(op, layout, getAxisLevels(layout, op.getAxis()));
}

static ScratchNeed getNeed(tt::HistogramOp op) {
  return ScratchNeed::exactly(op.getType().getNumElements() * sizeof(int32_t));
}

static ScratchNeed getNeed(tt::AtomicOpInterface op) {
  return ScratchNeed::exactly(getAgreementBytes(op));
}

static ScratchNeed getNeed(tt::LoadOp op) {
  return ScratchNeed::exactly(watchesMemory(op) ? getAgreementBytes(op) : 0);
}

namespace {
template <typename Op>
struct ScratchModel : ScratchOpInterface::ExternalModel<ScratchModel<Op>, Op> {
  ScratchNeed getScratchNeed(mlir::Operation *op) const {
    return getNeed(mlir::cast<Op>(op));
  }
};
} // namespace

template <typename... Ops>
static void attachScratchModels(mlir::MLIRContext *context,
                                TritonGPUDialect * /*dialect*/) {
  (Ops::template attachInterface<ScratchModel<Ops>>(*context), ...);
}

void registerScratchModels(mlir::DialectRegistry &registry) {
  registry.addExtension(
      attachScratchModels<ConvertLayoutOp, tt::GatherOp, tt::ReduceOp,
                          tt::ScanOp, tt::HistogramOp, tt::AtomicRMWOp,
                          tt::AtomicCASOp, tt::LoadOp>);
}

} // namespace tilewright::ttg
