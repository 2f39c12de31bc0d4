#ifndef TILEWRIGHT_AMDGPU_PASSES
#define TILEWRIGHT_AMDGPU_PASSES

include "mlir/Pass/PassBase.td"

def PlaceMatrixDots : Pass<"amdg-place-matrix-dots", "::mlir::ModuleOp"> {
  let summary = "Give dots the layouts of the chip's matrix instructions";
  let description = [{
    Chooses, for each dot, the instruction with the longest K that fits it. If
    no instruction takes the operands' type, they are widened without loss: fp8
    to fp16, and 16-bit floats to fp32. A dot that still has no instruction is
    left for scalar multiply-adds.

    The result is divided among the warps so that each reads as little of the
    operands as it can. If one dot feeds another, the warps divide only the
    rows, so that the first result is already in the registers where the second
    dot needs it. Layouts that came with the input are checked against the chip.
  }];
  let options = [
    Option<"chipName", "chip", "std::string", "\"gfx942\"", "The chip">,
    Option<"side", "matrix-instr-nonkdim", "unsigned", "0",
           "M and N of the instruction, where the chip and the tile allow">,
    Option<"kPack", "kpack", "unsigned", "1",
           "The fewest instructions that a lane's run along K should feed">,
  ];
  let dependentDialects = ["::tilewright::amdgpu::AMDGDialect",
                           "::tilewright::ttg::TritonGPUDialect"];
}

#endif // TILEWRIGHT_AMDGPU_PASSES
