#include "conversion/GPUToLLVM/Elementwise.h"

#include "conversion/GPUToLLVM/Registers.h"

#include "llvm/ADT/SetVector.h"

namespace tilewright::simt {

namespace {
/// The distinct tuples of operands, and which of them each register has.
struct DistinctTuples {
  explicit DistinctTuples(ArrayRef<Values> operands);

  SmallVector<SmallVector<Value *, 3>, 0> tuples;
  SmallVector<unsigned> tupleOfRegister;
};
} // namespace

DistinctTuples::DistinctTuples(ArrayRef<Values> operands) {
  assert(operands.size() <= 3 && "too many operands");
  size_t count = 1;
  for (const Values &list : operands)
    count = std::max(count, list.size());

  llvm::DenseMap<std::tuple<Value *, Value *, Value *>, unsigned> seen;
  for (size_t reg = 0; reg < count; ++reg) {
    std::array<Value *, 3> tuple{};
    for (auto [index, list] : llvm::enumerate(operands))
      tuple[index] = list[list.size() == 1 ? 0 : reg];
    auto [entry, isNew] =
        seen.try_emplace({tuple[0], tuple[1], tuple[2]}, tuples.size());
    if (isNew)
      tuples.emplace_back(ArrayRef(tuple).take_front(operands.size()));
    tupleOfRegister.push_back(entry->second);
  }
}

Values getDistinct(ArrayRef<Value *> values) {
  return llvm::SmallSetVector<Value *, 8>(llvm::from_range, values)
      .takeVector();
}

Values mapElements(ArrayRef<Values> operands, ElementFn compute) {
  DistinctTuples distinct(operands);
  return selectRegisters(llvm::map_to_vector<8>(distinct.tuples, compute),
                         distinct.tupleOfRegister);
}

Values mapPairs(Builder &b, ArrayRef<Values> operands, ElementFn compute) {
  DistinctTuples distinct(operands);
  Values results;
  ArrayRef rest(distinct.tuples);
  for (; rest.size() >= 2; rest = rest.drop_front(2)) {
    Values pairs;
    for (auto [first, second] : llvm::zip_equal(rest[0], rest[1]))
      pairs.push_back(b.buildVector({first, second}));
    llvm::append_range(results, b.splitVector(compute(pairs)));
  }
  if (!rest.empty())
    results.push_back(compute(rest.front()));
  return selectRegisters(results, distinct.tupleOfRegister);
}

void emitElementwise(KernelEmitter &e, mlir::Operation *op, ElementFn compute) {
  e.set(op->getResult(0), mapElements(e.getAll(op->getOperands()), compute));
}

Values mapIntrinsic(Builder &b, llvm::Intrinsic::ID intrinsic,
                    ArrayRef<Values> operands) {
  return mapElements(operands, [&](ArrayRef<Value *> x) {
    return b.CreateIntrinsic(intrinsic, {x[0]->getType()}, x);
  });
}

Values mapExpansion(
    KernelEmitter &e, mlir::TypeRange types, ArrayRef<Values> operands,
    llvm::function_ref<mlir::Value(mlir::OpBuilder &, mlir::ValueRange)>
        build) {
  // Expansions count on each of their roundings.
  llvm::SaveAndRestore exact(e.mayContract, false);
  mlir::Block expansion;
  for (mlir::Type type : types)
    expansion.addArgument(type, e.location);
  mlir::OpBuilder builder(e.location.getContext());
  builder.setInsertionPointToStart(&expansion);
  mlir::Value result = build(builder, expansion.getArguments());
  return e.mapBlock(expansion, operands, result).front();
}

Values mapArithmetic(KernelEmitter &e, llvm::Instruction::BinaryOps opcode,
                     const Values &lhs, const Values &rhs) {
  llvm::FastMathFlags flags;
  // Each bf16 operation rounds, as in PyTorch.
  flags.setAllowContract(e.mayContract &&
                         !lhs.front()->getType()->isBFloatTy());
  auto compute = [&](ArrayRef<Value *> x) {
    return e.b.CreateBinOpFMF(opcode, x[0], x[1], flags);
  };
  if (e.target.hasPackedArithmetic(lhs.front()->getType()))
    return mapPairs(e.b, {lhs, rhs}, compute);
  return mapElements({lhs, rhs}, compute);
}

} // namespace tilewright::simt
