#ifndef TILEWRIGHT_TTG_OPS
#define TILEWRIGHT_TTG_OPS

include "dialects/ttg/IR/Attributes.td"
include "mlir/Interfaces/CastInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"

def SharedMemory : Resource<"::tilewright::ttg::SharedMemory">;
def PrivateMemory : Resource<"::tilewright::ttg::PrivateMemory">;
def CopyQueue : Resource<"::tilewright::ttg::CopyQueue">;

class TTG_Op<string mnemonic, list<Trait> traits = []>
    : Op<TritonGPU_Dialect, mnemonic, traits>;

def TTG_ConvertLayoutOp : TTG_Op<"convert_layout", [
    Pure, TT_InputOpInterface, DeclareOpInterfaceMethods<CastOpInterface>]> {
  let summary = "The same tensor in another layout";
  let arguments = (ins AnyRankedTensor:$src);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$src attr-dict `:` type($src) `->` type($result)";
  let hasFolder = 1;
}

def TTG_LocalAllocOp : TTG_Op<"local_alloc", [
    TTG_AnyOperandLayout, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "A buffer in shared memory, filled with `src` if there is one";
  let description = [{
    The buffer lives until its last use, directly or through a view, a select, a
    branch or a loop. Barriers are implied: a load sees every store that comes
    before it in the program.
  }];
  let arguments = (ins Optional<AnyRankedTensor>:$src);
  let results = (outs TTG_MemDescType:$result);
  let assemblyFormat = "($src^)? attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def TTG_LocalStoreOp : TTG_Op<"local_store", [TTG_AnyOperandLayout]> {
  let summary = "Overwrite a buffer in shared memory";
  let arguments = (ins AnyRankedTensor:$src,
                       Arg<TTG_MemDescType, "", [MemWrite<SharedMemory>]>:$dst);
  let assemblyFormat = [{
    $src `,` $dst attr-dict `:` type($src) `->` qualified(type($dst))
  }];
  let hasVerifier = 1;
}

def TTG_LocalLoadOp : TTG_Op<"local_load"> {
  let summary = "Read a buffer in shared memory";
  let description = [{
    `token` may name the wait for the copy that fills the buffer.
  }];
  let arguments = (ins Arg<TTG_MemDescType, "", [MemRead<SharedMemory>]>:$src,
                       Optional<TTG_AsyncTokenType>:$token);
  let results = (outs AnyRankedTensor:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Type":$type, "::mlir::Value":$src), [{
      build($_builder, $_state, type, src, ::mlir::Value());
    }]>
  ];
  let assemblyFormat = [{
    $src (`token` $token^)? attr-dict `:` qualified(type($src)) `->` type($result)
  }];
  let hasVerifier = 1;
}

// Another way to address the bytes of `src`. No view moves data.
class TTG_ViewOp<string mnemonic, string syntax = "">
    : TTG_Op<mnemonic, [Pure, ViewLikeOpInterface]> {
  let results = (outs TTG_MemDescType:$result);
  let assemblyFormat = "$src " # syntax # [{
    attr-dict `:` qualified(type($src)) `->` qualified(type($result))
  }];
  let extraClassDeclaration = "::mlir::Value getViewSource() { return getSrc(); }";
  let hasVerifier = 1;
}

def TTG_MemDescIndexOp : TTG_ViewOp<"memdesc_index", "`[` $index `]`"> {
  let summary = "One tile of a ring";
  let arguments = (ins TTG_MemDescType:$src, I32:$index);
  let builders = [OpBuilder<(ins "::mlir::Value":$src, "::mlir::Value":$index)>];
}

def TTG_MemDescSubsliceOp : TTG_ViewOp<"memdesc_subslice",
    "`` custom<DynamicIndexList>($dynamicOffsets, $staticOffsets)"> {
  let summary = "The part of a buffer that starts at some offsets";
  let description = [{
    The part has the result's shape. Within a tile, each offset is a multiple of
    the part's extent. An offset may be a value.

    ```mlir
    %part = ttg.memdesc_subslice %buffer[0, %k]
        : !ttg.memdesc<128x64xf16, ...> -> !ttg.memdesc<128x16xf16, ..., 128x64>
    ```
  }];
  let arguments = (ins TTG_MemDescType:$src, Variadic<I32>:$dynamicOffsets,
                       DenseI64ArrayAttr:$staticOffsets);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$src, "::llvm::ArrayRef<int64_t>":$shape,
                   "::llvm::ArrayRef<::mlir::OpFoldResult>":$offsets)>
  ];
  let extraClassDeclaration = [{
    ::mlir::Value getViewSource() { return getSrc(); }
    ::llvm::SmallVector<::mlir::OpFoldResult> getOffsets();
  }];
}

def TTG_MemDescTransOp : TTG_ViewOp<"memdesc_trans"> {
  let summary = "A buffer with its dimensions permuted";
  let description = "Dimension `i` of the result is dimension `order[i]` of `src`.";
  let arguments = (ins TTG_MemDescType:$src, DenseI32ArrayAttr:$order);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$src, "::llvm::ArrayRef<int32_t>":$order)>
  ];
}

