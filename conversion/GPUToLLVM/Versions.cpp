// `(program_id * BLOCK + arange) // n` has runs of one value only where the
// dividend is at least zero, and on a huge grid it wraps around. A kernel whose
// accesses gain from such runs is emitted twice, and each program picks its
// version by its ids.

#include "conversion/GPUToLLVM/Lowerings.h"

namespace tilewright::simt {

/// Whether `usual` lets a lane reach `pointers` with fewer instructions.
static bool savesAccesses(KernelEmitter &e, const tt::AxisInfoAnalysis &usual,
                          mlir::Value pointers, mlir::Value mask) {
  if (!mlir::isa<mlir::RankedTensorType>(pointers.getType()))
    return false;
  const LinearLayout &layout = e.getLayout(pointers);
  return llvm::any_of(llvm::seq(layout.getRank()), [&](unsigned dim) {
    auto countPerAccess = [&](const tt::AxisInfoAnalysis &axes) {
      return std::min<int64_t>(
          layout.getRunLength(dim),
          std::max(axes.getAccessWidth(pointers, mask, dim),
                   axes.lookup(pointers).axes[dim].constancy));
    };
    return countPerAccess(usual) > countPerAccess(e.axisInfo);
  });
}

void emitVersions(KernelEmitter &e, tt::FuncOp kernel) {
  mlir::Block &body = kernel.getBody().front();
  tt::AxisInfoAnalysis usual(kernel, {.isGridUsual = true});
  bool gains = false;
  kernel.walk([&](tt::MaskedAccessOpInterface access) {
    gains |= savesAccesses(e, usual, access.getPtr(), access.getMask());
  });
  if (!gains)
    return e.emitBody(body);

  Builder &b = e.b;
  Value *isUsual = b.getTrue();
  for (auto [axis, limit] : llvm::enumerate(tt::getUsualGridLimits(kernel)))
    if (limit <= INT32_MAX)
      isUsual =
          b.CreateAnd(isUsual, b.CreateICmpULT(e.target.getProgramId(b, axis),
                                               b.getInt32(limit)));
  auto emitVersion = [&] {
    e.emitBody(body);
    return Values();
  };
  b.runIfElse(
      isUsual,
      [&] {
        llvm::SaveAndRestore premises(e.axisInfo, usual);
        return emitVersion();
      },
      emitVersion);
}

} // namespace tilewright::simt
