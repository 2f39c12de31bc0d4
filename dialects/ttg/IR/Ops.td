#ifndef TILEWRIGHT_TTG_OPS
#define TILEWRIGHT_TTG_OPS

include "dialects/ttg/IR/Attributes.td"
include "mlir/Interfaces/CastInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def SharedMemory : Resource<"::tilewright::ttg::SharedMemory">;
def PrivateMemory : Resource<"::tilewright::ttg::PrivateMemory">;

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

def TTG_LocalAllocOp : TTG_Op<"local_alloc", [TTG_AnyOperandLayout]> {
  let summary = "A buffer in shared memory, filled with `src` if there is one";
  let description = [{
    The buffer lives until its last use. Barriers are implied: a load sees
    every store that comes before it in the program.

    With several `slots` there is room for as many tensors; see `local_slot`.
  }];
  let arguments = (ins Optional<AnyRankedTensor>:$src,
      DefaultValuedOptionalAttr<ConfinedAttr<I32Attr, [IntPositive]>, "1">:$slots);
  let results = (outs Res<TTG_MemDescType, "",
      [MemAlloc<SharedMemory>, MemWrite<SharedMemory>]>:$result);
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
  let summary = "Read a buffer in shared memory, or a window of it";
  let description = [{
    The window has the result's shape. It starts at `origin`, whose coordinates
    are multiples of that shape.

    ```mlir
    %a = ttg.local_load %buffer[%c0, %c16] : !ttg.memdesc<128x64xf16, ...> -> tensor<128x16xf16, ...>
    ```
  }];
  let arguments = (ins Arg<TTG_MemDescType, "", [MemRead<SharedMemory>]>:$src,
                       Variadic<I32>:$origin);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $src (`[` $origin^ `]`)? attr-dict `:` qualified(type($src)) `->` type($result)
  }];
  let hasVerifier = 1;
}

def TTG_LocalSlotOp : TTG_Op<"local_slot", [Pure]> {
  let summary = "One slot of a buffer, as a buffer";
  let description = [{
    The result may see the slot's bytes under another shape and layout.
  }];
  let arguments = (ins TTG_MemDescType:$src, I32:$slot);
  let results = (outs TTG_MemDescType:$result);
  let assemblyFormat = [{
    $src `[` $slot `]` attr-dict `:` qualified(type($src)) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def TTG_AsyncCopyOp : TTG_Op<"async_copy", [TT_MaskedAccessOpInterface]> {
  let summary = "Start copying from global to shared memory";
  let description = [{
    Masked-off elements become zero, or with `keepsMasked` stay as they are. No
    barrier is implied: the buffer may be read only after an `async_wait` that
    covers the copy.
  }];
  let arguments = (ins Arg<AnyRankedTensor, "", [MemRead]>:$ptr,
                       RankedTensorOf<[I1]>:$mask,
                       Arg<TTG_MemDescType, "", [MemWrite<SharedMemory>]>:$dst,
                       UnitAttr:$keepsMasked);
  let assemblyFormat = [{
    $ptr `,` $mask `,` $dst attr-dict `:` type($ptr) `,` type($mask) `->` qualified(type($dst))
  }];
  let extraClassDeclaration = "bool onlyReads() { return true; }";
  let hasVerifier = 1;
}

def TTG_AsyncCommitOp : TTG_Op<"async_commit", [MemoryEffects<[MemWrite<SharedMemory>]>]> {
  let summary = "Make a group of the copies that were started since the last one";
  let assemblyFormat = "attr-dict";
}

def TTG_AsyncWaitOp : TTG_Op<"async_wait"> {
  let summary = "Wait for all but the last `pending` groups of copies, of every warp";
  let description = [{
    This is a barrier too. The `buffers` are those that the copies write, which
    must live until here.
  }];
  let arguments = (ins ConfinedAttr<I32Attr, [IntNonNegative]>:$pending,
      Arg<Variadic<TTG_MemDescType>, "", [MemWrite<SharedMemory>]>:$buffers);
  let assemblyFormat = "$pending `,` $buffers attr-dict `:` qualified(type($buffers))";
}

def TTG_BarrierOp : TTG_Op<"barrier", [TT_InputOpInterface]> {
  let summary = "How newer Triton writes `gpu.barrier`";
  let description = [{
    It lists the memories to order, as in `ttg.barrier local|global_read`. Here
    it always orders all of them.
  }];
  let hasCustomAssemblyFormat = 1;
}

def TTG_StashAllocOp : TTG_Op<"stash_alloc"> {
  let summary = "Room for `slots` tensors of one type in private memory";
  let description = [{
    The finished parts of a tile wait here until it is safe to store them. Each
    lane saves and restores its own registers, so no barrier is needed.
  }];
  let arguments = (ins ConfinedAttr<I32Attr, [IntPositive]>:$slots);
  let results = (outs Res<TTG_StashType, "", [MemAlloc<PrivateMemory>]>:$result);
  let assemblyFormat = "$slots attr-dict";
  let hasVerifier = 1;
}

def TTG_StashStoreOp : TTG_Op<"stash_store"> {
  let summary = "Save a tensor in a slot of a stash";
  let arguments = (ins Arg<TTG_StashType, "", [MemWrite<PrivateMemory>]>:$stash,
                       I32:$slot, AnyRankedTensor:$value);
  let assemblyFormat = "$stash `[` $slot `]` `,` $value attr-dict `:` type($value)";
}

def TTG_StashLoadOp : TTG_Op<"stash_load"> {
  let summary = "The tensor that was saved in a slot of a stash";
  let arguments = (ins Arg<TTG_StashType, "", [MemRead<PrivateMemory>]>:$stash,
                       I32:$slot);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$stash `[` $slot `]` attr-dict `:` type($result)";
}

#endif // TILEWRIGHT_TTG_OPS
