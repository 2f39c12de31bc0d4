#include "dialects/tt/Analysis/AxisInfo.h"

#include "dialects/tt/Analysis/AxisRules.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::tt {

int64_t AxisInfo::getDivisibility(unsigned dim, int64_t length) const {
  const Axis &axis = axes[dim];
  int64_t ofGroups = length >= axis.contiguity
                         ? axis.divisibility
                         : std::min(axis.divisibility, length * unit);
  return std::max(ofGroups, getElementDivisibility());
}

int64_t AxisInfo::getElementDivisibility() const {
  int64_t best = 1;
  for (const Axis &axis : axes)
    best = std::max(best, axis.contiguity == 1
                              ? axis.divisibility
                              : std::min(axis.divisibility, unit));
  return best;
}

int64_t AxisInfo::getAlignedRun(unsigned dim) const {
  return std::clamp<int64_t>(axes[dim].divisibility / unit, 1,
                             axes[dim].contiguity);
}

std::optional<int64_t> AxisInfo::getConstant() const {
  std::optional<APInt> value = range ? range->getConstantValue() : std::nullopt;
  return value ? value->trySExtValue() : std::nullopt;
}

/// A promise's figure for one dimension, as a power of two that divides it.
static std::optional<int64_t> readPromise(DictionaryAttr attrs, StringRef name,
                                          unsigned dim) {
  Attribute attr = attrs ? attrs.get(name) : Attribute();
  int64_t value = 0;
  if (auto scalar = dyn_cast_if_present<IntegerAttr>(attr))
    value = scalar.getValue().getSExtValue();
  else if (auto list = dyn_cast_if_present<DenseIntElementsAttr>(attr);
           list && dim < list.size())
    value = list.getValues<APInt>()[dim].getSExtValue();
  if (value <= 0)
    return std::nullopt;
  return std::min(value & -value, kMaxDivisibility);
}

/// Adds what `tl.multiple_of`, `tl.max_contiguous`, `tl.max_constancy` and the
/// kernel's signature promise.
static void applyPromises(AxisInfo &info, DictionaryAttr attrs, Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  for (auto [dim, axis] : llvm::enumerate(info.axes)) {
    int64_t extent = tensor && tensor.getRank() ? tensor.getDimSize(dim) : 1;
    if (auto constancy = readPromise(attrs, kConstancyAttr, dim))
      axis.constancy = std::clamp(*constancy, axis.constancy, extent);

    // A promised divisibility is that of the promised groups' first values.
    std::optional<int64_t> group = readPromise(attrs, kContiguityAttr, dim);
    if (group)
      axis.contiguity = std::clamp(*group, axis.contiguity, extent);
    if (auto divisibility = readPromise(attrs, kDivisibilityAttr, dim)) {
      if (group > extent)
        divisibility = std::min(*divisibility, extent * info.unit);
      axis.divisibility = std::max(axis.divisibility, *divisibility);
    }
  }
}

static void assumeNonNegative(AxisInfo &info) {
  if (!info.range || info.range->smax().isNegative())
    return;
  unsigned width = info.range->smin().getBitWidth();
  info.range = info.range->intersection(ConstantIntRanges::fromSigned(
      APInt::getZero(width), APInt::getSignedMaxValue(width)));
}

/// Whether a `tl.assume` beside its definition says that `value` is at least 0.
static bool isAssumedNonNegative(Value value) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    auto cmp = dyn_cast<arith::CmpIOp>(user);
    APInt bound;
    return cmp && cmp.getLhs() == value &&
           (cmp.getPredicate() == arith::CmpIPredicate::sge ||
            cmp.getPredicate() == arith::CmpIPredicate::sgt) &&
           matchPattern(cmp.getRhs(), m_ConstantInt(&bound)) &&
           bound.isNonNegative() &&
           llvm::any_of(cmp->getUsers(), [&](Operation *assume) {
             return isa<LLVM::AssumeOp>(assume) &&
                    assume->getBlock() == value.getParentBlock();
           });
  });
}

std::array<int64_t, 3> getUsualGridLimits(Operation *function) {
  // A larger factor is more likely part of a hash, and meant to wrap.
  constexpr uint64_t kLargestBlock = 1 << 16;
  constexpr int64_t kOffsetLimit = int64_t{1} << 31;
  std::array limits = {kOffsetLimit, kOffsetLimit, kOffsetLimit};
  function->walk([&](arith::MulIOp product) {
    auto id = product.getLhs().getDefiningOp<GetProgramIdOp>();
    APInt block;
    if (id && matchPattern(product.getRhs(), m_ConstantInt(&block)) &&
        !block.isZero() && block.ule(kLargestBlock)) {
      int64_t &limit = limits[id.getAxisAsInt()];
      limit = std::min(limit, kOffsetLimit / block.getSExtValue());
    }
  });
  return limits;
}

AxisInfoAnalysis::AxisInfoAnalysis(Operation *function, Premises premises)
    : premises(premises) {
  if (premises.isGridUsual)
    usualGridLimits = getUsualGridLimits(function);
  auto callable = cast<FunctionOpInterface>(function);
  for (auto [index, argument] : llvm::enumerate(callable.getArguments())) {
    AxisInfo info = getUnknownAxisInfo(argument.getType());
    applyPromises(info, callable.getArgAttrDict(index), argument.getType());
    define(argument, info);
  }
  for (Block &block : callable.getFunctionBody())
    visit(block);
}

