// Structured control flow. Conditions and bounds are scalars, so all lanes of a
// program take the same path.

#include "conversion/GPUToLLVM/Lowerings.h"

#include "mlir/IR/Matchers.h"
#include "llvm/IR/MDBuilder.h"

namespace tilewright::simt {

namespace scf = mlir::scf;

/// How many registers of `type` cross a branch as one value. Whatever is used
/// as a vector on both sides should stay one in between.
static unsigned getCarriedGroup(KernelEmitter &e, mlir::Type type) {
  auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(type);
  llvm::Type *element = e.getElementType(type);
  if (!tensor || element->isPointerTy() || element->isIntegerTy(1))
    return 1;
  unsigned bits = e.b.getBitWidth(element);
  unsigned group = bits < kWordBits ? kMaxAccessBits / bits
                                    : e.target.getAccumulatorRun(tensor);
  return std::min(group, e.getLayout(type).getNumRegisters());
}

/// The values that carry `range` across a branch.
static Values packCarried(KernelEmitter &e, mlir::ValueRange range) {
  Values packed;
  for (mlir::Value value : range) {
    if (mlir::isa<ttg::AsyncTokenType>(value.getType()))
      continue;
    unsigned group = getCarriedGroup(e, value.getType());
    for (ArrayRef<Value *> rest = e.get(value); !rest.empty();
         rest = rest.drop_front(group))
      packed.push_back(e.b.pack(rest.take_front(group)));
  }
  return packed;
}

static void unpackCarried(KernelEmitter &e, ArrayRef<Value *> packed,
                          mlir::ValueRange range) {
  for (mlir::Value value : range) {
    if (mlir::isa<ttg::AsyncTokenType>(value.getType())) {
      e.setPoison(value);
      continue;
    }
    llvm::Type *element = e.getElementType(value.getType());
    Values registers;
    while (registers.size() < e.getLayout(value).getNumRegisters())
      llvm::append_range(registers,
                         e.b.unpack(packed.consume_front(), element));
    e.set(value, registers);
  }
}

/// The phis at the top of a loop. Until `closeLoop`, an opaque value stands in
/// for the back edge, or the builder would take the first iteration for all.
static Values openLoop(Builder &b, const Edge &entry) {
  Values phis = b.mergeEdges(entry, entry);
  Value *nowhere = llvm::PoisonValue::get(b.getPtrTy());
  for (Value *phi : phis)
    llvm::cast<llvm::PHINode>(phi)->setIncomingValue(
        1, b.CreateLoad(phi->getType(), nowhere, /*isVolatile=*/true));
  return phis;
}

static void closeLoop(ArrayRef<Value *> phis, const Edge &back) {
  for (auto [value, next] : llvm::zip_equal(phis, back.values)) {
    auto *phi = llvm::cast<llvm::PHINode>(value);
    auto *standIn = llvm::cast<llvm::Instruction>(phi->getIncomingValue(1));
    phi->setIncomingValue(1, next);
    phi->setIncomingBlock(1, back.source);
    standIn->eraseFromParent();
  }
}

static Edge leaveWith(KernelEmitter &e, mlir::ValueRange range) {
  Values packed = packCarried(e, range);
  return {std::move(packed), e.b.GetInsertBlock()};
}

/// The test is at the bottom, so that a straight body is one basic block.
void emit(KernelEmitter &e, scf::ForOp op) {
  Builder &b = e.b;
  Value *lower = e.getScalar(op.getLowerBound());
  Value *upper = e.getScalar(op.getUpperBound());
  auto below =
      op.getUnsignedCmp() ? llvm::CmpInst::ICMP_ULT : llvm::CmpInst::ICMP_SLT;
  llvm::BasicBlock *body = b.createBlock("for");
  llvm::BasicBlock *exit = b.createBlock("for.end");

  Edge entry = leaveWith(e, op.getInitArgs());
  entry.values.push_back(lower);
  b.CreateCondBr(b.CreateICmp(below, lower, upper), body, exit);

  b.enterBlock(body);
  Values phis = openLoop(b, entry);
  Value *counter = phis.back();
  e.set(op.getInductionVar(), counter);
  unpackCarried(e, phis, op.getRegionIterArgs());
  e.loops.push_back({.preheader = entry.source, .header = body});
  e.emitBody(*op.getBody());
  e.loops.pop_back();

  Edge back = leaveWith(e, op.getYieldedValues());
  Value *step = e.getScalar(op.getStep());
  Value *next = b.CreateAdd(counter, step);
  back.values.push_back(next);
  // Unlike `next < upper`, this cannot overflow. Nor does it merge with such a
  // test in the body, whose result would then have to be saved until here.
  Value *goesOn = mlir::matchPattern(op.getStep(), mlir::m_One())
                      ? b.CreateICmpNE(next, upper)
                      : b.CreateICmpUGT(b.CreateSub(upper, counter), step);
  b.CreateCondBr(goesOn, body, exit);
  closeLoop(phis, back);

  b.enterBlock(exit);
  unpackCarried(e, b.mergeEdges(entry, back), op.getResults());
}

void emit(KernelEmitter &e, scf::WhileOp op) {
  Builder &b = e.b;
  llvm::BasicBlock *test = b.createBlock("while");
  llvm::BasicBlock *body = b.createBlock("while.body");
  llvm::BasicBlock *exit = b.createBlock("while.end");
  Edge entry = leaveWith(e, op.getInits());
  b.CreateBr(test);

  b.enterBlock(test);
  Values phis = openLoop(b, entry);
  unpackCarried(e, phis, op.getBeforeArguments());
  e.emitBody(*op.getBeforeBody());
  scf::ConditionOp condition = op.getConditionOp();
  for (auto [value, argument, result] : llvm::zip_equal(
           condition.getArgs(), op.getAfterArguments(), op.getResults())) {
    e.set(argument, e.get(value));
    e.set(result, e.get(value));
  }
  b.CreateCondBr(e.getScalar(condition.getCondition()), body, exit);

  b.enterBlock(body);
  e.emitBody(*op.getAfterBody());
  closeLoop(phis, leaveWith(e, op.getYieldOp().getResults()));
  b.CreateBr(test);
  b.enterBlock(exit);
}

/// Whether the condition holds in all but the last iterations of its loop.
static bool testsLoopBound(scf::IfOp op) {
  auto loop = op->getParentOfType<scf::ForOp>();
  auto compare = op.getCondition().getDefiningOp<mlir::arith::CmpIOp>();
  return loop && compare && compare.getRhs() == loop.getUpperBound() &&
         compare.getPredicate() == mlir::arith::CmpIPredicate::slt;
}

void emit(KernelEmitter &e, scf::IfOp op) {
  auto emitBranch = [&](mlir::Region &region) {
    if (region.empty())
      return Values();
    e.emitBody(region.front());
    return packCarried(e, region.front().getTerminator()->getOperands());
  };
  llvm::BasicBlock *before = e.b.GetInsertBlock();
  Value *condition = e.getScalar(op.getCondition());
  Values results = e.b.runIfElse(
      condition, [&] { return emitBranch(op.getThenRegion()); },
      [&] { return emitBranch(op.getElseRegion()); });
  if (!llvm::isa<llvm::ConstantInt>(condition) && testsLoopBound(op))
    before->getTerminator()->setMetadata(
        llvm::LLVMContext::MD_prof,
        llvm::MDBuilder(e.b.getContext()).createLikelyBranchWeights());
  unpackCarried(e, results, op.getResults());
}

} // namespace tilewright::simt
