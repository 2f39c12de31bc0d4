#ifndef TILEWRIGHT_TRITON_TO_LINALG_PASSES
#define TILEWRIGHT_TRITON_TO_LINALG_PASSES

include "mlir/Pass/PassBase.td"

def ConvertTritonToLinalg : Pass<"convert-triton-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Turn each operation on tiles into a Linalg operation on tensors";
  let description = [{
    Elementwise operations, memory accesses among them, become a `linalg.generic` around their
    scalar form, and shape operations become indexing maps. A dot becomes `linalg.matmul`. Its
    float operands are extended first, unless a microkernel of the `cpu.machine` takes them as they
    are. A reduction by one standard operation becomes `linalg.reduce`. Other reductions, scans
    and histograms have no Linalg form, and stay until `convert-linalg-to-loops`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
                           "::mlir::tensor::TensorDialect", "::tilewright::cpu::CpuDialect"];
}

#endif // TILEWRIGHT_TRITON_TO_LINALG_PASSES
