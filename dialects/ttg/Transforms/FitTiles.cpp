#include "dialects/tt/IR/Walk.h"
#include "dialects/tt/Transforms/Passes.h"
#include "dialects/ttg/Analysis/Occupancy.h"
#include "dialects/ttg/Analysis/Resources.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"
#include "dialects/ttg/Transforms/SubtilePlan.h"

#include "mlir/Transforms/Passes.h"

#include <climits>
#include <cmath>
#include <limits>

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_FITTILES
#include "dialects/ttg/Transforms/Passes.h.inc"

namespace {

/// Further stages would only lengthen the unrolled loop.
constexpr unsigned kMaxStages = 4;
constexpr unsigned kFewestPipelinedStages = 2;

/// Where the operands of dots wait, from the fastest choice to the one that
/// needs the least shared memory.
enum class OperandStorage : uint8_t {
  /// In buffers, which are filled outside a loop if they can be.
  Buffers,
  /// In registers. Each slice of K has a buffer only during its own product.
  BriefBuffers,
  /// In registers alone, which layout conversions fill.
  Registers,
};

/// The choices that set one attempt apart from another.
struct Strategy {
  unsigned maxStages = 1;
  SplitTilesOptions split;
  OperandStorage operands = OperandStorage::Buffers;
  bool prefetchesOperands = false;

  bool splits() const {
    return split.subtileBits != 0 || split.operandBits != 0;
  }
};

struct Attempt {
  Strategy strategy;
  OwningOpRef<ModuleOp> module;
  Resources needs;
  /// The largest ratio of a need to its limit.
  double pressure = 0;

  bool fits() const { return pressure <= 1; }
};

class FitTilesPass : public impl::FitTilesBase<FitTilesPass> {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getSplittingPasses({}).getDependentDialects(registry);
    for (const OpPassManager &passes : layoutPipelines)
      passes.getDependentDialects(registry);
    getPipeliningPasses({}).getDependentDialects(registry);
  }

  void runOnOperation() override;

private:
  static OpPassManager getSplittingPasses(const Strategy &strategy);
  OpPassManager getPipeliningPasses(const Strategy &strategy) const;
  LogicalResult apply(const Strategy &strategy, ModuleOp module);
  FailureOr<Attempt> attempt(const Strategy &strategy);

  void setLimits();
  bool fitsSharedMemory(const Attempt &attempt) const;
  bool fitsSpareRegisters(const Attempt &attempt) const;
  bool isOverloaded(const Attempt &attempt) const;
  double getAffordableWork(const Attempt &attempt) const;

  LogicalResult tryShorterDots(Attempt &best);
  LogicalResult tryFewerStages(Attempt &best);
  LogicalResult trySubtiles(unsigned maxStages, Attempt &best);
  LogicalResult shrink(Attempt &best);
  LogicalResult tryOperandsInRegisters(Attempt &best);
  LogicalResult tryPrefetch(Attempt &best);
  void explain(unsigned stages, StringRef excess, const Attempt &chosen);
  LogicalResult fit();

  ComputeUnit unit;
  Resources limits;
  /// The general registers and the spare ones together.
  unsigned registerBudget = 0;
  unsigned attemptCount = 0;
};

} // namespace

static void addCleanupPasses(OpPassManager &passes) {
  passes.addPass(createEraseDeadCarries());
  passes.addPass(tt::createCanonicalize());
  passes.addPass(createCSEPass());
}

OpPassManager FitTilesPass::getSplittingPasses(const Strategy &strategy) {
  OpPassManager passes(ModuleOp::getOperationName());
  // Once a loop carries only the offset of a tile of pointers, any subtile of
  // them can be computed inside it.
  passes.addPass(createCarryOffsets());
  SplitTilesOptions split = strategy.split;
  split.slicesDots = strategy.operands != OperandStorage::Buffers;
  passes.addPass(createSplitTiles(split));
  addCleanupPasses(passes);
  return passes;
}

