#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/IR/Builder.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/Walk.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_OUTLINE
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// How often a cold branch, or a loop nest, must occur to get a function. A
/// nest gives up what later passes could learn from the code around it.
constexpr size_t kRepeatedBranches = 8;
constexpr size_t kRepeatedNests = 64;

/// Equal for two operations if they differ only in their inputs.
using Structure = std::vector<uintptr_t>;

struct Occurrence {
  Operation *op;
  /// The uses, in and of `op`, of constants and of values from outside.
  SmallVector<OpOperand *> inputs;
};

Attribute getConstant(Value value) {
  Attribute constant;
  matchPattern(value, m_Constant(&constant));
  return constant;
}

/// How many like `op` it takes to outline them, if they can be.
std::optional<size_t> getLeastCount(Operation *op) {
  if (isa<MatmulOp>(op))
    return 1;
  auto branch = dyn_cast<scf::IfOp>(op);
  bool isCold =
      branch && branch.getCondition().getDefiningOp<LLVM::ExpectOp>() &&
      (!branch.elseBlock() || branch.elseBlock()->without_terminator().empty());
  if ((!isCold && !isa<scf::ParallelOp>(op)) || op->getNumResults() > 0)
    return std::nullopt;
  // Products get functions of their own, and the rest needs the entry point.
  if (tt::containsOp<MatmulOp, PrintOp, scf::WhileOp, tt::AssertOp,
                     tt::GetProgramIdOp, tt::GetNumProgramsOp>(op))
    return std::nullopt;
  return isCold ? kRepeatedBranches : kRepeatedNests;
}

/// Finds the inputs of `occurrence` on the way.
Structure describe(Occurrence &occurrence) {
  Structure structure;
  DenseMap<Value, uintptr_t> numbers;
  auto note = [&](auto uniqued) {
    structure.push_back(
        reinterpret_cast<uintptr_t>(uniqued.getAsOpaquePointer()));
  };
  auto define = [&](ValueRange values) {
    for (Value value : values) {
      numbers.try_emplace(value, numbers.size() + 1);
      note(value.getType());
    }
  };
  occurrence.op->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->hasTrait<OpTrait::ConstantLike>())
      return;
    note(op->getName());
    note(op->getAttrDictionary());
    for (OpOperand &use : op->getOpOperands()) {
      note(use.get().getType());
      structure.push_back(numbers.lookup(use.get()));
      if (!numbers.contains(use.get()))
        occurrence.inputs.push_back(&use);
    }
    define(op->getResults());
    for (Region &region : op->getRegions())
      if (!region.empty())
        define(region.getArguments());
  });
  return structure;
}

func::FuncOp createFunction(Operation *first, SymbolTable &symbols) {
  OpBuilder builder(first->getContext());
  auto function = func::FuncOp::create(
      builder, first->getParentOfType<func::FuncOp>().getLoc(),
      isa<MatmulOp>(first) ? "outlined.product" : "outlined.code",
      builder.getFunctionType({}, {}));
  function.setPrivate();
  function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                        LLVM::Linkage::Internal));
  function->setAttr("no_unwind", builder.getUnitAttr());
  symbols.insert(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  func::ReturnOp::create(builder, first->getLoc());
  return function;
}

/// The first occurrence moves into a function, which gets a parameter for each
/// input but the constants that all the occurrences share.
void outline(ArrayRef<Occurrence> occurrences, SymbolTable &symbols) {
  const Occurrence &first = occurrences.front();
  func::FuncOp function = createFunction(first.op, symbols);
  Block &body = function.front();
  Builder inside(body.getTerminator());

  // Each parameter's argument in each of the calls.
  SmallVector<Values> arguments;
  for (auto [position, input] : llvm::enumerate(first.inputs)) {
    Values values = llvm::map_to_vector(occurrences, [&](const Occurrence &at) {
      return at.inputs[position]->get();
    });
    Attribute constant = getConstant(values.front());
    if (constant && llvm::all_equal(llvm::map_range(values, getConstant))) {
      input->set(inside.clone(*values.front().getDefiningOp())->getResult(0));
      continue;
    }
    size_t parameter = llvm::find(arguments, values) - arguments.begin();
    if (parameter == arguments.size()) {
      body.addArgument(values.front().getType(), function.getLoc());
      arguments.push_back(std::move(values));
    }
    input->set(body.getArgument(parameter));
  }
  function.setType(inside.getFunctionType(body.getArgumentTypes(), {}));

  for (auto [number, occurrence] : llvm::enumerate(occurrences)) {
    Builder builder(occurrence.op);
    Values operands;
    for (const Values &values : arguments) {
      Operation *definition = values[number].getDefiningOp();
      bool isLocal = definition && occurrence.op->isAncestor(definition);
      operands.push_back(isLocal ? builder.clone(*definition)->getResult(0)
                                 : values[number]);
    }
    func::CallOp::create(builder, function, operands);
  }
  first.op->moveBefore(body.getTerminator());
  for (const Occurrence &other : occurrences.drop_front())
    other.op->erase();
}

/// Moves `branch` into a new one with its condition, and makes its own true.
void keepTestOutside(scf::IfOp branch) {
  Builder builder(branch);
  auto test = scf::IfOp::create(builder, branch.getCondition());
  branch->moveBefore(test.thenYield());
  builder.setInsertionPoint(branch);
  branch.getConditionMutable().set(builder.boolean(true));
}

struct Outline : impl::OutlineBase<Outline> {
  void runOnOperation() override {
    llvm::MapVector<Structure, SmallVector<Occurrence, 1>,
                    std::map<Structure, unsigned>>
        groups;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!getLeastCount(op))
        return WalkResult::advance();
      Occurrence occurrence{op};
      Structure structure = describe(occurrence);
      groups[structure].push_back(std::move(occurrence));
      return WalkResult::skip();
    });

    SymbolTable symbols(getOperation());
    for (auto &occurrences : llvm::make_second_range(groups)) {
      if (occurrences.size() < getLeastCount(occurrences.front().op))
        continue;
      for (Occurrence &occurrence : occurrences)
        if (auto branch = dyn_cast<scf::IfOp>(occurrence.op))
          keepTestOutside(branch);
      outline(occurrences, symbols);
    }
  }
};

} // namespace
} // namespace tilewright::cpu
