#include "conversion/TritonToGPU/LayoutSolver.h"

#include "conversion/TritonToGPU/Coalescing.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/Analysis/CheapValues.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <deque>
#include <map>

using namespace mlir;

namespace tilewright::ttg {

namespace {

class Solver {
public:
  explicit Solver(Operation *function)
      : function(function), axes(function, tt::kUsualCase) {}

  LayoutSolution solve();

private:
  void collectNodes();
  void takeGivenLayouts();
  SmallVector<LayoutNode> rankSeeds() const;
  std::optional<GlobalAccess> getAccess(LayoutNode node) const;
  void assign(LayoutNode node, Attribute layout);
  void offer(LayoutNode node, Attribute layout);
  void offerToUsers(Value tensor, Attribute layout);
  void spread(LayoutNode node, Attribute layout);
  void passThrough(OpOperand &use, Attribute layout);
  void propagate();

  Operation *function;
  tt::AxisInfoAnalysis axes;
  LayoutSolution nodes;
  std::deque<std::pair<LayoutNode, Attribute>> frontier;
  /// Uses by cheap operations, beyond which a layout may be of use again.
  std::deque<std::pair<OpOperand *, Attribute>> detours;
  DenseSet<Operation *> passed;
};

} // namespace

void Solver::collectNodes() {
  CheapValues cheap(function, /*reloadsIndices=*/true);
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Value value : tt::getDefinedValues(op)) {
      if (!isa<RankedTensorType>(value.getType()))
        continue;
      NodeLayouts &node = nodes[getDefiningNode(value)];
      node.results.push_back(value);
      node.isCheap |= cheap.contains(value) && !getEncoding(value);
    }
    for (OpOperand &use : op->getOpOperands())
      if (isa<RankedTensorType>(use.get().getType()))
        nodes[getUsingNode(use)].operands.push_back(&use);
  });
}

static Attribute getFixedLayout(LayoutNode node) {
  auto rule =
      dyn_cast_if_present<LayoutRuleOpInterface>(dyn_cast<Operation *>(node));
  return rule ? rule.getFixedLayout() : Attribute();
}

void Solver::takeGivenLayouts() {
  for (auto &[node, info] : nodes) {
    if (info.results.empty() || !getEncoding(info.results[0])) {
      if (Attribute fixed = getFixedLayout(node))
        assign(node, fixed);
      continue;
    }
    Value result = info.results[0];
    Attribute layout = inferFromResult(result, getEncoding(result));
    if (!layout)
      layout = getEncoding(info.operands[0]->get());
    info.isGiven = true;
    assign(node,
           layout ? layout : getDefaultLayout(function, getNodeShape(node)));
  }
}

std::optional<GlobalAccess> Solver::getAccess(LayoutNode node) const {
  auto *op = dyn_cast<Operation *>(node);
  return op ? GlobalAccess::match(op, axes) : std::nullopt;
}

/// Large before small, and wide accesses before narrow ones. Cheap nodes come
/// last and users first, for the few that nobody asks a layout of.
SmallVector<LayoutNode> Solver::rankSeeds() const {
  std::multimap<std::pair<int64_t, int64_t>, LayoutNode, std::greater<>> ranked;
  for (const auto &[node, info] : nodes) {
    if (info.isCheap)
      continue;
    std::optional<GlobalAccess> access = getAccess(node);
    ranked.emplace(std::pair(llvm::product_of(getNodeShape(node)),
                             access ? access->getVectorLength() : 0),
                   node);
  }
  auto seeds = llvm::to_vector(llvm::make_second_range(ranked));
  for (const auto &[node, info] : llvm::reverse(nodes))
    if (info.isCheap)
      seeds.push_back(node);
  return seeds;
}

void Solver::assign(LayoutNode node, Attribute layout) {
  nodes[node].layouts.push_back(layout);
  frontier.emplace_back(node, layout);
}

static int64_t countRegisters(LayoutNode node, Attribute layout) {
  return cast<LayoutAttr>(layout)
      .getLinearLayout(getNodeShape(node))
      .getNumRegisters();
}

