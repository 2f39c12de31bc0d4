// Operations that treat each element alone, beyond those of `arith` and `math`.

class TT_ElementwiseOp<string mnemonic, list<Trait> traits = []>
    : TT_Op<mnemonic, !listconcat([Elementwise, TT_SameTile], traits)>;

class TT_CastOp<string mnemonic, Type from, Type to>
    : TT_ElementwiseOp<mnemonic, [Pure]> {
  let arguments = (ins from:$src);
  let results = (outs to:$result);
  let assemblyFormat = "$src attr-dict `:` type($src) `->` type($result)";
}

class TT_BinaryOp<string mnemonic, Type type>
    : TT_ElementwiseOp<mnemonic, [Pure, SameOperandsAndResultType]> {
  let arguments = (ins type:$x, type:$y);
  let results = (outs type:$result);
  let assemblyFormat = "$x `,` $y attr-dict `:` type($x)";
}

def TT_IntToPtrOp
    : TT_CastOp<"int_to_ptr", TT_ScalarOrTensorOf<[I64]>, TT_PtrLike> {
  let summary = "Converts an address to a pointer";
}

def TT_PtrToIntOp
    : TT_CastOp<"ptr_to_int", TT_PtrLike, TT_ScalarOrTensorOf<[I64]>> {
  let summary = "Converts a pointer to its address";
}

def TT_BitcastOp : TT_CastOp<"bitcast", TT_Value, TT_Value> {
  let summary = "The same bits as another number type, or another pointer type";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def TT_FpToFpOp : TT_ElementwiseOp<"fp_to_fp", [Pure]> {
  let summary = "A float conversion that `arith` lacks";
  let description = [{
    Converts to or from an 8-bit type, or rounds towards zero. A value beyond
    the range of an 8-bit type becomes its largest finite value.
  }];
  let arguments = (ins TT_FloatLike:$src,
                       OptionalAttr<TT_RoundingMode>:$rounding);
  let results = (outs TT_FloatLike:$result);
  let assemblyFormat = [{
    $src attr-dict (`,` `rounding` `=` $rounding^)?
    `:` type($src) `->` type($result)
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def TT_ClampFOp : TT_ElementwiseOp<"clampf", [Pure, SameOperandsAndResultType]> {
  let summary = "min(max(x, min), max)";
  let arguments = (ins TT_FloatLike:$x, TT_FloatLike:$min, TT_FloatLike:$max,
                       TT_PropagateNan:$propagateNan);
  let results = (outs TT_FloatLike:$result);
  let assemblyFormat = [{
    $x `,` $min `,` $max `,` `propagateNan` `=` $propagateNan attr-dict
    `:` type($result)
  }];
}

def TT_PreciseSqrtOp
    : TT_ElementwiseOp<"precise_sqrt", [Pure, SameOperandsAndResultType]> {
  let summary = "The correctly rounded square root";
  let arguments = (ins TT_FloatLike:$x);
  let results = (outs TT_FloatLike:$result);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}

def TT_PreciseDivFOp : TT_BinaryOp<"precise_divf", TT_FloatLike> {
  let summary = "The correctly rounded quotient";
}

def TT_ApproxDivFOp : TT_BinaryOp<"approx_divf", TT_FloatLike> {
  let summary = "A quotient that may trade accuracy for speed";
}

def TT_MulhiUIOp : TT_BinaryOp<"mulhiui", TT_IntLike> {
  let summary = "The upper half of the unsigned product";
}

def TT_AddPtrOp
    : TT_ElementwiseOp<"addptr", [Pure, AllTypesMatch<["result", "ptr"]>]> {
  let summary = "Moves a pointer by a signed number of elements";
  let arguments = (ins TT_PtrLike:$ptr, TT_IntLike:$offset);
  let results = (outs TT_PtrLike:$result);
  let assemblyFormat = [{
    $ptr `,` $offset attr-dict `:` type($result) `,` type($offset)
  }];
  let hasFolder = 1;
}

// An operation whose `pure` attribute says whether it has side effects.
class TT_OpaqueOp<string mnemonic> : TT_ElementwiseOp<mnemonic, [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<ConditionallySpeculatable>]> {
  let extraClassDefinition = [{
    void $cppClass::getEffects(
        llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects) {
      if (getPure())
        return;
      effects.emplace_back(mlir::MemoryEffects::Read::get());
      effects.emplace_back(mlir::MemoryEffects::Write::get());
    }

    mlir::Speculation::Speculatability $cppClass::getSpeculatability() {
      return getPure() ? mlir::Speculation::Speculatable
                       : mlir::Speculation::NotSpeculatable;
    }
  }];
}

def TT_ExternElementwiseOp : TT_OpaqueOp<"extern_elementwise"> {
  let summary = "Calls a function of the math library (see MathLibrary.h)";
  let arguments = (ins Variadic<TT_Value>:$srcs, StrAttr:$libname,
                       StrAttr:$libpath, StrAttr:$symbol, BoolAttr:$pure);
  let results = (outs TT_Value:$result);
  let assemblyFormat = [{
    operands attr-dict `:` functional-type(operands, $result)
  }];
}

def TT_ElementwiseInlineAsmOp : TT_OpaqueOp<"elementwise_inline_asm"> {
  let summary = "Runs GPU assembly on `packed_element` elements at a time";
  let arguments = (ins StrAttr:$asm_string, StrAttr:$constraints,
                       BoolAttr:$pure, I32Attr:$packed_element,
                       Variadic<TT_Value>:$args);
  let results = (outs Variadic<TT_Value>:$result);
  let assemblyFormat = [{
    $asm_string attr-dict ($args^ `:` type($args))? `->` type($result)
  }];
  let hasVerifier = 1;
}

def TT_MapElementwiseOp
    : TT_Op<"map_elementwise", [TT_SameTile, RecursiveMemoryEffects]> {
  let summary = "Applies scalar code to `pack` elements at a time";
  let description = [{
    The region takes `pack` elements of the first operand, then of the second,
    and so on. It returns its results in the same order.
  }];
  let arguments = (ins Variadic<TT_Tensor>:$srcs, I32Attr:$pack);
  let results = (outs Variadic<TT_Tensor>:$result);
  let regions = (region MinSizedRegion<1>:$scalarOp);
  let hasRegionVerifier = 1;
}

def TT_MapElementwiseReturnOp : TT_Op<"map_elementwise.return", [
    HasParent<"MapElementwiseOp">, Pure, ReturnLike, Terminator]> {
  let summary = "Ends the region of `tt.map_elementwise`";
  let arguments = (ins Variadic<TT_Scalar>:$result);
  let assemblyFormat = "attr-dict ($result^ `:` type($result))?";
}
