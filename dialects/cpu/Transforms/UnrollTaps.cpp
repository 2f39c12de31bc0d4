#include "dialects/cpu/Transforms/Passes.h"

#include "dialects/cpu/IR/Builder.h"
#include "dialects/tt/IR/Dialect.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_UNROLLTAPS
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

/// A window of 3 x 3. With more views, a nest runs out of scalar registers.
constexpr int64_t kMostTaps = 9;
constexpr int64_t kMostUnrolledOps = 1000;

bool isTile(Type type) { return isa<RankedTensorType>(type); }

/// How many tiles each trip loads, if it only computes elementwise on those.
int64_t countTaps(scf::ForOp loop) {
  int64_t taps = 0;
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (!isReadOnly(&op) || op.getNumRegions() > 0 ||
        isa<tt::DotOpInterface>(op))
      return 0;
    if (isa<tt::LoadOp>(op) &&
        llvm::any_of(loop.getResultTypes(), [&](Type carried) {
          return isTile(carried) &&
                 tt::getShape(carried) == tt::getShape(op.getResultTypes()[0]);
        }))
      ++taps;
  }
  return taps;
}

void unrollIfTaps(scf::ForOp loop) {
  std::optional<APInt> known = loop.getStaticTripCount();
  if (!known || known->ugt(kMostTaps))
    return;
  auto trips = static_cast<int64_t>(known->getZExtValue());
  int64_t taps = trips * countTaps(loop);
  if (taps == 0 || taps > kMostTaps ||
      trips * std::ssize(loop.getBody()->getOperations()) > kMostUnrolledOps)
    return;

  Builder builder(loop);
  Value counter = loop.getLowerBound();
  Values carried = loop.getInitArgs();
  for (int64_t trip = 0; trip < trips; ++trip) {
    carried.insert(carried.begin(), counter);
    carried = builder.cloneBody(*loop.getBody(), carried);
    counter = builder.add(counter, loop.getStep());
  }
  loop.replaceAllUsesWith(carried);
  loop.erase();
}

struct UnrollTaps : impl::UnrollTapsBase<UnrollTaps> {
  void runOnOperation() override { getOperation().walk(unrollIfTaps); }
};

} // namespace
} // namespace tilewright::cpu
