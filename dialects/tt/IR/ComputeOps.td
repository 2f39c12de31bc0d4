// Operations that combine many elements into each result.

def TT_DotOp : TT_Op<"dot", [
    Pure, TT_DotOpInterface, AllTypesMatch<["d", "c"]>]> {
  let summary = "d = a @ b + c, with an optional leading batch dimension";
  let description = [{
    `inputPrecision` permits rounding fp32 operands; it never requires it.
    Integer operands are signed.
  }];
  let arguments = (ins
    TT_NumberTensor:$a, TT_NumberTensor:$b, TT_NumberTensor:$c,
    DefaultValuedAttr<TT_InputPrecision,
                      "::tilewright::tt::InputPrecision::IEEE">:$inputPrecision,
    DefaultValuedAttr<I32Attr, "0">:$maxNumImpreciseAcc);
  let results = (outs TT_NumberTensor:$d);
  let assemblyFormat = [{
    $a `,` $b `,` $c (`,` `inputPrecision` `=` $inputPrecision^)? attr-dict
    `:` type($a) `*` type($b) `->` type($d)
  }];
  let hasVerifier = 1;
}

def TT_DotScaledOp : TT_Op<"dot_scaled", [
    Pure, TT_DotOpInterface, AttrSizedOperandSegments,
    AllTypesMatch<["d", "c"]>]> {
  let summary = "A dot of operands in a microscaling format";
  let description = [{
    Each scale covers a run of elements along K, so `a_scale` is M x K/run and
    `b_scale` is N x K/run. An i8 scale is a power of two with bias 127, and 255
    is NaN. Two e2m1 values share a byte, the first in its low half. They are
    neighbours along K, or along M or N when `lhs_k_pack` or `rhs_k_pack` is
    false.
  }];
  let arguments = (ins
    TT_NumberTensor:$a, TT_NumberTensor:$b, TT_TensorOf<[TT_Float]>:$c,
    Optional<TT_NumberTensor>:$a_scale, Optional<TT_NumberTensor>:$b_scale,
    TT_ScaleDotElemType:$a_elem_type, TT_ScaleDotElemType:$b_elem_type,
    BoolAttr:$fastMath,
    DefaultValuedAttr<BoolAttr, "true">:$lhs_k_pack,
    DefaultValuedAttr<BoolAttr, "true">:$rhs_k_pack);
  let results = (outs TT_TensorOf<[TT_Float]>:$d);
  let assemblyFormat = [{
    $a (`scale` $a_scale^)? `,` $b (`scale` $b_scale^)? `,` $c
    `lhs` `=` $a_elem_type `rhs` `=` $b_elem_type attr-dict
    `:` type($a) (`,` type($a_scale)^)? `*` type($b) (`,` type($b_scale)^)?
    `->` type($d)
  }];
  let hasVerifier = 1;
}

// The region takes one element of each operand, then another one of each, and
// returns their combination.
class TT_CombiningOp<string mnemonic> : TT_Op<mnemonic, [
    TT_CombinerOpInterface, RecursiveMemoryEffects, RecursivelySpeculatable]> {
  let results = (outs Variadic<TT_Value>:$result);
  let regions = (region SizedRegion<1>:$combineOp);
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

class TT_CombinerReturnOp<string mnemonic, string parent>
    : TT_Op<mnemonic, [HasParent<parent>, Pure, ReturnLike, Terminator]> {
  let summary = "Ends a combining region";
  let arguments = (ins Variadic<TT_Scalar>:$result);
  let assemblyFormat = "$result attr-dict `:` type($result)";
}

def TT_ReduceOp : TT_CombiningOp<"reduce"> {
  let summary = "Combines the elements along `axis` into one";
  let description = [{
    The elements may be grouped in any way, but they keep their order. So the
    region must be associative, and need not be commutative.
  }];
  let arguments = (ins Variadic<TT_Tensor>:$srcs, I32Attr:$axis);
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$srcs, "unsigned":$axis)>];
}

def TT_ReduceReturnOp : TT_CombinerReturnOp<"reduce.return", "ReduceOp">;

def TT_ScanOp : TT_CombiningOp<"scan"> {
  let summary = "Combines each element with those before it along `axis`";
  let description = [{
    The region's first arguments are the earlier elements. With `reverse`, the
    scan starts at the far end.
  }];
  let arguments = (ins Variadic<TT_Tensor>:$srcs, I32Attr:$axis,
                       BoolAttr:$reverse);
  let builders = [
    OpBuilder<(ins "::mlir::ValueRange":$srcs, "unsigned":$axis,
                   "bool":$reverse), [{
      build($_builder, $_state, srcs.getTypes(), srcs, axis, reverse);
    }]>
  ];
}

def TT_ScanReturnOp : TT_CombinerReturnOp<"scan.return", "ScanOp">;

def TT_HistogramOp : TT_Op<"histogram", [Pure,
    OptionalTypesMatchWith<"the mask has the source's shape", "src", "mask",
                           "::tilewright::tt::getMaskType($_self)">]> {
  let summary = "Counts how often each value occurs";
  let description = [{
    Element `i` of the result is the number of elements that equal `i`. A value
    with no element in the result is ignored.
  }];
  let arguments = (ins TT_TensorOf<[TT_Int]>:$src, Optional<TT_BoolLike>:$mask);
  let results = (outs TT_TensorOf<[TT_Int]>:$result);
  let assemblyFormat = [{
    $src (`,` $mask^)? attr-dict `:` type($src) `->` type($result)
  }];
  let hasVerifier = 1;
}