def TTG_MemDescReshapeOp : TTG_ViewOp<"memdesc_reshape"> {
  let summary = "The elements of a whole tile, in row-major order, under another shape";
  let arguments = (ins TTG_MemDescType:$src);
}

def TTG_AsyncCopyOp : TTG_Op<"async_copy_global_to_local", [
    TT_MaskedAccessOpInterface,
    OptionalTypesMatchWith<"the mask has the pointers' shape", "ptr", "mask",
                           "::tilewright::tt::getMaskType($_self)">]> {
  let summary = "Start copying from global to shared memory";
  let description = [{
    Masked-off elements become zero, or with `keepsMasked` stay as they are. No
    barrier is implied: the buffer may be used again only after an `async_wait`
    that covers the copy.
  }];
  let arguments = (ins Arg<AnyRankedTensor, "", [MemRead]>:$ptr,
                       Arg<TTG_MemDescType, "", [MemWrite<SharedMemory>]>:$dst,
                       Optional<RankedTensorOf<[I1]>>:$mask,
                       UnitAttr:$keepsMasked);
  let results = (outs TTG_AsyncTokenType:$token);
  let assemblyFormat = [{
    $ptr `,` $dst (`mask` $mask^)? attr-dict `:` type($ptr) `->` type($dst)
  }];
  let extraClassDeclaration = "bool onlyReads() { return true; }";
  let hasVerifier = 1;
}

def TTG_AsyncCommitOp
    : TTG_Op<"async_commit_group", [MemoryEffects<[MemWrite<CopyQueue>]>]> {
  let summary = "Make a group of the copies that were started since the last one";
  let description = [{
    The group has all of those copies, whether or not `tokens` names them. Groups
    finish in the order in which they were made.
  }];
  let arguments = (ins Variadic<TTG_AsyncTokenType>:$tokens);
  let results = (outs TTG_AsyncTokenType:$group);
  let assemblyFormat = "(`tokens` $tokens^)? attr-dict";
}

def TTG_AsyncWaitOp : TTG_Op<"async_wait", [
    // The parser would take the next line's result for a bare wait's operand.
    PredOpTrait<"it has groups or a num", CPred<"!getGroups().empty() || getNum()">>,
    MemoryEffects<[MemWrite<CopyQueue>, MemWrite<SharedMemory>]>]> {
  let summary = "Wait until some groups of copies have finished, in every warp";
  let description = [{
    Waits for `groups`, and for all but the last `num` groups. Hardware takes
    only a number, so `ttg-resolve-waits` derives it if it is left out. With
    `num = 0`, this waits for every group. It is also a barrier for shared memory.
  }];
  let arguments = (ins Variadic<TTG_AsyncTokenType>:$groups,
                       OptionalAttr<ConfinedAttr<I32Attr, [IntNonNegative]>>:$num);
  let results = (outs TTG_AsyncTokenType:$token);
  let assemblyFormat = "($groups^)? attr-dict";
}

def TTG_BarrierOp : TTG_Op<"barrier", [TT_InputOpInterface]> {
  let summary = "How newer Triton writes `gpu.barrier`";
  let description = [{
    It lists the memories to order, as in `ttg.barrier local|global_read`. Here
    it always orders all of them.
  }];
  let hasCustomAssemblyFormat = 1;
}

def TTG_SpillAllocOp : TTG_Op<"spill_alloc"> {
  let summary = "Room for `slots` tensors of one type in private memory";
  let description = [{
    The finished parts of a tile wait here until it is safe to store them. Each
    lane saves and restores its own registers, so no barrier is needed.
  }];
  let arguments = (ins ConfinedAttr<I32Attr, [IntPositive]>:$slots);
  let results = (outs Res<TTG_SpillBufferType, "", [MemAlloc<PrivateMemory>]>:$result);
  let assemblyFormat = "$slots attr-dict";
  let hasVerifier = 1;
}

def TTG_SpillStoreOp : TTG_Op<"spill_store"> {
  let summary = "Save a tensor in a slot of a spill buffer";
  let arguments = (ins Arg<TTG_SpillBufferType, "", [MemWrite<PrivateMemory>]>:$buffer,
                       I32:$slot, AnyRankedTensor:$value);
  let assemblyFormat = "$buffer `[` $slot `]` `,` $value attr-dict `:` type($value)";
}

def TTG_SpillLoadOp : TTG_Op<"spill_load"> {
  let summary = "The tensor that was saved in a slot of a spill buffer";
  let arguments = (ins Arg<TTG_SpillBufferType, "", [MemRead<PrivateMemory>]>:$buffer,
                       I32:$slot);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$buffer `[` $slot `]` attr-dict `:` type($result)";
}

#endif // TILEWRIGHT_TTG_OPS
