#ifndef TILEWRIGHT_VECTOR_TO_LLVM_PASSES
#define TILEWRIGHT_VECTOR_TO_LLVM_PASSES

include "mlir/Pass/PassBase.td"

def LowerAccesses : Pass<"lower-accesses", "::mlir::ModuleOp"> {
  let summary = "Lower the loads, stores and lengths of the cpu dialect to LLVM's";
  let description = [{
    On a scalable `cpu.machine` a length becomes the explicit vector length of a `vp` intrinsic,
    and LLVM shortens the arithmetic in between to match. On any other it becomes a mask.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def LowerKernelAbi : Pass<"lower-kernel-abi", "::mlir::ModuleOp"> {
  let summary = "Give each kernel the entry point and the descriptor that the runtime expects";
  let description = [{
    Implements the interface in runtime/KernelAbi.h. The entry point takes three
    pointers, from which the kernel gets its arguments, its program id and its
    scratch buffers. Prints and failed assertions become calls to the runtime. A
    loop that may be waiting for another program calls the runtime in each
    iteration, so that the other program gets a thread.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect"];
}

def ConvertCpuToLLVM : Pass<"convert-cpu-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert what remains of MLIR's own dialects to the LLVM dialect";
  let description = [{ Runs last. Any operation that is left over is an error. }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::cf::ControlFlowDialect"];
}

#endif // TILEWRIGHT_VECTOR_TO_LLVM_PASSES
