#include "dialects/ttg/Analysis/AsyncGroups.h"
#include "dialects/ttg/Transforms/Passes.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_RESOLVEWAITS
#include "dialects/ttg/Transforms/Passes.h.inc"

static LogicalResult resolveWait(AsyncWaitOp wait) {
  FailureOr<std::optional<unsigned>> later = countLaterGroups(wait);
  if (failed(later))
    return wait.emitOpError(
        "needs tokens that come from a ttg.async_commit_group");
  unsigned pending = getPendingGroups(wait);
  if (*later && pending > **later)
    return wait.emitOpError("leaves ")
           << pending << " groups pending, but a group that it names may have "
           << "only " << **later << " after it";
  wait.setNum(pending);
  return success();
}

namespace {

struct ResolveWaitsPass : impl::ResolveWaitsBase<ResolveWaitsPass> {
  void runOnOperation() override {
    getOperation().walk([&](AsyncWaitOp wait) {
      if (failed(resolveWait(wait)))
        signalPassFailure();
    });
  }
};

} // namespace

} // namespace tilewright::ttg