OpPassManager
FitTilesPass::getPipeliningPasses(const Strategy &strategy) const {
  OpPassManager passes(ModuleOp::getOperationName());
  // Before staging: a conversion can leave a loop, but a buffer cannot.
  if (strategy.operands == OperandStorage::Buffers)
    passes.addPass(createLoopInvariantCodeMotionPass());
  if (strategy.operands != OperandStorage::Registers)
    passes.addPass(createStageDotOperands({.lineBytes = lineBytes}));
  if (hasAsyncCopies)
    passes.addPass(createPipelineCopies(
        {.numStages = numStages, .maxStages = strategy.maxStages}));
  if (strategy.prefetchesOperands)
    passes.addPass(createPrefetchOperands({.numStages = numStages}));
  passes.addPass(createPipelineLoads(
      {.numStages = numStages, .maxStages = strategy.maxStages}));
  addCleanupPasses(passes);
  return passes;
}

/// Layouts that came with the input are those of whole tiles.
static void stripLayouts(ModuleOp module) {
  module.walk([](Operation *op) {
    for (Value value : tt::getDefinedValues(op))
      if (auto type = dyn_cast<RankedTensorType>(value.getType()))
        setTensorType(value, type.dropEncoding());
  });
  module.walk([](ConvertLayoutOp convert) {
    convert.replaceAllUsesWith(convert.getSrc());
    convert.erase();
  });
}

LogicalResult FitTilesPass::apply(const Strategy &strategy, ModuleOp module) {
  if (strategy.splits()) {
    stripLayouts(module);
    OpPassManager splitting = getSplittingPasses(strategy);
    if (failed(runPipeline(splitting, module)))
      return failure();
  }
  for (OpPassManager &layout : layoutPipelines)
    if (failed(runPipeline(layout, module)))
      return failure();
  OpPassManager pipelining = getPipeliningPasses(strategy);
  return runPipeline(pipelining, module);
}

FailureOr<Attempt> FitTilesPass::attempt(const Strategy &strategy) {
  ModuleOp copy = getOperation().clone();
  // The name tells attempts apart when the IR is printed after each pass.
  copy.setName(("attempt" + Twine(++attemptCount)).str());
  // A pass may run a pipeline only on what is inside its own operation.
  getOperation().push_back(copy);
  LogicalResult outcome = apply(strategy, copy);
  copy->remove();
  Attempt result = {.strategy = strategy, .module = copy};
  if (failed(outcome))
    return failure();
  result.needs = estimateResources(copy, sharedBytes);
  result.pressure = result.needs.getLoad(limits);
  return result;
}

void FitTilesPass::setLimits() {
  unit = {.registerFile = registerFile,
          .registerGranule = registerGranule,
          .maxRegisters = maxRegisters,
          .maxWarpsPerSimd = maxWarpsPerSimd,
          .sharedPoolBytes = sharedPoolBytes};
  unsigned warpsPerSimd =
      llvm::divideCeil(getNumWarps(getOperation()), kSimdsPerUnit);
  registerBudget =
      unit.getRegisterBudget(std::max<unsigned>(warpsPerSimd, minWarpsPerSimd));
  limits = {.registers = std::min(registerBudget, generalRegisters.getValue()),
            .sharedBytes = sharedBytes};
}

bool FitTilesPass::fitsSharedMemory(const Attempt &attempt) const {
  return attempt.needs.sharedBytes <= limits.sharedBytes;
}

bool FitTilesPass::fitsSpareRegisters(const Attempt &attempt) const {
  // The rest is for copies to and from the spare registers.
  constexpr double kUsableShare = 0.75;
  return fitsSharedMemory(attempt) &&
         attempt.needs.registers <=
             static_cast<int64_t>(kUsableShare * registerBudget);
}

/// Whether most of the kernel's values would be spilled.
bool FitTilesPass::isOverloaded(const Attempt &attempt) const {
  constexpr int64_t kOverload = 2;
  constexpr int64_t kUnpackedOverload = 4;
  const Resources &needs = attempt.needs;
  return needs.registers > kOverload * limits.registers ||
         (needs.registers > limits.registers &&
          needs.unpackedRegisters >= kUnpackedOverload * limits.registers);
}

