#ifndef TILEWRIGHT_CPU_OPS
#define TILEWRIGHT_CPU_OPS

include "dialects/cpu/IR/Microkernel.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Cpu_Dialect : Dialect {
  let name = "cpu";
  let cppNamespace = "::tilewright::cpu";
  let summary = "Memory accesses of the CPU pipeline, from tiles down to vectors";
  let description = [{
    Linalg, SCF and Vector describe a kernel's computation. This dialect adds what they lack:
    accesses through raw addresses, which may alias, and with a valid size or an explicit
    length. An address is an `index` that counts bytes, and so is a stride. In memory an `i1`
    takes one byte.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasConstantMaterializer = 1;
}

def Cpu_CostsAttr : AttrDef<Cpu_Dialect, "Costs"> {
  let mnemonic = "costs";
  let summary = "The cycles that vector instructions take, which guide the vectorizer's choices";
  let description = [{
    `arithmetic`, `divide`, `contiguous` and `segment` count for each register: of one simple
    operation, of one division of floats, of one contiguous access, and of an access that splits or
    joins interleaved fields. `strided` and `indexed` count for each element of such an access.
    `reduction` is what it takes to combine the lanes of one vector, and `latency` what it takes
    until the result of a simple operation can be used. That is 0 if the processor finds other work
    by itself.
  }];
  let parameters = (ins "unsigned":$arithmetic, "unsigned":$divide, "unsigned":$contiguous,
                        "unsigned":$segment, "unsigned":$strided, "unsigned":$indexed,
                        "unsigned":$reduction, "unsigned":$latency);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Cpu_MachineAttr : AttrDef<Cpu_Dialect, "Machine"> {
  let mnemonic = "machine";
  let summary = "The vector unit to compile for, attached to the module as `cpu.machine`";
  let description = [{
    A loop computes on *groups* of 1 to `maxGroup` registers. If the unit is `scalable`, code
    must be right for any register of 128 bits or more, each access takes a length, and
    `registerBits` only guides tuning. With `slowMasks`, an access to part of a vector costs much
    more than one to all of it. A matrix product uses the first of the `microkernels` that accepts
    it. They are attributes that implement `MicrokernelAttr`. `registerBits` is a power of two from
    64 up, and `maxGroup` is one from 1 to `registers`. One access can split or join up to
    `maxFields` interleaved fields.
  }];
  let parameters = (ins "bool":$scalable, "unsigned":$registerBits, "unsigned":$registers,
                        "unsigned":$maxGroup, DefaultValuedParameter<"bool", "false">:$slowMasks,
                        DefaultValuedParameter<"unsigned", "1">:$maxFields,
                        OptionalParameter<"CostsAttr">:$costs,
                        OptionalParameter<"::mlir::ArrayAttr">:$microkernels);
  let genVerifyDecl = 1;
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kAttributeName = "cpu.machine";

    /// The machine of the module around `op`. Reports an error if there is none.
    static ::mlir::FailureOr<MachineAttr> lookup(::mlir::Operation *op);

    /// The same, but the plainest machine if there is none.
    static MachineAttr lookupOrPlain(::mlir::Operation *op);

    /// The machine's own costs, or typical ones.
    CostsAttr getCostsOrTypical() const;

    /// The vector of `element` with as many lanes as `group` registers have `laneBits`.
    ::mlir::VectorType getVectorType(::mlir::Type element, unsigned group,
                                     unsigned laneBits) const;

    /// The largest group, up to `limit`, that `count` lanes of `laneBits` fill.
    unsigned getFilledGroup(int64_t count, unsigned laneBits, unsigned limit) const;
  }];
}

