#include "backends/nvptx/Chip.h"
#include "backends/nvptx/Transforms/Passes.h"
#include "dialects/tt/IR/Walk.h"
#include "dialects/ttg/Analysis/Resources.h"
#include "dialects/ttg/IR/Layouts.h"

using namespace mlir;

namespace tilewright::nvptx {

#define GEN_PASS_DEF_REQUESTOCCUPANCY
#include "backends/nvptx/Transforms/Passes.h.inc"

namespace {

struct RequestOccupancyPass : impl::RequestOccupancyBase<RequestOccupancyPass> {
  using Base::Base;

  void runOnOperation() override {
    // The assembler is left this much beyond the estimate, and in all.
    constexpr int64_t kSpareRegisters = 8;
    constexpr int64_t kLeastRegisters = 128;
    ModuleOp module = getOperation();
    if (!tt::containsOp<tt::DotOpInterface>(module))
      return;
    ttg::Resources needs = ttg::estimateResources(module, sharedBytes);
    int64_t registers =
        std::max(needs.registers + kSpareRegisters, kLeastRegisters);
    int64_t programs = std::min(
        kRegisterFile / kWarpSize / ttg::getNumWarps(module) / registers,
        sharedBytes / std::max<int64_t>(needs.sharedBytes, 1));
    if (programs > 1)
      module->setAttr(kResidentProgramsAttr,
                      Builder(module).getI64IntegerAttr(programs));
  }
};

} // namespace

} // namespace tilewright::nvptx
