#ifndef TILEWRIGHT_LINALG_TO_LOOPS_PASSES
#define TILEWRIGHT_LINALG_TO_LOOPS_PASSES

include "mlir/Pass/PassBase.td"

def ConvertLinalgToLoops : Pass<"convert-linalg-to-loops", "::mlir::func::FuncOp"> {
  let summary = "Give each tile a place in memory, and each operation a loop nest";
  let description = [{
    No tensor remains after this pass. A `linalg.generic` becomes an
    `scf.parallel` of scalar loads and stores, which covers only the elements
    that can reach a store. A matrix product becomes `cpu.matmul`.

    The pass avoids copies. A view is read in place, a tile that is only stored
    is computed straight into its destination, and a result reuses the buffer of
    an operand that is not needed afterwards.

    A view is copied to scratch memory in three cases. Before a
    `cpu.store_view`, the code tests each view that is still needed, and copies
    it if the two overlap. A view that is needed after any other kind of write
    is copied when it is loaded. So is a view whose offsets turn out to wrap
    around at run time.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect",
                           "::tilewright::cpu::CpuDialect"];
}

#endif // TILEWRIGHT_LINALG_TO_LOOPS_PASSES
