#include "dialects/cpu/Analysis/Combiners.h"

#include "dialects/cpu/IR/Dialect.h"

using namespace mlir;

namespace tilewright::cpu {

using Kind = arith::AtomicRMWKind;

std::optional<Kind> getStandardCombiner(tt::ReduceOp op) {
  Block &body = op.getCombineOp().front();
  if (op->getNumOperands() != 1 || body.getOperations().size() != 2)
    return std::nullopt;
  Type type = body.getArgument(0).getType();
  if (!type.isIntOrFloat() ||
      getElementBits(type) < (isa<FloatType>(type) ? 32 : 8))
    return std::nullopt;
  Operation &step = body.front();
  std::optional<Kind> kind = getReductionKind(&step);
  bool combinesBoth =
      kind && body.getTerminator()->getOperand(0) == step.getResult(0) &&
      llvm::all_of(body.getArguments(), [&](Value argument) {
        return llvm::is_contained(step.getOperands(), argument);
      });
  return combinesBoth ? kind : std::nullopt;
}

/// Whether `op` takes just `lhs` and `rhs`, in that order.
static bool hasOperands(Operation *op, Value lhs, Value rhs) {
  return op && llvm::equal(op->getOperands(), ValueRange{lhs, rhs});
}

/// The reduction that keeps the left side of `comparison` whenever it holds.
static std::optional<Kind> getWinningKind(Operation *comparison) {
  if (auto floats = dyn_cast<arith::CmpFOp>(comparison)) {
    if (floats.getPredicate() == arith::CmpFPredicate::OGT)
      return Kind::maxnumf;
    if (floats.getPredicate() == arith::CmpFPredicate::OLT)
      return Kind::minnumf;
  }
  auto integers = dyn_cast<arith::CmpIOp>(comparison);
  if (!integers)
    return std::nullopt;
  switch (integers.getPredicate()) {
  case arith::CmpIPredicate::sgt:
    return Kind::maxs;
  case arith::CmpIPredicate::slt:
    return Kind::mins;
  case arith::CmpIPredicate::ugt:
    return Kind::maxu;
  case arith::CmpIPredicate::ult:
    return Kind::minu;
  default:
    return std::nullopt;
  }
}

/// Whether `tie` is `value == other && index < otherIndex`.
static bool isTieBreak(Value tie, Block &body) {
  auto both = tie.getDefiningOp<arith::AndIOp>();
  if (!both)
    return false;
  Operation *equal = both.getLhs().getDefiningOp();
  auto less = both.getRhs().getDefiningOp<arith::CmpIOp>();
  if (!hasOperands(equal, body.getArgument(0), body.getArgument(2)) ||
      !hasOperands(less, body.getArgument(1), body.getArgument(3)) ||
      less.getPredicate() != arith::CmpIPredicate::slt)
    return false;
  if (auto floats = dyn_cast<arith::CmpFOp>(equal))
    return floats.getPredicate() == arith::CmpFPredicate::OEQ;
  auto integers = dyn_cast<arith::CmpIOp>(equal);
  return integers && integers.getPredicate() == arith::CmpIPredicate::eq;
}

/// The one condition by which `body` gives all of its left or its right side.
static Value getChoice(Block &body) {
  Value choice;
  ValueRange results = body.getTerminator()->getOperands();
  for (auto [number, result] : llvm::enumerate(results)) {
    auto select = result.getDefiningOp<arith::SelectOp>();
    if (!select || select.getTrueValue() != body.getArgument(number) ||
        select.getFalseValue() != body.getArgument(results.size() + number) ||
        (choice && choice != select.getCondition()))
      return {};
    choice = select.getCondition();
  }
  return choice;
}

std::optional<Kind> getExtremumCombiner(tt::ReduceOp op) {
  Block &body = op.getCombineOp().front();
  if (op->getNumOperands() != 2 || !isMemoryEffectFree(op))
    return std::nullopt;
  Value choice = getChoice(body);
  auto wins = choice ? choice.getDefiningOp<arith::OrIOp>() : nullptr;
  if (!wins || !isTieBreak(wins.getRhs(), body))
    return std::nullopt;
  Operation *beats = wins.getLhs().getDefiningOp();
  if (!hasOperands(beats, body.getArgument(0), body.getArgument(2)))
    return std::nullopt;
  return getWinningKind(beats);
}

} // namespace tilewright::cpu
