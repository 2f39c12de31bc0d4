#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/IR/Builder.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/Walk.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_OUTLINE
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// How often a step must occur to get a function. It gives up what later passes
/// could learn from the code around it.
constexpr size_t kLeastSteps = 8;

/// Equal for two pieces of code if they differ only in their inputs.
using Structure = std::vector<uintptr_t>;

/// Operations of one block, whose results no others use.
struct Occurrence {
  SmallVector<Operation *> ops;
  /// Their uses of constants and of values from outside.
  SmallVector<OpOperand *> inputs;
};

Attribute getConstant(Value value) {
  Attribute constant;
  matchPattern(value, m_Constant(&constant));
  return constant;
}

/// The part of `ops` that can move to a function, which is called in place of
/// the last. What stays behind must not care that it then runs first.
std::optional<Occurrence> findStep(ArrayRef<Operation *> ops) {
  SetVector<Operation *> moved;
  for (Operation *op : llvm::reverse(ops)) {
    bool stays =
        op->hasTrait<OpTrait::ConstantLike>() ||
        // These need the kernel's entry point.
        tt::containsOp<PrintOp, scf::WhileOp, tt::AssertOp, tt::GetProgramIdOp,
                       tt::GetNumProgramsOp>(op) ||
        llvm::any_of(op->getUsers(), [&](Operation *user) {
          return !moved.contains(op->getBlock()->findAncestorOpInBlock(*user));
        });
    if (!stays)
      moved.insert(op);
    else if (!isMemoryEffectFree(op) && !isa<ScratchOp>(op))
      return std::nullopt;
  }
  return Occurrence{llvm::to_vector(llvm::reverse(moved))};
}

/// Cuts each block after each product, as that ends a step of an unrolled loop.
SmallVector<Occurrence> findSteps(ModuleOp module) {
  SmallVector<Occurrence> steps;
  module.walk<WalkOrder::PreOrder>([&](Block *block) {
    SmallVector<SmallVector<Operation *>> pieces(1);
    for (Operation &op : *block) {
      pieces.back().push_back(&op);
      if (tt::containsOp<MatmulOp>(&op))
        pieces.emplace_back();
    }
    pieces.pop_back();
    if (pieces.size() < kLeastSteps)
      return WalkResult::advance();
    for (ArrayRef<Operation *> piece : pieces)
      if (std::optional<Occurrence> step = findStep(piece))
        steps.push_back(std::move(*step));
    return WalkResult::skip();
  });
  return steps;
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
  auto visit = [&](Operation *op) {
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
    for (Region &region : op->getRegions()) {
      structure.push_back(region.getBlocks().size());
      if (!region.empty())
        define(region.getArguments());
    }
  };
  for (Operation *op : occurrence.ops)
    op->walk<WalkOrder::PreOrder>(visit);
  return structure;
}

func::FuncOp createFunction(Operation *first, StringRef name,
                            SymbolTable &symbols) {
  OpBuilder builder(first->getContext());
  auto function = func::FuncOp::create(
      builder, first->getParentOfType<func::FuncOp>().getLoc(), name,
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
void outline(ArrayRef<Occurrence> occurrences, StringRef name,
             SymbolTable &symbols) {
  const Occurrence &first = occurrences.front();
  func::FuncOp function = createFunction(first.ops.back(), name, symbols);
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
    Builder builder(occurrence.ops.back());
    Values operands;
    for (const Values &values : arguments) {
      // A constant may be inside the code that goes away.
      Value value = values[number];
      operands.push_back(
          getConstant(value)
              ? builder.clone(*value.getDefiningOp())->getResult(0)
              : value);
    }
    func::CallOp::create(builder, function, operands);
  }
  for (Operation *op : first.ops)
    op->moveBefore(body.getTerminator());
  for (const Occurrence &other : occurrences.drop_front())
    for (Operation *op : llvm::reverse(other.ops))
      op->erase();
}

/// Makes a function for each structure that occurs `leastCount` times or more.
void outlineRepeated(ModuleOp module, MutableArrayRef<Occurrence> occurrences,
                     size_t leastCount, StringRef name) {
  llvm::MapVector<Structure, SmallVector<Occurrence, 1>,
                  std::map<Structure, unsigned>>
      groups;
  for (Occurrence &occurrence : occurrences) {
    Structure structure = describe(occurrence);
    groups[structure].push_back(std::move(occurrence));
  }
  SymbolTable symbols(module);
  for (const auto &group : llvm::make_second_range(groups))
    if (group.size() >= leastCount)
      outline(group, name, symbols);
}

struct Outline : impl::OutlineBase<Outline> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<Occurrence> steps = findSteps(module);
    outlineRepeated(module, steps, kLeastSteps, "outlined.step");
    SmallVector<Occurrence> products;
    module.walk([&](MatmulOp op) { products.push_back({{op}}); });
    outlineRepeated(module, products, 1, "outlined.product");
  }
};

} // namespace
} // namespace tilewright::cpu
