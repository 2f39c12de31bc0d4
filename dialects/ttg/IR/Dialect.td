#ifndef TILEWRIGHT_TTG_DIALECT
#define TILEWRIGHT_TTG_DIALECT

include "mlir/IR/DialectBase.td"

def TritonGPU_Dialect : Dialect {
  let name = "ttg";
  let cppNamespace = "::tilewright::ttg";
  let summary = "Triton IR with a place on the GPU for every element";
  let description = [{
    GPU IR is `tt` whose tensor types carry a layout, plus the few operations
    that move data between layouts and memories. The module states the size of
    a workgroup in `ttg.num-warps` and `ttg.threads-per-warp`.
  }];
  let dependentDialects = ["::tilewright::tt::TTDialect"];
  let extraClassDeclaration = "void attachLayoutRules();";
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

#endif // TILEWRIGHT_TTG_DIALECT
