#ifndef TILEWRIGHT_TRITONTOGPU_PASSES
#define TILEWRIGHT_TRITONTOGPU_PASSES

include "mlir/Pass/PassBase.td"

def AssignLayouts : Pass<"ttg-assign-layouts", "::mlir::ModuleOp"> {
  let summary = "Give every tensor a layout, with few conversions";
  let description = [{
    Layouts propagate from the tensors that already have one, such as those of
    dots, and then from loads and stores. A load or a store keeps the layout of
    the operations around it if that is cheaper than a conversion, which is how
    an accumulator is stored without shared memory. Otherwise it gets a layout
    in which it is coalesced. Indices, masks and pointers are rematerialized in
    each layout that needs them.

    A load that feeds a matrix instruction goes straight to the operand's layout
    if no two lanes need the same element. If the load is not contiguous along
    K, each lane loads a block, and transposes it on the way to shared memory.
    The same is done for a store that is contiguous along another dimension.
  }];
  let dependentDialects = ["::tilewright::ttg::TritonGPUDialect"];
}

#endif // TILEWRIGHT_TRITONTOGPU_PASSES
