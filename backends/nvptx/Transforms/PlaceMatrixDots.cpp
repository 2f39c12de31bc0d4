#include "backends/nvptx/IR/MatrixInstructions.h"
#include "backends/nvptx/Transforms/Passes.h"
#include "dialects/tt/Transforms/Passes.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/DotChains.h"
#include "dialects/ttg/Transforms/Rewriting.h"

using namespace mlir;

namespace tilewright::nvptx {

#define GEN_PASS_DEF_PLACEMMADOTS
#include "backends/nvptx/Transforms/Passes.h.inc"

static void placeMmaDot(tt::DotOp dot, bool isChained) {
  ArrayRef<int64_t> shape = dot.getType().getShape().take_back(2);
  if (shape[0] < kMmaRows || shape[1] < kMmaColumns)
    return;
  for (auto [a, b, sum] : ttg::getExactDotTypes(dot)) {
    std::optional<MatrixInstruction> instruction =
        findMatrixInstruction(a, dot.getA().getType().getShape().back());
    if (!instruction || a != b || (a.isF32() && !ttg::allowsTF32(dot)))
      continue;
    // A result has pairs of columns, which the next dot can take as they are.
    bool takesPairs =
        a.isF32() && instruction->words == 2 && ttg::findFeedingDot(dot);
    ttg::retypeDot(dot, a, b, sum);
    auto warps = ttg::spreadWarps(dot, kMmaRows, kMmaColumns, isChained);
    ttg::placeDot(dot, MmaAttr::get(dot.getContext(), warps),
                  takesPairs ? 2 : 32 / a.getIntOrFloatBitWidth());
    return;
  }
}

namespace {

struct PlaceMmaDotsPass : impl::PlaceMmaDotsBase<PlaceMmaDotsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](tt::DotScaledOp dot) {
      if (!dot.getType().getEncoding())
        tt::expandDotScaled(rewriter, dot);
    });
    for (auto [dot, isChained] : ttg::collectDots(getOperation())) {
      Attribute layout = ttg::getEncoding(dot->getResult(0));
      if (!layout) {
        placeMmaDot(cast<tt::DotOp>(dot), isChained);
      } else if ((isa<ttg::MatrixLayoutAttr>(layout) || !isa<tt::DotOp>(dot)) &&
                 !getMatrixInstruction(dot)) {
        dot->emitError("there is no mma.sync for these types and shapes in "
                       "this layout");
        return signalPassFailure();
      }
    }
  }
};

} // namespace

} // namespace tilewright::nvptx