/// Subtiles recompute what they have in common, and nested ones can multiply
/// that many times over. They may add only as much work as spilling would.
double FitTilesPass::getAffordableWork(const Attempt &attempt) const {
  constexpr double kSlowdownPerPressure = 2;
  constexpr double kSlowdownInSpareRegisters = 1.2;
  // The first cannot be compiled, and the second would take minutes.
  if (!fitsSharedMemory(attempt) || isOverloaded(attempt))
    return std::numeric_limits<double>::infinity();
  double slowdown = fitsSpareRegisters(attempt)
                        ? kSlowdownInSpareRegisters
                        : kSlowdownPerPressure * attempt.pressure;
  return slowdown * estimateWork(*attempt.module);
}

/// Splitting dots along K saves shared memory, and repeats no work.
LogicalResult FitTilesPass::tryShorterDots(Attempt &best) {
  // Several dots may share the memory, so each is offered ever less of it.
  constexpr int64_t kLargestDivisor = 8;
  Strategy strategy = best.strategy;
  for (int64_t divisor = 1;
       divisor <= kLargestDivisor && !fitsSharedMemory(best); divisor *= 2) {
    strategy.split.operandBits = limits.sharedBytes * CHAR_BIT / divisor;
    FailureOr<Attempt> next = attempt(strategy);
    if (failed(next))
      return failure();
    if (next->needs.sharedBytes < best.needs.sharedBytes)
      best = std::move(*next);
  }
  return success();
}

LogicalResult FitTilesPass::tryFewerStages(Attempt &best) {
  while (!best.fits() && best.strategy.maxStages > 1) {
    Strategy strategy = best.strategy;
    --strategy.maxStages;
    FailureOr<Attempt> next = attempt(strategy);
    if (failed(next))
      return failure();
    if (next->pressure >= best.pressure)
      break;
    best = std::move(*next);
  }
  return success();
}

LogicalResult FitTilesPass::trySubtiles(unsigned maxStages, Attempt &best) {
  constexpr int64_t kRegisterBits = 32;
  // Subtiles cost time. If they still do not fit, they must at least bring the
  // pressure down to this share.
  constexpr double kWorthwhileShare = 0.75;
  // A subtile should fill at least one register of each lane.
  int64_t leastBits =
      kRegisterBits * getNumWarps(getOperation()) * getWarpSize(getOperation());
  int64_t bits = getLargestTensorBits(getOperation()) >>
                 std::max(std::ilogb(best.pressure), 1);
  double affordableWork = getAffordableWork(best);
  for (; bits >= leastBits && !best.fits(); bits /= 2) {
    FailureOr<Attempt> next =
        attempt({maxStages, {.subtileBits = bits}, best.strategy.operands});
    if (failed(next) || failed(tryShorterDots(*next)) ||
        failed(tryFewerStages(*next)))
      return failure();
    if (estimateWork(*next->module) > affordableWork)
      break;
    // Registers can be spilled, but shared memory is a hard limit.
    bool isBetter = fitsSharedMemory(*next) != fitsSharedMemory(best)
                        ? fitsSharedMemory(*next)
                        : next->fits() || next->pressure <=
                                              kWorthwhileShare * best.pressure;
    if (isBetter) {
      best = std::move(*next);
      affordableWork = std::min(affordableWork, getAffordableWork(best));
    }
  }
  return success();
}

LogicalResult FitTilesPass::shrink(Attempt &best) {
  unsigned stagesOfSubtiles =
      std::min(best.strategy.maxStages, kFewestPipelinedStages);
  if (failed(tryShorterDots(best)) || failed(tryFewerStages(best)))
    return failure();
  return trySubtiles(stagesOfSubtiles, best);
}

static int64_t getLargestOperandBits(ModuleOp module) {
  int64_t largest = 0;
  for (tt::DotOpInterface dot : tt::collectOps<tt::DotOpInterface>(module))
    for (Value operand : {dot.getA(), dot.getB()})
      largest = std::max(largest, getTensorBits(operand.getType()));
  return largest;
}

