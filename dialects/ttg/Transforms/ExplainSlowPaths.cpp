#include "dialects/tt/Analysis/AxisInfo.h"
#include "dialects/tt/Analysis/PointerRange.h"
#include "dialects/tt/IR/Dialect.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Passes.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_EXPLAINSLOWPATHS
#include "dialects/ttg/Transforms/Passes.h.inc"

constexpr int64_t kLeastMatrixExtent = 16;

/// The names of the arguments behind `value` that promise no divisibility.
static SetVector<StringRef> findUnpromisedArguments(tt::FuncOp function,
                                                    Value value) {
  SetVector<StringRef> names;
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (Operation *op = sources[next].getDefiningOp()) {
      if (isMemoryEffectFree(op))
        sources.insert_range(op->getOperands());
      continue;
    }
    auto argument = cast<BlockArgument>(sources[next]);
    Operation *owner = argument.getOwner()->getParentOp();
    if (auto loop = dyn_cast<scf::ForOp>(owner);
        loop && argument != loop.getInductionVar())
      sources.insert_range(tt::getSourceValues(argument));
    auto name = dyn_cast<NameLoc>(argument.getLoc());
    if (name && owner == function &&
        !function.getArgAttr(argument.getArgNumber(), tt::kDivisibilityAttr))
      names.insert(name.getName());
  }
  return names;
}

static void explainAccess(tt::AccessOpInterface op,
                          const tt::AxisInfoAnalysis &axes) {
  Value pointer = op.getPtr();
  tt::AxisInfo info = axes.lookup(pointer);
  unsigned dim =
      std::ranges::max_element(info.axes, {}, &tt::Axis::contiguity) -
      info.axes.begin();
  int64_t share = tt::getElementCount(pointer.getType()) / getNumWarps(op) /
                  getWarpSize(op);
  int64_t wanted = std::min(16 / info.unit, share);
  int64_t width = axes.getAccessWidth(pointer, op.getMask(), dim);
  if (width >= wanted)
    return;

  InFlightDiagnostic remark = emitRemark(op->getLoc());
  remark << "this " << (isa<tt::LoadOp>(op) ? "load" : "store") << " moves "
         << width * info.unit * 8 << " bits at a time instead of "
         << wanted * info.unit * 8 << ", because ";
  if (info.axes[dim].contiguity == width) {
    remark << "its addresses are not known to be consecutive";
    return;
  }
  bool isUnaligned = info.getAlignedRun(dim) == width;
  remark << (isUnaligned ? "its addresses are not known to be aligned"
                         : "its mask may change within a vector");
  SetVector<StringRef> names = findUnpromisedArguments(
      op->getParentOfType<tt::FuncOp>(), isUnaligned ? pointer : op.getMask());
  if (!names.empty())
    remark << "; no divisibility is promised for " << llvm::join(names, ", ");
}

static void explainDot(tt::DotOp dot) {
  if (isa_and_present<MatrixLayoutAttr>(dot.getType().getEncoding()))
    return;
  ArrayRef<int64_t> shape = dot.getType().getShape().take_back(2);
  // A long dot has become a loop over windows of its buffers.
  auto read = dot.getA().getDefiningOp<LocalLoadOp>();
  int64_t depth = read ? read.getSrc().getType().getAllocShape().back()
                       : dot.getA().getType().getShape().back();
  InFlightDiagnostic remark = emitRemark(dot.getLoc());
  remark << "this dot uses scalar multiply-adds, because ";
  if (std::max(shape[0], shape[1]) < kLeastMatrixExtent)
    remark << "its result is only " << shape[0] << " by " << shape[1];
  else if (depth < kLeastMatrixExtent)
    remark << "K is only " << depth;
  else
    remark << "the target has no matrix instruction for its shape and types";
}

namespace {

struct ExplainSlowPathsPass : impl::ExplainSlowPathsBase<ExplainSlowPathsPass> {
  void runOnOperation() override {
    // Pipelining and splitting repeat operations.
    DenseSet<Location> explained;
    for (auto function : getOperation().getOps<tt::FuncOp>()) {
      tt::AxisInfoAnalysis axes(function, {.isGridUsual = true});
      function.walk([&](Operation *op) {
        if (!isa<tt::LoadOp, tt::StoreOp, tt::DotOp>(op) ||
            !isa<RankedTensorType>(op->getOperand(0).getType()) ||
            !explained.insert(op->getLoc()).second)
          return;
        if (auto dot = dyn_cast<tt::DotOp>(op))
          explainDot(dot);
        else
          explainAccess(cast<tt::AccessOpInterface>(op), axes);
      });
    }
    markAllAnalysesPreserved();
  }
};

} // namespace

} // namespace tilewright::ttg
