#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/Analysis/LaneChoice.h"
#include "dialects/cpu/Analysis/WrapCheck.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_WIDENOFFSETS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// Moves the rows of `loop` to an `scf.for` around it. Gives the new loop.
scf::ParallelOp moveRowsOutside(scf::ParallelOp loop) {
  Builder builder(loop);
  scf::ParallelOp lanes;
  auto buildRow = [&](Value row) {
    auto buildLane = [&](OpBuilder &, Location, ValueRange lane) {
      builder.cloneBody(*loop.getBody(), {lane[0], row});
    };
    lanes = scf::ParallelOp::create(builder, loop.getLowerBound()[0],
                                    loop.getUpperBound()[0], loop.getStep()[0],
                                    buildLane);
    lanes->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  };
  builder.loop(loop.getLowerBound()[1], loop.getUpperBound()[1],
               loop.getStep()[1], buildRow);
  loop.erase();
  return lanes;
}

class OffsetWidener {
public:
  explicit OffsetWidener(scf::ParallelOp loop);

  void run();

private:
  Value buildCheck();
  void buildWideLoop();
  void buildScalarLoops();

  scf::ParallelOp loop;
  IndexAnalysis analysis;
  Builder builder;
  SetVector<Operation *> extensions;
  IRMapping atOrigin;
};

OffsetWidener::OffsetWidener(scf::ParallelOp loop)
    : loop(loop), analysis(loop, Extensions::Linear), builder(loop) {
  for (Operation &op : *loop.getBody()) {
    std::optional<Access> access = getAccess(&op);
    if (access && analysis.isLinear(access->address, 0))
      findExtensions(analysis, access->address, 0, extensions);
  }
}

Value OffsetWidener::buildCheck() {
  Values extents = loop.getUpperBound();
  for (Value &extent : extents)
    if (std::optional<int64_t> longest = getUpperBound(extent))
      extent = builder.index(*longest);
  WrapCheck check(builder, analysis, extents, atOrigin);
  Value wraps = builder.boolean(false);
  for (Operation *extension : extensions)
    wraps = builder.either(wraps,
                           check.buildForExtensions(extension->getResult(0)));
  return wraps;
}

void OffsetWidener::buildWideLoop() {
  IRMapping mapping;
  Operation *wide = builder.clone(*loop, mapping);
  for (Operation *extension : extensions) {
    Value offset = extension->getResult(0);
    Builder outside(wide);
    Builder inside(mapping.lookup(offset).getDefiningOp());
    Value sum = outside.toIndex(analysis.buildCopy(outside, offset, atOrigin));
    for (auto [dim, index] : llvm::enumerate(loop.getInductionVars())) {
      Value stride = analysis.buildStride(outside, offset, dim, atOrigin);
      sum = inside.add(sum, inside.mul(mapping.lookup(index), stride));
    }
    mapping.lookup(offset).replaceAllUsesWith(
        inside.castInteger(sum, offset.getType()));
  }
}

/// The first dimension runs along a row, so it becomes the innermost loop.
void OffsetWidener::buildScalarLoops() {
  auto reversed = [](ValueRange dims) { return Values(llvm::reverse(dims)); };
  scf::buildLoopNest(builder, loop.getLoc(), reversed(loop.getLowerBound()),
                     reversed(loop.getUpperBound()), reversed(loop.getStep()),
                     [&](OpBuilder &, Location, ValueRange indices) {
                       builder.cloneBody(*loop.getBody(), reversed(indices));
                     });
}

void OffsetWidener::run() {
  if (extensions.empty())
    return;
  auto isAffine = [&](Operation *extension) {
    return analysis.isAffine(extension->getResult(0));
  };
  // One check covers all the rows only if the offsets are affine.
  if (!llvm::all_of(extensions, isAffine))
    return OffsetWidener(moveRowsOutside(loop)).run();

  auto scalar = [&] { buildScalarLoops(); };
  // The check may load, which an empty loop must not.
  builder.when(buildIsNotEmpty(builder, loop), [&] {
    builder.when(builder.unlikely(buildCheck()), scalar,
                 [&] { buildWideLoop(); });
  });
  loop.erase();
}

struct WidenOffsets : impl::WidenOffsetsBase<WidenOffsets> {
  void runOnOperation() override {
    getOperation().walk(
        [](scf::ParallelOp loop) { OffsetWidener(loop).run(); });
  }
};

} // namespace
} // namespace tilewright::cpu
