// Operations that make a tensor or rearrange its elements.

class TT_RearrangeOp<string mnemonic, Trait kind = TT_RearrangeOpInterface>
    : TT_Op<mnemonic, [Pure, kind]> {
  let results = (outs TT_Tensor:$result);
  let assemblyFormat = "$src attr-dict `:` type($src) `->` type($result)";
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

class TT_ShapeViewOp<string mnemonic>
    : TT_RearrangeOp<mnemonic, TT_ShapeViewOpInterface>;

class TT_PairOp<string mnemonic>
    : TT_Op<mnemonic, [Pure, AllTypesMatch<["lhs", "rhs"]>]> {
  let arguments = (ins TT_Tensor:$lhs, TT_Tensor:$rhs);
  let results = (outs TT_Tensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)
  }];
  let hasVerifier = 1;
}

def TT_MakeRangeOp : TT_Op<"make_range", [Pure]> {
  let summary = "The integers from `start` up to, but not including, `end`";
  let arguments = (ins I32Attr:$start, I32Attr:$end);
  let results = (outs TT_TensorOf<[I32]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def TT_SplatOp : TT_RearrangeOp<"splat"> {
  let summary = "A tensor that repeats one scalar";
  let arguments = (ins TT_Scalar:$src);
  let hasCanonicalizeMethod = 0;
}

def TT_UnsplatOp : TT_Op<"unsplat", [Pure,
    TypesMatchWith<"the result is an element", "src", "result",
                   "::mlir::getElementTypeOrSelf($_self)">]> {
  let summary = "The only element of a tensor";
  let arguments = (ins TT_Tensor:$src);
  let results = (outs TT_Scalar:$result);
  let assemblyFormat = "$src attr-dict `:` type($src)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def TT_ExpandDimsOp : TT_ShapeViewOp<"expand_dims"> {
  let summary = "Inserts a dimension of size 1";
  let arguments = (ins TT_Tensor:$src, I32Attr:$axis);
  let builders = [OpBuilder<(ins "::mlir::Value":$src, "unsigned":$axis)>];
}

def TT_BroadcastOp : TT_RearrangeOp<"broadcast"> {
  let summary = "Repeats a tensor along its dimensions of size 1";
  let arguments = (ins TT_Tensor:$src);
}

def TT_ReshapeOp : TT_ShapeViewOp<"reshape"> {
  let summary = "The same elements in another shape";
  let description = [{
    Row-major order is kept unless `allow_reorder` is set.
  }];
  let arguments = (ins TT_Tensor:$src, UnitAttr:$allow_reorder,
                       UnitAttr:$efficient_layout);
  let assemblyFormat = [{
    $src (`allow_reorder` $allow_reorder^)?
    (`efficient_layout` $efficient_layout^)?
    attr-dict `:` type($src) `->` type($result)
  }];
}

def TT_TransOp : TT_ShapeViewOp<"trans"> {
  let summary = "Permutes the dimensions of a tensor";
  let description = [{
    Dimension `i` of the result is dimension `order[i]` of the source.
  }];
  let arguments = (ins TT_Tensor:$src, DenseI32ArrayAttr:$order);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$src, "::llvm::ArrayRef<int32_t>":$order)>
  ];
}

def TT_CatOp : TT_PairOp<"cat"> {
  let summary = "The elements of both operands, in any order";
}

def TT_JoinOp : TT_PairOp<"join"> {
  let summary = "Pairs two tensors along a new last dimension";
  let builders = [OpBuilder<(ins "::mlir::Value":$lhs, "::mlir::Value":$rhs)>];
}

def TT_SplitOp : TT_Op<"split", [Pure, AllTypesMatch<["outLHS", "outRHS"]>]> {
  let summary = "The inverse of `tt.join`";
  let arguments = (ins TT_Tensor:$src);
  let results = (outs TT_Tensor:$outLHS, TT_Tensor:$outRHS);
  let builders = [OpBuilder<(ins "::mlir::Value":$src)>];
  let assemblyFormat = "$src attr-dict `:` type($src) `->` type($outLHS)";
  let hasVerifier = 1;
}

def TT_GatherOp : TT_Op<"gather", [Pure]> {
  let summary = "Picks elements along `axis`, as `numpy.take_along_axis`";
  let arguments = (ins TT_Tensor:$src, TT_TensorOf<[TT_Int]>:$indices,
                       I32Attr:$axis, UnitAttr:$efficient_layout);
  let results = (outs TT_Tensor:$result);
  let assemblyFormat = [{
    $src `[` $indices `]` attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}
