#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/Analysis/CheapValues.h"
#include "dialects/ttg/Analysis/Resources.h"
#include "dialects/ttg/IR/Layouts.h"

using namespace mlir;

namespace tilewright::ttg {

/// For a loop whose bounds are not constants.
constexpr double kAssumedTrips = 16;
/// A lane's multiply-adds that take as long as one other instruction.
constexpr double kProductsPerInstruction = 16;

static double getTrips(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    if (std::optional<APInt> trips = loop.getStaticTripCount())
      return trips->roundToDouble();
  return isa<LoopLikeOpInterface>(op) ? kAssumedTrips : 1;
}

static double countLaneElements(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? getLinearLayout(tensor).getNumRegisters() : 0;
}

/// Accesses to memory move many elements at a time.
static double countMovedVectors(Operation *op) {
  constexpr double kVectorBits = 128;
  double bits = 0;
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (isa<RankedTensorType>(type) &&
          getElementTypeOrSelf(type).isIntOrFloat())
        bits = std::max(bits,
                        countLaneElements(type) * tt::getElementBitWidth(type));
  return bits / kVectorBits;
}

static double getOwnWork(Operation *op, const CheapValues &cheap) {
  if (auto dot = dyn_cast<tt::DotOpInterface>(op))
    return countLaneElements(dot.getD().getType()) *
           static_cast<double>(dot.getDepth()) / kProductsPerInstruction;
  // Indices and masks mostly fold, and views move nothing.
  if (op->getNumOperands() == 0 || op->hasTrait<OpTrait::IsTerminator>() ||
      (op->getNumResults() == 1 && cheap.contains(op->getResult(0))) ||
      isa<tt::ShapeViewOpInterface>(op))
    return 0;
  if (!isMemoryEffectFree(op))
    return countMovedVectors(op);
  double elements = 0;
  for (Type type : op->getOperandTypes())
    elements = std::max(elements, countLaneElements(type));
  return elements;
}

static double getWork(Operation *op, const CheapValues &cheap) {
  if (!isa<ModuleOp, tt::FuncOp, scf::ForOp, scf::IfOp, scf::WhileOp>(op))
    return getOwnWork(op, cheap);
  double work = 0;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      work += getWork(&inner, cheap);
  return work * getTrips(op);
}

double estimateWork(ModuleOp module) {
  return getWork(module, CheapValues(module));
}

} // namespace tilewright::ttg
