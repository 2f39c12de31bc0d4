// A dot is a sequence of small products that the layouts of its operands spell
// out: the target's matrix instructions, or single multiply-adds.

#include "conversion/GPUToLLVM/Lowerings.h"
#include "dialects/ttg/IR/Layouts.h"

namespace tilewright::simt {

static mlir::RankedTensorType getTensorType(mlir::Value value) {
  return mlir::cast<mlir::RankedTensorType>(value.getType());
}

/// The steps of the instruction, each with its first register of every operand.
static SmallVector<ttg::DotStep> getSteps(KernelEmitter &e,
                                          tt::DotOpInterface dot,
                                          const DotInstruction &instruction) {
  unsigned registersAlongK =
      1U << ttg::getRegistersAlongK(e.getLayout(dot.getB()), 1).size();
  return ttg::getDotSteps(getTensorType(dot.getA()), getTensorType(dot.getB()),
                          getTensorType(dot.getC()),
                          registersAlongK / instruction.bRegisters,
                          instruction.accumulatorRegisters);
}

static void emitSteps(KernelEmitter &e, tt::DotOpInterface dot,
                      const DotInstruction &instruction,
                      ArrayRef<ttg::DotStep> steps) {
  Values accumulators;
  unsigned run = instruction.accumulatorRegisters;
  for (ArrayRef<Value *> rest = e.get(dot.getC()); !rest.empty();
       rest = rest.drop_front(run))
    accumulators.push_back(e.b.buildVector(rest.take_front(run)));

  for (const ttg::DotStep &step : steps) {
    DotOperands operands{
        e.get(dot.getA()).slice(step.a, instruction.aRegisters),
        e.get(dot.getB()).slice(step.b, instruction.bRegisters)};
    if (dot.getAScale()) {
      operands.aScale = e.get(dot.getAScale())[step.a / instruction.aRegisters];
      operands.bScale = e.get(dot.getBScale())[step.b / instruction.bRegisters];
    }
    Value *&accumulator = accumulators[step.accumulator / run];
    accumulator = instruction.emit(e.b, operands, accumulator);
  }

  Values results;
  for (Value *accumulator : accumulators)
    llvm::append_range(results, e.b.splitVector(accumulator));
  e.set(dot.getD(), results);
}

static Value *multiplyAdd(Builder &b, const DotOperands &operands,
                          Value *accumulator) {
  Value *lhs = operands.a.front();
  Value *rhs = operands.b.front();
  if (accumulator->getType()->isIntegerTy())
    return b.CreateAdd(b.CreateMul(lhs, rhs), accumulator);
  return b.CreateFMA(lhs, rhs, accumulator);
}

/// Whether a lane holds all along K that its results need, in their own type.
static bool suitsMultiplyAdd(KernelEmitter &e, tt::DotOpInterface dot) {
  return llvm::all_of(std::array{0U, 1U}, [&](unsigned index) {
    mlir::Value operand = index == 0 ? dot.getA() : dot.getB();
    const LinearLayout &layout = e.getLayout(operand);
    unsigned depth = ttg::getKDim(layout.getRank(), index);
    return layout.getRunLength(depth) == layout.getShape()[depth] &&
           getTensorType(operand).getElementType() ==
               getTensorType(dot.getC()).getElementType();
  });
}

/// Odd accumulators take each two steps along K in reverse. Neighbouring
/// multiply-adds then share no operand, which lets them issue together.
static void staggerSteps(llvm::MutableArrayRef<ttg::DotStep> steps) {
  for (ttg::DotStep &step : steps) {
    step.a ^= step.accumulator & 1;
    step.b ^= step.accumulator & 1;
  }
}

static void emitDot(KernelEmitter &e, tt::DotOpInterface dot) {
  if (std::optional<DotInstruction> matrix = e.target.getDotInstruction(dot))
    return emitSteps(e, dot, *matrix, getSteps(e, dot, *matrix));
  if (dot.getAScale() || !suitsMultiplyAdd(e, dot))
    return e.fail(dot, "the target has no instruction for a dot of these "
                       "types in these layouts");
  DotInstruction scalar{1, 1, 1, multiplyAdd};
  SmallVector<ttg::DotStep> steps = getSteps(e, dot, scalar);
  if (steps.size() > e.get(dot.getC()).size())
    staggerSteps(steps);
  emitSteps(e, dot, scalar, steps);
}

bool emitDotOp(KernelEmitter &e, mlir::Operation *op) {
  auto dot = mlir::dyn_cast<tt::DotOpInterface>(op);
  // A dot that reads buffers or gives tokens needs an emitter of its own.
  if (!dot || op->getNumResults() != 1 ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<mlir::TensorType>))
    return false;
  if (mlir::isa<tt::DotScaledOp>(op) && !(dot.getAScale() && dot.getBScale()))
    e.fail(op, "a scaled dot in GPU IR needs both of its scales");
  else
    emitDot(e, dot);
  return true;
}

} // namespace tilewright::simt
