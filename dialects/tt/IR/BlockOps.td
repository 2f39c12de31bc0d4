// Block pointers and tensor descriptors: a strided array, accessed one block
// at a time. `tt-expand-block-accesses` turns both into tensors of pointers.

// Upstream Triton has only i32 here, but the frontend takes wider indices too.
def TT_Index : AnyTypeOf<[I32, I64]>;

def TT_MakeTensorPtrOp
    : TT_Op<"make_tensor_ptr", [Pure, SameVariadicOperandSize,
    TypesMatchWith<"the base points to the block's elements", "result", "base",
                   "::tilewright::tt::getBlockBaseType($_self)">]> {
  let summary = "A pointer to the block at `offsets` of a strided array";
  let arguments = (ins TT_Ptr:$base, Variadic<I64>:$shape,
                       Variadic<I64>:$strides, Variadic<TT_Index>:$offsets,
                       DenseI32ArrayAttr:$order);
  let results = (outs TT_BlockPtr:$result);
  let assemblyFormat = [{
    $base `,` `[` $shape `]` `,` `[` $strides `]` `,`
    custom<Indices>($offsets, type($offsets)) attr-dict `:` type($result)
  }];
  let hasVerifier = 1;
}

def TT_AdvanceOp : TT_Op<"advance", [Pure, AllTypesMatch<["result", "ptr"]>]> {
  let summary = "Moves a block pointer";
  let arguments = (ins TT_BlockPtr:$ptr, Variadic<I32>:$offsets);
  let results = (outs TT_BlockPtr:$result);
  let assemblyFormat = "$ptr `,` `[` $offsets `]` attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def TT_MakeTensorDescOp
    : TT_Op<"make_tensor_descriptor", [Pure, SameVariadicOperandSize]> {
  let summary = "Describes a strided array; accesses outside it are dropped";
  let arguments = (ins
    TT_Ptr:$base, Variadic<TT_Index>:$shape, Variadic<I64>:$strides,
    DefaultValuedAttr<TT_PaddingOption,
                      "::tilewright::tt::PaddingOption::PAD_ZERO">:$padding);
  let results = (outs TT_TensorDescType:$result);
  let assemblyFormat = [{
    $base `,` custom<Indices>($shape, type($shape)) `,` `[` $strides `]`
    attr-dict `:` type($base) `,` type($result)
  }];
  let hasVerifier = 1;
}

defvar TT_ReadDesc = Arg<TT_TensorDescType, "", [MemRead]>;
defvar TT_WrittenDesc = Arg<TT_TensorDescType, "", [MemRead, MemWrite]>;
defvar TT_RowIndices = TT_TensorOf<[I16, I32, I64]>;

class TT_DescriptorOp<string mnemonic> : TT_Op<mnemonic> {
  let hasVerifier = 1;
}

def TT_DescriptorLoadOp : TT_DescriptorOp<"descriptor_load"> {
  let summary = "Reads the block that starts at `indices`";
  let arguments = (ins TT_ReadDesc:$desc, Variadic<TT_Index>:$indices,
                       TT_CacheHint:$cache, TT_EvictionHint:$evict);
  let results = (outs TT_NumberTensor:$result);
  let assemblyFormat = [{
    $desc `` custom<Indices>($indices, type($indices))
    oilist(`cacheModifier` `=` $cache | `evictionPolicy` `=` $evict)
    attr-dict `:` qualified(type($desc)) `->` type($result)
  }];
}

def TT_DescriptorStoreOp : TT_DescriptorOp<"descriptor_store"> {
  let summary = "Writes the block that starts at `indices`";
  let arguments = (ins TT_WrittenDesc:$desc, TT_NumberTensor:$src,
                       Variadic<TT_Index>:$indices);
  let assemblyFormat = [{
    $desc `` custom<Indices>($indices, type($indices)) `,` $src
    attr-dict `:` qualified(type($desc)) `,` type($src)
  }];
}

def TT_DescriptorReduceOp : TT_DescriptorOp<"descriptor_reduce"> {
  let summary = "Updates the block that starts at `indices` atomically";
  let arguments = (ins TT_DescriptorReduceKind:$kind, TT_WrittenDesc:$desc,
                       TT_NumberTensor:$src, Variadic<TT_Index>:$indices);
  let assemblyFormat = [{
    $kind `,` $desc `` custom<Indices>($indices, type($indices)) `,` $src
    attr-dict `:` qualified(type($desc)) `,` type($src)
  }];
}

def TT_DescriptorGatherOp : TT_DescriptorOp<"descriptor_gather"> {
  let summary = "Reads the rows `x_offsets`, from column `y_offset` on";
  let arguments = (ins TT_ReadDesc:$desc, TT_RowIndices:$x_offsets,
                       TT_Index:$y_offset);
  let results = (outs TT_NumberTensor:$result);
  let assemblyFormat = [{
    $desc `[` $x_offsets `,` $y_offset `]` attr-dict
    `:` functional-type(operands, results)
  }];
}

def TT_DescriptorScatterOp : TT_DescriptorOp<"descriptor_scatter"> {
  let summary = "Writes the rows `x_offsets`, from column `y_offset` on";
  let arguments = (ins TT_WrittenDesc:$desc, TT_RowIndices:$x_offsets,
                       TT_Index:$y_offset, TT_NumberTensor:$src);
  let assemblyFormat = [{
    $desc `[` $x_offsets `,` $y_offset `]` `,` $src attr-dict
    `:` type(operands)
  }];
}
