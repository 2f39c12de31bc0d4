// Accesses to global memory. A masked-off element touches no memory.

class TT_HoldsPointee<string name>
    : TypesMatchWith<name # " has the pointee's type", "ptr", name,
                     "::tilewright::tt::getPointeeType($_self)">;

def TT_MaskedAccess : TraitList<[
    TT_MaskedAccessOpInterface,
    OptionalTypesMatchWith<"the mask has the pointer's shape", "ptr", "mask",
                           "::tilewright::tt::getMaskType($_self)">]>;

def TT_AnyPtrLike : AnyTypeOf<[TT_PtrLike, TT_BlockPtr]>;

defvar TT_BoundaryCheck = DefaultValuedAttr<DenseI32ArrayAttr,
                                            "::llvm::ArrayRef<int32_t>{}">;

def TT_LoadOp : TT_Op<"load", [
    AttrSizedOperandSegments, TT_HoldsPointee<"result">, TT_MaskedAccess,
    OptionalTypesMatchWith<"other has the pointee's type", "ptr", "other",
                           "::tilewright::tt::getPointeeType($_self)">,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Reads elements from global memory";
  let description = [{
    Where `mask` is false, nothing is read, and the result is `other`, or zero
    if there is no `other`. `boundaryCheck` and `padding` apply only to block
    pointers.
  }];
  let arguments = (ins
    TT_AnyPtrLike:$ptr, Optional<TT_BoolLike>:$mask, Optional<TT_Value>:$other,
    TT_BoundaryCheck:$boundaryCheck, OptionalAttr<TT_PaddingOption>:$padding,
    TT_CacheHint:$cache, TT_EvictionHint:$evict,
    DefaultValuedAttr<BoolAttr, "false">:$isVolatile);
  let results = (outs TT_Value:$result);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$ptr, CArg<"::mlir::Value", "{}">:$mask,
                   CArg<"::mlir::Value", "{}">:$other,
                   CArg<"CacheModifier", "CacheModifier::NONE">:$cache,
                   CArg<"EvictionPolicy", "EvictionPolicy::NORMAL">:$evict,
                   CArg<"bool", "false">:$isVolatile), [{
      build($_builder, $_state, getPointeeType(ptr.getType()), ptr, mask, other,
            ::llvm::ArrayRef<int32_t>{}, PaddingOptionAttr(), cache, evict,
            isVolatile);
    }]>
  ];
  let assemblyFormat = [{
    $ptr (`,` $mask^)? (`,` $other^)?
    oilist(`cacheModifier` `=` $cache | `evictionPolicy` `=` $evict)
    attr-dict `:` type($ptr)
  }];
  let extraClassDeclaration = "bool onlyReads() { return true; }";
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

def TT_StoreOp : TT_Op<"store", [TT_HoldsPointee<"value">, TT_MaskedAccess]> {
  let summary = "Writes elements";
  let arguments = (ins
    Arg<TT_AnyPtrLike, "", [MemWrite]>:$ptr, TT_Value:$value,
    Optional<TT_BoolLike>:$mask, TT_BoundaryCheck:$boundaryCheck,
    TT_CacheHint:$cache, TT_EvictionHint:$evict);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$ptr, "::mlir::Value":$value,
                   CArg<"::mlir::Value", "{}">:$mask,
                   CArg<"CacheModifier", "CacheModifier::NONE">:$cache,
                   CArg<"EvictionPolicy", "EvictionPolicy::NORMAL">:$evict), [{
      build($_builder, $_state, ptr, value, mask, ::llvm::ArrayRef<int32_t>{},
            cache, evict);
    }]>
  ];
  let assemblyFormat = [{
    $ptr `,` $value (`,` $mask^)?
    oilist(`cacheModifier` `=` $cache | `evictionPolicy` `=` $evict)
    attr-dict `:` type($ptr)
  }];
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

