#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/IR/Builder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using linalg::GenericOp;

namespace tilewright::cpu {

#define GEN_PASS_DEF_FUSESIBLINGS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// A longer body needs so many registers that its vectors get short.
constexpr size_t kMostJoinedOps = 200;

/// The element of a tile that each iteration of a nest accesses.
using Element = std::pair<Value, AffineMap>;

Element getElement(GenericOp nest, OpOperand *input) {
  return {input->get(), nest.getMatchingIndexingMap(input)};
}

/// A nest that a store follows writes straight to memory, and has to stay
/// there.
bool isJoinable(GenericOp nest) {
  return nest && nest.getNumLoops() > 0 && nest.getNumReductionLoops() == 0 &&
         isMemoryEffectFree(nest) && !nest->hasAttr(kUnrolledAttribute) &&
         !isa<StoreViewOp>(nest->getNextNode());
}

/// Whether `first` can move down into `second`, and that saves a load.
bool shouldJoin(GenericOp first, GenericOp second) {
  if (first.getStaticLoopRanges() != second.getStaticLoopRanges() ||
      first.getBody()->getOperations().size() +
              second.getBody()->getOperations().size() >
          kMostJoinedOps)
    return false;
  for (OpOperand &use : first->getUses()) {
    Operation *user = first->getBlock()->findAncestorOpInBlock(*use.getOwner());
    bool readsInStep =
        use.getOwner() == second && second.isDpsInput(&use) &&
        second.getMatchingIndexingMap(&use) ==
            first.getIndexingMapMatchingResult(cast<OpResult>(use.get()));
    if (!readsInStep && !second->isBeforeInBlock(user))
      return false;
  }
  return llvm::any_of(second.getDpsInputOperands(), [&](OpOperand *input) {
    Element element = getElement(second, input);
    return element.first.getDefiningOp() == first ||
           llvm::any_of(first.getDpsInputOperands(), [&](OpOperand *other) {
             return getElement(first, other) == element;
           });
  });
}

GenericOp join(GenericOp first, GenericOp second) {
  SetVector<Element> inputs;
  Values outputs;
  SmallVector<AffineMap> outputMaps;
  for (GenericOp nest : {first, second}) {
    for (OpOperand *input : nest.getDpsInputOperands())
      if (input->get().getDefiningOp() != first)
        inputs.insert(getElement(nest, input));
    for (OpOperand &output : nest.getDpsInitsMutable()) {
      outputs.push_back(output.get());
      outputMaps.push_back(nest.getMatchingIndexingMap(&output));
    }
  }

  Builder builder(second);
  auto buildBody = [&](OpBuilder &, Location, ValueRange arguments) {
    DenseMap<Element, Value> elements;
    for (auto [element, argument] : llvm::zip(inputs, arguments))
      elements[element] = argument;
    Values yielded;
    for (GenericOp nest : {first, second}) {
      Values own;
      for (OpOperand *input : nest.getDpsInputOperands())
        own.push_back(elements.at(getElement(nest, input)));
      Values results = builder.cloneBody(*nest.getBody(), own);
      for (auto [tile, result] : llvm::zip_equal(nest->getResults(), results))
        elements[{tile, nest.getIndexingMapMatchingResult(tile)}] = result;
      yielded.append(results);
    }
    linalg::YieldOp::create(builder, yielded);
  };
  auto maps = llvm::to_vector(llvm::make_second_range(inputs));
  maps.append(outputMaps);
  auto joined = GenericOp::create(
      builder, ValueRange(outputs).getTypes(),
      llvm::to_vector(llvm::make_first_range(inputs)), outputs, maps,
      first.getIteratorTypesArray(), buildBody);
  second->replaceAllUsesWith(
      joined.getResults().take_back(second.getNumResults()));
  second.erase();
  first->replaceAllUsesWith(
      joined.getResults().take_front(first.getNumResults()));
  first.erase();
  return joined;
}

void fuseSiblings(Block *block) {
  GenericOp last;
  for (Operation &op : llvm::make_early_inc_range(*block)) {
    if (auto nest = dyn_cast<GenericOp>(op); isJoinable(nest))
      last = last && shouldJoin(last, nest) ? join(last, nest) : nest;
    else if (!isReadOnly(&op))
      last = nullptr;
  }
}

struct FuseSiblings : impl::FuseSiblingsBase<FuseSiblings> {
  void runOnOperation() override { getOperation().walk(fuseSiblings); }
};

} // namespace
} // namespace tilewright::cpu
