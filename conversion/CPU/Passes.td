include "mlir/Pass/PassBase.td"

class CpuConversion<string name, string operation> : Pass<name, operation> {
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::cf::ControlFlowDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect", "::mlir::vector::VectorDialect",
    "::tilewright::cpu::CpuDialect"];
}

def ConvertTritonToLinalg : CpuConversion<"convert-triton-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Turn each operation on tiles into a Linalg operation on tensors";
  let description = [{
    Elementwise operations, memory accesses among them, become a `linalg.generic` around their
    scalar form, and shape operations become indexing maps. A dot becomes `linalg.matmul`, which
    absorbs exact extensions of its operands, and a transposition of the right one.
    A reduction by one standard operation becomes `linalg.reduce`. Other reductions, scans,
    histograms and inline assembly have no Linalg form, and stay until `convert-linalg-to-loops`.
  }];
}

def ConvertLinalgToLoops : CpuConversion<"convert-linalg-to-loops", "::mlir::func::FuncOp"> {
  let summary = "Give each tile a place in memory, and each operation a loop nest";
  let description = [{
    No tensor remains after this pass. A `linalg.generic` becomes an
    `scf.parallel` of scalar loads and stores, which covers only the elements
    that can reach a store. A matrix product becomes `cpu.matmul`. So does a whole
    loop that only adds up products of views, if at run time each trip's views
    turn out to continue those of the trip before.

    The pass avoids copies. A view is read in place, a tile that is only stored
    is computed straight into its destination, and a result reuses the buffer of
    an operand that is not needed afterwards.

    A view is copied to scratch memory in three cases. Before a
    `cpu.store_view`, the code tests each view that is still needed, and copies
    it if the two overlap. A view that is needed after any other kind of write
    is copied when it is loaded. So is a view whose offsets turn out to wrap
    around at run time.

    Inline assembly gets a loop of its own, on scalars or on whole vectors.
  }];
  let options = [
    ListOption<"scalarConstraints", "scalar-constraints", "std::string",
               "The constraints of inline assembly for scalar registers and immediates">,
    ListOption<"vectorConstraints", "vector-constraints", "std::string",
               "Those for scalable vector registers, each of two letters">,
    Option<"vectorSetup", "vector-setup", "std::string", "",
           "The instruction before assembly on vectors, where {0} is the number of the operand "
           "with the length, {1} the bits of an element and {2} the registers in a group">];
}

def VectorizeRows : CpuConversion<"vectorize-rows", "::mlir::func::FuncOp"> {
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
}

def VectorizeMatmul : CpuConversion<"vectorize-matmul", "::mlir::func::FuncOp"> {
  let summary = "Replace each `cpu.matmul` by loops around a microkernel";
  let description = [{
    Takes the first microkernel of the `cpu.machine` that accepts the product, as it is or else with
    its operands extended. The microkernel says how large a block of the result it computes at a
    time, and how its operands must be packed. This pass builds the loops over the depth and the
    blocks. A product of few rows with a transposed matrix runs along the depth instead.

    The pass creates scratch buffers, loop nests and extensions of small floats, so it must run
    before the passes that handle those.
  }];
}

def LowerAccesses : CpuConversion<"lower-accesses", "::mlir::ModuleOp"> {
  let summary = "Lower the loads, stores and lengths of the cpu dialect to LLVM's";
  let description = [{
    On a scalable `cpu.machine` a length becomes the explicit vector length of a `vp` intrinsic,
    and LLVM shortens the arithmetic in between to match. On any other it becomes a mask.
  }];
}

def LowerKernelAbi : CpuConversion<"lower-kernel-abi", "::mlir::ModuleOp"> {
  let summary = "Give each kernel the entry point and the descriptor that the runtime expects";
  let description = [{
    Implements the interface in runtime/KernelAbi.h. The entry point takes three
    pointers, from which the kernel gets its arguments, its program id and its
    scratch buffers. Prints and failed assertions become calls to the runtime. A
    loop that may be waiting for another program calls the runtime in each
    iteration, so that the other program gets a thread.
  }];
}

def ConvertCpuToLLVM : CpuConversion<"convert-cpu-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert what remains of MLIR's own dialects to the LLVM dialect";
  let description = [{ Runs last. Any operation that is left over is an error. }];
}