// An atomic access orders other accesses, so even a load counts as a write.
defvar TT_AtomicPtr = Arg<TT_PtrLike, "", [MemRead, MemWrite]>;

class TT_AtomicOp<string mnemonic, list<Trait> traits>
    : TT_Op<mnemonic, !listconcat([TT_AtomicOpInterface], traits)>;

def TT_AtomicRMWOp : TT_AtomicOp<"atomic_rmw", [
    TT_HoldsPointee<"val">, TT_HoldsPointee<"result">, TT_MaskedAccess]> {
  let summary = "Updates each element atomically and returns its old value";
  let arguments = (ins
    TT_RMWOp:$atomic_rmw_op, TT_AtomicPtr:$ptr, TT_NumberLike:$val,
    Optional<TT_BoolLike>:$mask, TT_MemSemantic:$sem, TT_MemSyncScope:$scope);
  let results = (outs TT_NumberLike:$result);
  let assemblyFormat = [{
    $atomic_rmw_op `,` $sem `,` $scope `,` $ptr `,` $val (`,` $mask^)?
    attr-dict `:` functional-type(operands, $result)
  }];
  let hasVerifier = 1;
}

def TT_AtomicCASOp : TT_AtomicOp<"atomic_cas", [
    TT_HoldsPointee<"cmp">, TT_HoldsPointee<"val">, TT_HoldsPointee<"result">]> {
  let summary = "Writes `val` where the bits equal `cmp`; returns the old value";
  let arguments = (ins
    TT_AtomicPtr:$ptr, TT_NumberLike:$cmp, TT_NumberLike:$val,
    TT_MemSemantic:$sem, TT_MemSyncScope:$scope);
  let results = (outs TT_NumberLike:$result);
  let assemblyFormat = [{
    $sem `,` $scope `,` $ptr `,` $cmp `,` $val attr-dict
    `:` functional-type(operands, $result)
  }];
}

def TT_AtomicLoadOp
    : TT_AtomicOp<"atomic_load", [TT_HoldsPointee<"result">, TT_MaskedAccess]> {
  let summary = "Reads each element atomically";
  let arguments = (ins TT_AtomicPtr:$ptr, Optional<TT_BoolLike>:$mask,
                       TT_MemSemantic:$sem, TT_MemSyncScope:$scope);
  let results = (outs TT_NumberLike:$result);
  let assemblyFormat = [{
    $sem `,` $scope `,` $ptr (`,` $mask^)? attr-dict
    `:` functional-type(operands, $result)
  }];
}

def TT_AtomicStoreOp
    : TT_AtomicOp<"atomic_store", [TT_HoldsPointee<"value">, TT_MaskedAccess]> {
  let summary = "Writes each element atomically";
  let arguments = (ins
    TT_AtomicPtr:$ptr, TT_NumberLike:$value, Optional<TT_BoolLike>:$mask,
    TT_MemSemantic:$sem, TT_MemSyncScope:$scope);
  let assemblyFormat = [{
    $sem `,` $scope `,` $ptr `,` $value (`,` $mask^)? attr-dict `:` type($ptr)
  }];
}

def TT_AtomicPollOp : TT_AtomicOp<"atomic_poll", [
    TT_HoldsPointee<"expected">,
    TypesMatchWith<"the result has the pointer's shape", "ptr", "result",
                   "::tilewright::tt::getMaskType($_self)">]> {
  let summary = "Waits for each element to equal `expected`";
  let description = [{
    Returns which elements did so before `timeout` nanoseconds had passed.
  }];
  let arguments = (ins
    TT_AtomicPtr:$ptr, TT_IntLike:$expected, Optional<I64>:$timeout,
    TT_MemSemantic:$sem, TT_MemSyncScope:$scope);
  let results = (outs TT_BoolLike:$result);
  let assemblyFormat = [{
    $sem `,` $scope `,` $ptr `,` $expected (`timeout` $timeout^)? attr-dict
    `:` type($ptr) `,` type($expected) `->` type($result)
  }];
}
