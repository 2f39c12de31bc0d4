#include "dialects/cpu/IR/Dialect.h"
#include "dialects/cpu/Transforms/Passes.h"

#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;

namespace tilewright::cpu {

#define GEN_PASS_DEF_ATTACHMACHINE
#include "dialects/cpu/Transforms/Passes.h.inc"

namespace {

struct AttachMachinePass : impl::AttachMachineBase<AttachMachinePass> {
  using Base::Base;

  void runOnOperation() override {
    Attribute parsed = parseAttribute(machine, &getContext());
    if (!isa_and_present<MachineAttr>(parsed)) {
      getOperation().emitError("the option `machine` must be a #cpu.machine");
      return signalPassFailure();
    }
    getOperation()->setAttr(MachineAttr::kAttributeName, parsed);
  }
};

} // namespace

} // namespace tilewright::cpu
