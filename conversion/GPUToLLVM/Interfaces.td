#ifndef TILEWRIGHT_GPUTOLLVM_INTERFACES
#define TILEWRIGHT_GPUTOLLVM_INTERFACES

include "mlir/IR/OpBase.td"

def SIMT_EmitOpInterface : OpInterface<"EmitOpInterface"> {
  let cppNamespace = "::tilewright::simt";
  let description = "An operation that can be translated to LLVM IR for a GPU.";
  let methods = [
    InterfaceMethod<[{
      Emits what one lane executes, and gives each result its registers with
      `emitter.set`. Reports an error with `emitter.fail`.
    }], "void", "emitLLVM",
      (ins "::tilewright::simt::KernelEmitter &":$emitter)>,
  ];
}

#endif // TILEWRIGHT_GPUTOLLVM_INTERFACES
