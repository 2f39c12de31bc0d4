#ifndef TILEWRIGHT_NVPTX_PASSES
#define TILEWRIGHT_NVPTX_PASSES

include "mlir/Pass/PassBase.td"

def PlaceMmaDots : Pass<"nvg-place-matrix-dots", "::mlir::ModuleOp"> {
  let summary = "Give dots the layouts of `mma.sync`";
  let description = [{
    fp16, bf16 and int8 have instructions, and so has fp32 where tf32 is allowed.
    fp8 is widened to fp16, and scaled dots are expanded first. Any other dot, and
    one with fewer than 16 rows or 8 columns, is left for scalar multiply-adds.

    Layouts that came with the input are checked.
  }];
  let dependentDialects = ["::tilewright::nvptx::NVGDialect",
                           "::tilewright::ttg::TritonGPUDialect"];
}

def RequestOccupancy : Pass<"nvg-request-occupancy", "::mlir::ModuleOp"> {
  let summary = "Say how many programs should be resident together";
  let description = [{
    The driver's assembler uses as many registers as it likes, and a few more
    registers can mean that one program fewer fits on a multiprocessor. A kernel
    with dots needs those programs to hide its latency. So this pass estimates
    how many programs fit, from the kernel's registers and shared memory. If
    that is more than one, it puts the number in the module's
    `nvg.resident_programs`, which becomes `.minnctapersm` in PTX.
  }];
  let options = [
    Option<"sharedBytes", "shared-bytes", "unsigned", "65536",
           "The shared memory that the resident programs have between them">,
  ];
}

#endif // TILEWRIGHT_NVPTX_PASSES