/// In a slice, lanes hold copies of many elements and each would compute them
/// all. Beyond some point, it is cheaper to share the work and then convert.
static bool repeatsTooMuch(Operation *function, LayoutNode node,
                           Attribute layout) {
  constexpr int64_t kTooManyRepeats = 16;
  constexpr int64_t kTooManyCostlyRepeats = 8;
  auto *op = dyn_cast<Operation *>(node);
  if (!isa<SliceAttr>(layout) ||
      isa_and_present<tt::ShapeViewOpInterface, ConvertLayoutOp>(op))
    return false;
  bool isCostly = op && (isa<math::MathDialect>(op->getDialect()) ||
                         isa<arith::DivFOp, tt::PreciseDivFOp,
                             tt::PreciseSqrtOp, tt::ExternElementwiseOp>(op));
  int64_t repeats =
      countRegisters(node, layout) /
      countRegisters(node, getDefaultLayout(function, getNodeShape(node)));
  return repeats >= (isCostly ? kTooManyCostlyRepeats : kTooManyRepeats);
}

void Solver::offer(LayoutNode node, Attribute layout) {
  const NodeLayouts &info = nodes[node];
  if (!layout || (info.isCheap ? llvm::is_contained(info.layouts, layout)
                               : !info.layouts.empty()))
    return;
  std::optional<GlobalAccess> access = getAccess(node);
  if (info.isCheap || (access ? access->tolerates(layout)
                              : !repeatsTooMuch(function, node, layout)))
    assign(node, layout);
}

void Solver::offerToUsers(Value tensor, Attribute layout) {
  for (OpOperand &use : tensor.getUses()) {
    if (nodes[getUsingNode(use)].isCheap)
      detours.emplace_back(&use, layout);
    else
      offer(getUsingNode(use), inferFromOperand(use, layout));
  }
}

void Solver::spread(LayoutNode node, Attribute layout) {
  const NodeLayouts &info = nodes[node];
  for (OpOperand *use : info.operands)
    if (Attribute needed = getOperandLayout(*use, layout))
      offer(getDefiningNode(use->get()), inferFromResult(use->get(), needed));
  if (info.isCheap)
    return;
  for (Value result : info.results)
    offerToUsers(result, info.isGiven ? getEncoding(result)
                                      : getResultLayout(result, layout));
}

/// A broadcast that undoes a reduction gets the reduced tensor's layout back.
/// Any other would pile its elements on the few lanes that hold its source.
void Solver::passThrough(OpOperand &use, Attribute layout) {
  Operation *op = use.getOwner();
  if (getUsingNode(use) != LayoutNode(op) || passed.contains(op))
    return;
  if (isa<tt::BroadcastOp>(op)) {
    if (countRegisters(op, layout) >
        countRegisters(op, getDefaultLayout(op, getNodeShape(op))))
      return;
  } else {
    layout = inferFromOperand(use, layout);
  }
  passed.insert(op);
  offerToUsers(op->getResult(0), layout);
}

void Solver::propagate() {
  while (!frontier.empty() || !detours.empty()) {
    if (!frontier.empty()) {
      spread(frontier.front().first, frontier.front().second);
      frontier.pop_front();
    } else {
      passThrough(*detours.front().first, detours.front().second);
      detours.pop_front();
    }
  }
}

/// For each shape, a bit for each dimension that is reduced or scanned in it.
static DenseMap<ArrayRef<int64_t>, uint32_t>
findCombinedDims(Operation *function) {
  DenseMap<ArrayRef<int64_t>, uint32_t> dims;
  function->walk([&](tt::CombinerOpInterface op) {
    dims[tt::getShape(op->getOperand(0).getType())] |= 1U << op.getAxis();
  });
  return dims;
}

LayoutSolution Solver::solve() {
  DenseMap<ArrayRef<int64_t>, uint32_t> combined = findCombinedDims(function);
  collectNodes();
  takeGivenLayouts();
  propagate();
  for (LayoutNode seed : rankSeeds()) {
    if (!nodes[seed].layouts.empty())
      continue;
    std::optional<GlobalAccess> access = getAccess(seed);
    ArrayRef<int64_t> shape = getNodeShape(seed);
    uint32_t dims = combined.lookup(shape);
    assign(seed, access ? access->chooseLayout(dims)
                        : getDefaultLayout(function, shape, dims));
    propagate();
  }
  return std::move(nodes);
}

LayoutSolution solveLayouts(Operation *function) {
  return Solver(function).solve();
}

} // namespace tilewright::ttg
