#include "dialects/tt/Analysis/AxisInfo.h"
#include "dialects/ttg/IR/Layouts.h"
#include "dialects/ttg/Transforms/Passes.h"
#include "dialects/ttg/Transforms/Rewriting.h"

using namespace mlir;

namespace tilewright::ttg {

#define GEN_PASS_DEF_SETWORKGROUP
#include "dialects/ttg/Transforms/Passes.h.inc"

static LogicalResult checkFitsWorkgroup(Operation *op, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  auto attr = dyn_cast_if_present<LayoutAttr>(type.getEncoding());
  if (!attr || isa<SharedLayoutAttr>(attr) || attr.getRank() != type.getRank())
    return op->emitError() << type << " needs a layout in registers, of rank "
                           << type.getRank();
  if (failed(verifyTileShape([&] { return op->emitError(); }, type.getShape())))
    return failure();
  LinearLayout layout = getLinearLayout(type);
  if (layout.getSize(Input::Warp) != getNumWarps(op) ||
      layout.getSize(Input::Lane) != getWarpSize(op))
    return op->emitError() << "this layout is for "
                           << layout.getSize(Input::Warp) << " warps of "
                           << layout.getSize(Input::Lane)
                           << " lanes, but the kernel has " << getNumWarps(op)
                           << " of " << getWarpSize(op);
  return success();
}

/// The layouts of a dot that has no rule of its own.
static LogicalResult checkDot(tt::DotOpInterface dot) {
  Attribute result = getEncoding(dot.getD());
  std::array operands = {
      dyn_cast_if_present<DotOperandAttr>(getEncoding(dot.getA())),
      dyn_cast_if_present<DotOperandAttr>(getEncoding(dot.getB()))};
  for (auto [opIdx, layout] : llvm::enumerate(operands))
    if (!layout || layout.getOpIdx() != opIdx || layout.getParent() != result ||
        layout.getKWidth() != operands[0].getKWidth())
      return dot->emitError("A and B need the #ttg.dot_op layouts of the "
                            "result's layout, with one kWidth");
  return success();
}

static LogicalResult checkLayouts(Operation *op, bool isFinished) {
  for (Value result : op->getResults())
    if (isa<RankedTensorType>(result.getType()) &&
        (isFinished || getEncoding(result)) &&
        failed(checkFitsWorkgroup(op, result)))
      return failure();
  if (auto rule = dyn_cast<LayoutRuleOpInterface>(op))
    return rule.verifyLayouts();
  auto dot = dyn_cast<tt::DotOpInterface>(op);
  return dot && getEncoding(dot.getD()) ? checkDot(dot) : success();
}

namespace {

struct SetWorkgroupPass : impl::SetWorkgroupBase<SetWorkgroupPass> {
  using Base::Base;

  LogicalResult setAttributes(ModuleOp module) {
    Builder builder(module);
    for (auto [name, value] : {std::pair(kNumWarpsAttr, numWarps.getValue()),
                               std::pair(kWarpSizeAttr, warpSize.getValue())}) {
      if (!module->hasAttr(name))
        module->setAttr(name, builder.getI32IntegerAttr(value));
      auto number = module->getAttrOfType<IntegerAttr>(name);
      if (!number || !number.getType().isSignlessInteger(32) ||
          !number.getValue().isPowerOf2())
        return module.emitError() << name << " must be an i32 power of two";
    }
    if (std::cmp_not_equal(getWarpSize(module), warpSize.getValue()))
      return module.emitError()
             << "this kernel is laid out for warps of " << getWarpSize(module)
             << " lanes, but the target's have " << warpSize.getValue();
    if (maxGridLanes != 0) {
      int64_t programs = maxGridLanes / getNumWarps(module) / warpSize;
      module->setAttr(tt::kMaxProgramsAttr,
                      builder.getI64IntegerAttr(programs));
    }
    return success();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    bool isFinished = needsLayouts || isFinishedGpuIR(module);
    auto check = [isFinished](Operation *op) {
      return WalkResult(checkLayouts(op, isFinished));
    };
    if (failed(setAttributes(module)) ||
        module.walk<WalkOrder::PreOrder>(check).wasInterrupted())
      signalPassFailure();
  }
};

} // namespace

} // namespace tilewright::ttg
