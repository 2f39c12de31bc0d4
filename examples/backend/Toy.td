include "conversion/GPUToLLVM/Interfaces.td"
include "dialects/ttg/IR/Interfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::toy";
}

def Toy_PrefixSumOp : Op<Toy_Dialect, "prefix_sum", [
    Pure, TT_InputOpInterface, SameOperandsAndResultType,
    DeclareOpInterfaceMethods<TTG_LayoutRuleOpInterface, ["getFixedLayout"]>,
    DeclareOpInterfaceMethods<TTG_ScratchOpInterface>,
    DeclareOpInterfaceMethods<SIMT_EmitOpInterface>]> {
  let summary = "Adds to each element all that come before it";
  let arguments = (ins 1DTensorOf<[I32]>:$src);
  let results = (outs 1DTensorOf<[I32]>:$result);
  let assemblyFormat = "$src attr-dict `:` type($src)";
}