def Cpu_VectorFmaAttr : AttrDef<Cpu_Dialect, "VectorFma"> {
  let mnemonic = "vector_fma";
  let summary = "The microkernel that multiplies and adds vectors";
  let description = [{
    It keeps `rows` rows of the result in registers, each in a group of up to `group` registers.
    A product with fewer rows gets longer vectors.
    It takes any integers, and floats of the result's type. With `widensHalves` it also multiplies
    f16 into f32, and with `widensBf16` bf16.
  }];
  let parameters = (ins "unsigned":$rows, "unsigned":$group,
                        DefaultValuedParameter<"bool", "false">:$widensHalves,
                        DefaultValuedParameter<"bool", "false">:$widensBf16);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

class Cpu_Op<string mnemonic, list<Trait> traits = []> : Op<Cpu_Dialect, mnemonic, traits>;

def Cpu_Scalar : AnyTypeOf<[AnySignlessInteger, Index, AnyFloat]>;
def Cpu_Vector : VectorOfNonZeroRankOf<[Cpu_Scalar]>;

// Tiles

def Cpu_LoadViewOp : Cpu_Op<"load_view", [
    AttrSizedOperandSegments, MemoryEffects<[MemRead]>,
    TypesMatchWith<"`other` is an element", "result", "other",
                   "::llvm::cast<::mlir::ShapedType>($_self).getElementType()">]> {
  let summary = "Load a strided tile";
  let description = [{
    Element `(i, j)` is read from `base + i * strides[0] + j * strides[1]` if `i
    < sizes[0]` and `j < sizes[1]`. Otherwise it is `other`. No size is larger
    than the tensor's. With `starts`, the elements below those indices are
    `other` too.

    The result is what memory holds *at this operation*. The elements are
    usually read later, where they are used, and are copied here only if a store
    in between could change them.

    Strides and sizes cannot describe offsets or masks that wrap around inside
    the tile. If `wraps` is true, the region `exact` is used instead. It takes
    the indices of each element within the sizes, and gives that element's
    address and mask.
  }];
  let arguments = (ins Index:$base, Variadic<Index>:$strides, Variadic<Index>:$sizes,
                       Variadic<Index>:$starts, Cpu_Scalar:$other, Optional<I1>:$wraps);
  let results = (outs AnyStaticShapeTensor:$result);
  let regions = (region MaxSizedRegion<1>:$exact);
  let assemblyFormat = [{
    $base `strides` `[` $strides `]` `sizes` `[` $sizes `]` (`starts` `[` $starts^ `]`)?
    `other` $other attr-dict `:` type($result) (`unless` $wraps^ $exact)?
  }];
  let hasVerifier = 1;
}

def Cpu_StoreViewOp : Cpu_Op<"store_view", [AttrSizedOperandSegments, MemoryEffects<[MemWrite]>]> {
  let summary = "Store a strided tile";
  let description = [{
    Stores the elements whose indices are below `sizes` and not below `starts`.
    The addresses, `wraps` and `exact` are as in `cpu.load_view`.
  }];
  let arguments = (ins AnyStaticShapeTensor:$value, Index:$base, Variadic<Index>:$strides,
                       Variadic<Index>:$sizes, Variadic<Index>:$starts, Optional<I1>:$wraps);
  let regions = (region MaxSizedRegion<1>:$exact);
  let assemblyFormat = [{
    $value `,` $base `strides` `[` $strides `]` `sizes` `[` $sizes `]`
    (`starts` `[` $starts^ `]`)? attr-dict `:` type($value) (`unless` $wraps^ $exact)?
  }];
  let hasVerifier = 1;
}

def Cpu_ElementOp : Cpu_Op<"element", [
    Pure, Terminator, ParentOneOf<["LoadViewOp", "StoreViewOp"]>]> {
  let summary = "End the `exact` region of a view, with an address and a mask";
  let arguments = (ins Index:$address, I1:$mask);
  let assemblyFormat = "$address `if` $mask attr-dict";
}

def Cpu_ScratchOp : Cpu_Op<"scratch"> {
  let summary = "The address of `bytes` bytes of the thread's scratch area";
  let description = [{ `cpu-plan-scratch` assigns the `offset`. }];
  let arguments = (ins I64Attr:$bytes, OptionalAttr<I64Attr>:$offset);
  let results = (outs Res<Index, "", [MemAlloc]>:$result);
  let assemblyFormat = "$bytes (`at` $offset^)? attr-dict";
}

def Cpu_MatmulOp : Cpu_Op<"matmul", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "out = init + lhs x rhs, on matrices with contiguous rows";
  let description = [{
    Each matrix is an address, and the stride from one row to the next. With `transposed`, the
    columns of `rhs` are contiguous instead, and its stride leads from one column to the next.
    `init` may be `out` itself. The operands are extended to `resultType`, as signed numbers.

    Only the first `rows` x `columns` results are computed, from the first `depth` products; the
    rest of `out` is left alone. `shape` is `[M, N, K]`, the shape of the kernel's tiles. `rows` is
    at most M and `columns` at most N, but `depth` may span many tiles.
  }];
  let arguments = (ins Index:$lhs, Index:$lhsStride, Index:$rhs, Index:$rhsStride,
                       Index:$init, Index:$initStride, Index:$out, Index:$outStride,
                       Index:$rows, Index:$columns, Index:$depth, DenseI64ArrayAttr:$shape,
                       TypeAttr:$lhsType, TypeAttr:$rhsType, TypeAttr:$resultType,
                       UnitAttr:$transposed);
  let assemblyFormat = [{
    $lhs `stride` $lhsStride `,` (`transposed` $transposed^)? $rhs `stride` $rhsStride
    `init` $init `stride` $initStride `into` $out `stride` $outStride
    `sizes` `[` $rows `,` $columns `,` $depth `]` `of` $shape attr-dict
    `:` $lhsType `,` $rhsType `to` $resultType
  }];
  let extraClassDeclaration = [{
    /// The type of both operands, in a product that has reached its microkernel.
    ::mlir::Type getOperandType() { return getLhsType(); }
  }];
}

