#include "conversion/CPU/TritonToLinalg/Reductions.h"

#include "dialects/cpu/IR/Dialect.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilewright::cpu {

std::optional<arith::AtomicRMWKind> getStandardCombiner(tt::ReduceOp op) {
  Block &body = op.getCombineOp().front();
  if (op->getNumOperands() != 1 || body.getOperations().size() != 2)
    return std::nullopt;
  Type type = body.getArgument(0).getType();
  if (!type.isIntOrFloat() ||
      getElementBits(type) < (isa<FloatType>(type) ? 32 : 8))
    return std::nullopt;
  Operation &step = body.front();
  std::optional<arith::AtomicRMWKind> kind = getReductionKind(&step);
  bool combinesBoth =
      kind && body.getTerminator()->getOperand(0) == step.getResult(0) &&
      llvm::all_of(body.getArguments(), [&](Value argument) {
        return llvm::is_contained(step.getOperands(), argument);
      });
  return combinesBoth ? kind : std::nullopt;
}

bool isSumFromZero(Value total, Operation *update) {
  auto carried = dyn_cast<BlockArgument>(total);
  auto loop = dyn_cast<scf::ForOp>(total.getParentBlock()->getParentOp());
  if (!carried || !loop || !isa<arith::AddFOp>(update) ||
      loop.getTiedLoopYieldedValue(carried)->get() != update->getResult(0))
    return false;
  Value first = loop.getTiedLoopInit(carried)->get();
  if (auto fill = first.getDefiningOp<linalg::FillOp>())
    first = fill.getInputs().front();
  return matchPattern(first, m_PosZeroFloat());
}

} // namespace tilewright::cpu