LogicalResult FitTilesPass::tryOperandsInRegisters(Attempt &best) {
  // An operand that is over so many times the shared memory would unroll into
  // code that takes minutes to compile.
  constexpr int64_t kLargestOperand = 2;
  if (fitsSharedMemory(best) ||
      getLargestOperandBits(getOperation()) >
          kLargestOperand * limits.sharedBytes * CHAR_BIT)
    return success();
  for (OperandStorage operands :
       {OperandStorage::BriefBuffers, OperandStorage::Registers}) {
    FailureOr<Attempt> next = attempt({.operands = operands});
    if (failed(next) || (!next->fits() && failed(shrink(*next))))
      return failure();
    if (fitsSharedMemory(*next)) {
      best = std::move(*next);
      break;
    }
  }
  return success();
}

LogicalResult FitTilesPass::tryPrefetch(Attempt &best) {
  // More warps on a SIMD than this hide each other's latency without help.
  constexpr double kFewWarps = 2;
  // The estimate errs high by about so many registers, to be safe from spills.
  constexpr int64_t kEstimateMargin = 16;
  if (!prefetchesOperands || best.strategy.maxStages < kFewestPipelinedStages ||
      unit.getOccupancy(best.needs.registers - kEstimateMargin,
                        best.needs.sharedBytes,
                        getNumWarps(getOperation())) > kFewWarps)
    return success();
  Strategy strategy = best.strategy;
  strategy.prefetchesOperands = true;
  FailureOr<Attempt> next = attempt(strategy);
  if (succeeded(next) && next->fits())
    best = std::move(*next);
  return next;
}

static Location getKernelLocation(ModuleOp module) {
  return (*module.getOps<tt::FuncOp>().begin()).getLoc();
}

void FitTilesPass::explain(unsigned stages, StringRef excess,
                           const Attempt &chosen) {
  InFlightDiagnostic remark = emitRemark(getKernelLocation(getOperation()));
  remark << "these tiles need " << excess;
  if (chosen.strategy.splits())
    remark << "; computing them in parts";
  if (chosen.strategy.operands != OperandStorage::Buffers)
    remark << "; keeping the operands of dots in registers";
  if (chosen.strategy.maxStages < stages)
    remark << "; using num_stages=" << chosen.strategy.maxStages;
  if (!chosen.fits() && fitsSpareRegisters(chosen))
    remark << "; the rest go to spare registers";
  else if (!chosen.fits())
    remark << "; they still do not fit, so use smaller tiles or more warps";
}

/// The most stages that the option or any loop asks for.
static unsigned getRequestedStages(ModuleOp module, int64_t requested) {
  module.walk([&](scf::ForOp loop) {
    if (auto own = loop->getAttrOfType<IntegerAttr>(tt::kNumStagesAttr))
      requested = std::max(requested, own.getInt());
  });
  return std::clamp<int64_t>(requested, 1, kMaxStages);
}

LogicalResult FitTilesPass::fit() {
  ModuleOp module = getOperation();
  unsigned stages = getRequestedStages(module, numStages);
  FailureOr<Attempt> best = attempt({stages});
  if (failed(best))
    return failure();
  if (!best->fits()) {
    std::string excess = best->needs.describeExcess(limits);
    if (!mayShrink)
      return emitError(getKernelLocation(module))
             << "these tiles need " << excess;
    if (failed(shrink(*best)) || failed(tryOperandsInRegisters(*best)))
      return failure();
    explain(stages, excess, *best);
  }
  if (isOverloaded(*best))
    module->setAttr(kOverloadedAttr, UnitAttr::get(&getContext()));
  if (failed(tryPrefetch(*best)))
    return failure();
  module.getBodyRegion().takeBody(best->module->getBodyRegion());
  return success();
}

void FitTilesPass::runOnOperation() {
  if (layoutPipelines.empty() || registerGranule == 0) {
    getOperation().emitError("ttg-fit-tiles needs layout-pipelines, and a "
                             "register-granule above 0");
    return signalPassFailure();
  }
  setLimits();
  if (failed(fit()))
    signalPassFailure();
}

} // namespace tilewright::ttg