// Elements

def Cpu_InsideOp : Cpu_Op<"inside", [Pure]> {
  let summary = "A bounds mask: whether a loop index is below a valid size";
  let description = [{
    `size` is the same in the whole loop nest, and lies between zero and the loop's extent.
    `cpu-split-loops` splits the loop there, which makes the result a constant on each side.
  }];
  let arguments = (ins Index:$index, Index:$size);
  let results = (outs I1:$result);
  let assemblyFormat = "$index `,` $size attr-dict";
  let hasFolder = 1;
}

def Cpu_LoadOp : Cpu_Op<"load", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    AllTypesMatch<["other", "result"]>]> {
  let summary = "Load one element if `mask` is set, else give `other`";
  let arguments = (ins Index:$address, I1:$mask, Cpu_Scalar:$other, UnitAttr:$isVolatile);
  let results = (outs Cpu_Scalar:$result);
  let assemblyFormat = [{
    (`volatile` $isVolatile^)? $address `if` $mask `else` $other attr-dict `:` type($result)
  }];
  let hasFolder = 1;
}

def Cpu_StoreOp : Cpu_Op<"store", [MemoryEffects<[MemWrite]>]> {
  let summary = "Store one element if `mask` is set";
  let arguments = (ins Cpu_Scalar:$value, Index:$address, I1:$mask);
  let assemblyFormat = "$value `,` $address `if` $mask attr-dict `:` type($value)";
  let hasCanonicalizeMethod = 1;
}

def Cpu_AccumulateOp : Cpu_Op<"accumulate", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Combine a value into the element at an address";
  let description = [{
    Several iterations of an `scf.parallel` may accumulate into the same
    address, in any order. That would be a race with a load and a store.
  }];
  let arguments = (ins AtomicRMWKindAttr:$kind, Cpu_Scalar:$value, Index:$address);
  let assemblyFormat = "$kind $value `into` $address attr-dict `:` type($value)";
}

def Cpu_PrintOp : Cpu_Op<"print", [MemoryEffects<[MemWrite]>]> {
  let summary = "Print one line through the runtime's twPrint";
  let arguments = (ins StrAttr:$format, Variadic<I64>:$values);
  let assemblyFormat = "$format `(` $values `)` attr-dict";
}

// Vectors

def Cpu_StripLengthOp : Cpu_Op<"strip_length", [Pure]> {
  let summary = "How many of the remaining elements the next vector should take";
  let description = [{
    The result is all of the remaining elements if they fit in one vector.
    Otherwise it is at least half a vector.
  }];
  let arguments = (ins Index:$remaining, TypeAttrOf<Cpu_Vector>:$vectorType);
  let results = (outs Index:$result);
  let assemblyFormat = "$remaining `for` $vectorType attr-dict";
}

