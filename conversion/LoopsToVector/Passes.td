#ifndef TILEWRIGHT_LOOPS_TO_VECTOR_PASSES
#define TILEWRIGHT_LOOPS_TO_VECTOR_PASSES

include "mlir/Pass/PassBase.td"

def VectorizeRows : Pass<"vectorize-rows", "::mlir::func::FuncOp"> {
  let summary = "Run each row's loop on vectors";
  let description = [{
    Expects a `cpu.machine`, and the `scf.parallel` loops of `cpu-split-loops`: the first
    dimension runs along a row, and the second, if there is one, over the rows.
    Each loop gets the largest register group in which its live values fit. Values that are the
    same along the row stay scalar, linear addresses give contiguous or strided accesses, and
    other addresses gathers and scatters. The end of a row is an explicit length, not a mask.
    A reduction keeps a vector of partial results, and reduces it once.
  }];
  let options = [Option<"remarks", "remarks", "bool", "false",
                        "Report accesses that are not contiguous">];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def VectorizeMatmul : Pass<"vectorize-matmul", "::mlir::func::FuncOp"> {
  let summary = "Replace each `cpu.matmul` by loops around a microkernel";
  let description = [{
    Takes the first microkernel of the `cpu.machine` that accepts the product. The microkernel
    says how large a block of the result it computes at a time, and how its operands must be
    packed. This pass builds the loops over the blocks, and creates the scratch buffers for the
    packed operands, so `cpu-plan-scratch` must run after it.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

#endif // TILEWRIGHT_LOOPS_TO_VECTOR_PASSES