AxisInfo AxisInfoAnalysis::lookup(Value value) const {
  auto found = infos.find(value);
  return found != infos.end() ? found->second
                              : getUnknownAxisInfo(value.getType());
}

int64_t AxisInfoAnalysis::getAccessWidth(Value pointer, Value mask,
                                         unsigned dim) const {
  int64_t width = lookup(pointer).getAlignedRun(dim);
  return mask ? std::min(width, lookup(mask).axes[dim].constancy) : width;
}

void AxisInfoAnalysis::define(Value value, AxisInfo info) {
  if (Operation *op = value.getDefiningOp(); op && op->getNumResults() == 1)
    applyPromises(info, op->getRawDictionaryAttrs(), value.getType());
  if (isAssumedNonNegative(value))
    assumeNonNegative(info);
  infos[value] = std::move(info);
}

void AxisInfoAnalysis::visitOperation(Operation *op) {
  auto operands = llvm::map_to_vector<3>(
      op->getOperands(), [&](Value operand) { return lookup(operand); });
  if (isa<arith::RemSIOp>(op) && (premises.areAllDividendsNonNegative ||
                                  op == premises.remainderOfNonNegative))
    assumeNonNegative(operands[0]);
  AxisInfo info = inferAxisInfo(op, operands);
  if (auto id = dyn_cast<GetProgramIdOp>(op);
      id && premises.isGridUsual && info.range)
    info.range = info.range->intersection(ConstantIntRanges::fromSigned(
        APInt(32, 0), APInt(32, usualGridLimits[id.getAxisAsInt()] - 1)));
  define(op->getResult(0), info);
}

void AxisInfoAnalysis::visit(Block &block) {
  for (Operation &op : block) {
    if (isa<scf::ForOp, scf::WhileOp>(op)) {
      visitLoop(&op);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      for (Region &region : op.getRegions())
        for (Block &arm : region)
          visit(arm);
      for (auto [index, result] : llvm::enumerate(op.getResults()))
        define(result, meet(lookup(branch.thenYield().getOperand(index)),
                            lookup(branch.elseYield().getOperand(index))));
    } else if (op.getNumResults() == 1) {
      visitOperation(&op);
    }
  }
}

static AxisInfo getInductionInfo(scf::ForOp loop, const AxisInfo &lower,
                                 const AxisInfo &upper, const AxisInfo &step) {
  AxisInfo info = getUnknownAxisInfo(loop.getInductionVar().getType());
  info.axes[0].divisibility =
      std::min(lower.getElementDivisibility(), step.getElementDivisibility());
  if (!lower.range || !upper.range)
    return info;
  if (loop.getUnsignedCmp()) {
    if (lower.range->umin().ule(upper.range->umax()))
      info.range = ConstantIntRanges::fromUnsigned(lower.range->umin(),
                                                   upper.range->umax());
  } else if (step.isNonNegative() &&
             lower.range->smin().sle(upper.range->smax())) {
    info.range =
        ConstantIntRanges::fromSigned(lower.range->smin(), upper.range->smax());
  }
  return info;
}

/// Starts from the initial values, and weakens them until an iteration keeps
/// them true.
void AxisInfoAnalysis::visitLoop(Operation *loop) {
  auto forOp = dyn_cast<scf::ForOp>(loop);
  auto whileOp = dyn_cast<scf::WhileOp>(loop);
  if (forOp)
    define(forOp.getInductionVar(),
           getInductionInfo(forOp, lookup(forOp.getLowerBound()),
                            lookup(forOp.getUpperBound()),
                            lookup(forOp.getStep())));

  auto loopLike = cast<LoopLikeOpInterface>(loop);
  auto carried = loopLike.getRegionIterArgs();
  ValueRange inits = forOp ? forOp.getInitArgs() : whileOp.getInits();
  for (auto [argument, init] : llvm::zip_equal(carried, inits)) {
    // A range would take as many rounds as the loop has iterations.
    AxisInfo info = lookup(init);
    info.range = getUnknownAxisInfo(init.getType()).range;
    infos[argument] = info;
  }

  for (bool changed = true; changed;) {
    visit(loop->getRegion(0).front());
    if (whileOp) {
      for (auto [argument, passed] : llvm::zip_equal(
               whileOp.getAfterArguments(), whileOp.getConditionOp().getArgs()))
        infos[argument] = lookup(passed);
      visit(*whileOp.getAfterBody());
    }
    changed = false;
    for (auto [argument, next] :
         llvm::zip_equal(carried, loopLike.getYieldedValues())) {
      AxisInfo weaker = meet(lookup(argument), lookup(next));
      changed |= weaker.axes != lookup(argument).axes;
      infos[argument] = weaker;
    }
  }

  for (auto [result, last] : llvm::zip_equal(
           loop->getResults(), forOp ? carried : whileOp.getAfterArguments()))
    define(result, lookup(last));
}

} // namespace tilewright::tt
