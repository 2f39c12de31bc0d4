#ifndef TILEWRIGHT_AMDGPU_ATTRIBUTES
#define TILEWRIGHT_AMDGPU_ATTRIBUTES

include "dialects/ttg/IR/Interfaces.td"

def AMDG_Dialect : Dialect {
  let name = "amdg";
  let cppNamespace = "::tilewright::amdgpu";
  let summary = "The layouts of AMD's matrix instructions";
  let useDefaultAttributePrinterParser = 1;
}

class AMDG_MatrixLayout<string name, string keyword, list<string> methods = []>
    : AttrDef<AMDG_Dialect, name, [
        DeclareAttrInterfaceMethods<TTG_LayoutAttr>,
        DeclareAttrInterfaceMethods<TTG_MatrixLayoutAttr,
                                    methods # ["getInstructionDepth"]>]> {
  let mnemonic = keyword;
  let assemblyFormat = "`<` `{` struct(params) `}` `>`";
  let genVerifyDecl = 1;
  let genMnemonicAlias = 1;
  let extraClassDefinition = [{
    unsigned $cppClass::getRank() const { return getWarpsPerCTA().size(); }

    ttg::LinearLayout
    $cppClass::getLinearLayout(llvm::ArrayRef<int64_t> shape) const {
      return getTiling(*this)->getResultLayout(shape);
    }

    ttg::LinearLayout $cppClass::getOperandLayout(
        llvm::ArrayRef<int64_t> shape, unsigned opIdx, unsigned kWidth) const {
      return getTiling(*this)->getOperandLayout(shape, opIdx, kWidth);
    }

    unsigned $cppClass::getInstructionDepth() const {
      return getTiling(*this)->depth;
    }
  }];
}

def AMDG_MfmaAttr : AMDG_MatrixLayout<"Mfma", "mfma",
                                      ["hasCooperativeRead", "getFetchLayout"]> {
  let summary = "The result of CDNA's MFMA instructions";
  let description = [{
    `version` is the CDNA generation, and `instrShape` gives the instruction's
    M, N and K. An instruction spreads the columns of its result over lanes, and
    the rows over registers and groups of lanes. With `isTransposed` it computes
    the transposed product, so that a lane's registers run along a row.

    The rows of the instruction may stand for the tensor's rows in any order, as
    long as the operand uses the same order. `runLength` chooses an order in
    which each lane holds that many neighbouring elements, which allows wide
    stores and suits a following dot. 0 keeps the hardware's order.

    The fp64 instruction orders its rows in another way, so `elementBitWidth`
    must be the width of the dot's result: 64 for fp64, and otherwise 32.
  }];
  let parameters = (ins "unsigned":$version, TTG_PerDim:$warpsPerCTA,
                        TTG_PerDim:$instrShape, "bool":$isTransposed,
                        DefaultValuedParameter<"unsigned", "0">:$runLength,
                        DefaultValuedParameter<"unsigned", "32">:$elementBitWidth);
}

def AMDG_WmmaAttr : AMDG_MatrixLayout<"Wmma", "wmma"> {
  let summary = "The result of RDNA's 16x16x16 WMMA instructions";
  let description = [{
    `version` is 1 for RDNA 3, where both halves of a wave hold the whole of
    each operand, and 2 for RDNA 4. The rest is as in `#amdg.mfma`.
  }];
  let parameters = (ins "unsigned":$version, TTG_PerDim:$warpsPerCTA,
                        "bool":$isTransposed,
                        DefaultValuedParameter<"unsigned", "0">:$runLength);
}

#endif // TILEWRIGHT_AMDGPU_ATTRIBUTES
