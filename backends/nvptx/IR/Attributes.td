#ifndef TILEWRIGHT_NVPTX_ATTRIBUTES
#define TILEWRIGHT_NVPTX_ATTRIBUTES

include "dialects/ttg/IR/Interfaces.td"

def NVG_Dialect : Dialect {
  let name = "nvg";
  let cppNamespace = "::tilewright::nvptx";
  let summary = "The layouts of NVIDIA's matrix instructions";
  let useDefaultAttributePrinterParser = 1;
}

def NVG_MmaAttr : AttrDef<NVG_Dialect, "Mma", [
    DeclareAttrInterfaceMethods<TTG_LayoutAttr>,
    DeclareAttrInterfaceMethods<TTG_MatrixLayoutAttr,
                                ["hasCooperativeRead", "getFetchLayout"]>]> {
  let mnemonic = "mma";
  let summary = "The 16x8 results of `mma.sync`";
  let description = [{
    Four neighbouring lanes share a row of the result. Each of them holds two
    columns of that row, and the same two columns of the row 8 further down. In
    an operand, the four lanes share a row of A or a column of B, and each holds
    `kWidth` elements along K, which fill one or two 32-bit words.
  }];
  let parameters = (ins TTG_PerDim:$warpsPerCTA);
  let assemblyFormat = "`<` `{` struct(params) `}` `>`";
  let genVerifyDecl = 1;
  let genMnemonicAlias = 1;
}

#endif // TILEWRIGHT_NVPTX_ATTRIBUTES