def Cpu_VectorLoadOp : Cpu_Op<"vector_load", [AttrSizedOperandSegments, MemoryEffects<[MemRead]>]> {
  let summary = "Load the first `length` lanes that `mask` selects";
  let description = [{
    The lanes are contiguous, `stride` bytes apart, or at a vector of addresses. The other
    lanes of the result are unspecified.
  }];
  let arguments = (ins AnyTypeOf<[Index, Cpu_Vector]>:$address, Optional<Index>:$stride,
                       Optional<Cpu_Vector>:$mask, Optional<Index>:$length);
  let results = (outs Cpu_Vector:$result);
  let assemblyFormat = [{
    $address `:` type($address) (`stride` $stride^)? (`mask` $mask^ `:` type($mask))?
    (`length` $length^)? attr-dict `->` type($result)
  }];
}

def Cpu_VectorStoreOp : Cpu_Op<"vector_store", [
    AttrSizedOperandSegments, MemoryEffects<[MemWrite]>]> {
  let summary = "Store the first `length` lanes that `mask` selects, in order";
  let arguments = (ins Cpu_Vector:$value, AnyTypeOf<[Index, Cpu_Vector]>:$address,
                       Optional<Index>:$stride, Optional<Cpu_Vector>:$mask,
                       Optional<Index>:$length);
  let assemblyFormat = [{
    $value `:` type($value) `,` $address `:` type($address) (`stride` $stride^)?
    (`mask` $mask^ `:` type($mask))? (`length` $length^)? attr-dict
  }];
}

def Cpu_SegmentLoadOp : Cpu_Op<"segment_load", [MemoryEffects<[MemRead]>]> {
  let summary = "Load `length` records that lie side by side, each field into a vector of its own";
  let arguments = (ins Index:$address, Optional<Index>:$length);
  let results = (outs Variadic<Cpu_Vector>:$fields);
  let assemblyFormat = "$address (`length` $length^)? attr-dict `->` type($fields)";
  let hasVerifier = 1;
}

def Cpu_SegmentStoreOp : Cpu_Op<"segment_store", [
    AttrSizedOperandSegments, MemoryEffects<[MemWrite]>]> {
  let summary = "Store `length` records side by side, each field from a vector of its own";
  let arguments = (ins Variadic<Cpu_Vector>:$fields, Index:$address, Optional<Index>:$length);
  let assemblyFormat = [{
    `(` $fields `:` type($fields) `)` `,` $address (`length` $length^)? attr-dict
  }];
  let hasVerifier = 1;
}

def Cpu_FindFirstOp : Cpu_Op<"find_first", [Pure]> {
  let summary = "The number of the first lane of `mask` that is set, but at most `length`";
  let arguments = (ins VectorOfNonZeroRankOf<[I1]>:$mask, Index:$length);
  let results = (outs Index:$result);
  let assemblyFormat = "$mask `length` $length attr-dict `:` type($mask)";
}

def Cpu_MergeOp : Cpu_Op<"merge", [Pure, AllTypesMatch<["head", "tail", "result"]>]> {
  let summary = "The first `length` lanes of `head`, then the other lanes of `tail`";
  let arguments = (ins Cpu_Vector:$head, Cpu_Vector:$tail, Index:$length);
  let results = (outs Cpu_Vector:$result);
  let assemblyFormat = "$head `,` $tail `length` $length attr-dict `:` type($result)";
}

def Cpu_ReduceOp : Cpu_Op<"reduce", [Pure, AllTypesMatch<["start", "result"]>]> {
  let summary = "Combine `start` and the first `length` lanes, in any order";
  let arguments = (ins AtomicRMWKindAttr:$kind, Cpu_Scalar:$start, Cpu_Vector:$vector,
                       Optional<Index>:$length);
  let results = (outs Cpu_Scalar:$result);
  let assemblyFormat = [{
    $kind $start `,` $vector (`length` $length^)? attr-dict `:` type($vector) `to` type($result)
  }];
}

#endif // TILEWRIGHT_CPU_OPS
