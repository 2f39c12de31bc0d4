#ifndef TILEWRIGHT_TT_TYPES_TD
#define TILEWRIGHT_TT_TYPES_TD

include "dialects/tt/IR/Dialect.td"
include "mlir/IR/AttrTypeBase.td"

def TT_PointerType : TypeDef<TT_Dialect, "Pointer"> {
  let mnemonic = "ptr";
  let summary = "pointer";
  let description = [{
    A 64-bit address in global memory, or a block pointer when the pointee is a
    tensor. An address space in the text is read and dropped, since all of them
    name the same memory here.
  }];
  let parameters = (ins "::mlir::Type":$pointeeType);
  let builders = [
    TypeBuilderWithInferredContext<(ins "::mlir::Type":$pointeeType), [{
      return $_get(pointeeType.getContext(), pointeeType);
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def TT_TensorDescType : TypeDef<TT_Dialect, "TensorDesc"> {
  let mnemonic = "tensordesc";
  let summary = "tensor descriptor";
  let description = [{
    A base address with a shape and strides, accessed one block at a time.
    Both `!tt.tensordesc<tensor<8xf32>>` and `!tt.tensordesc<8xf32>` are read.
    Integer elements may be signed or unsigned.
  }];
  let parameters = (ins "::mlir::RankedTensorType":$blockType);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    /// The type of the elements as values, which never carry a sign.
    ::mlir::Type getValueElementType() const;
  }];
}

// A tensor whose shape is known.
class TT_TensorOf<list<Type> elements>
    : RankedTensorOf<elements, [HasStaticShapePred], "statically shaped tensor">;
class TT_ScalarOrTensorOf<list<Type> elements>
    : AnyTypeOf<!listconcat(elements, [TT_TensorOf<elements>])>;

def TT_Float : AnyTypeOf<[F8E4M3FN, F8E4M3FNUZ, F8E5M2, F8E5M2FNUZ,
                          F16, BF16, F32, F64], "float">;
def TT_Int : AnyTypeOf<[I1, I8, I16, I32, I64], "integer">;
def TT_BlockPtr : Type<CPred<"::tilewright::tt::isBlockPointer($_self)">,
                       "block pointer", "::tilewright::tt::PointerType">;
def TT_Ptr : Type<And<[TT_PointerType.predicate, Neg<TT_BlockPtr.predicate>]>,
                  "pointer", "::tilewright::tt::PointerType">;

def TT_BoolLike : TT_ScalarOrTensorOf<[I1]>;
def TT_IntLike : TT_ScalarOrTensorOf<[TT_Int]>;
def TT_FloatLike : TT_ScalarOrTensorOf<[TT_Float]>;
def TT_NumberLike : TT_ScalarOrTensorOf<[TT_Int, TT_Float]>;
def TT_PtrLike : TT_ScalarOrTensorOf<[TT_Ptr]>;
def TT_Scalar : AnyTypeOf<[TT_Int, TT_Float, TT_Ptr]>;
def TT_Tensor : TT_TensorOf<[TT_Int, TT_Float, TT_Ptr]>;
def TT_NumberTensor : TT_TensorOf<[TT_Int, TT_Float]>;
def TT_Value : TT_ScalarOrTensorOf<[TT_Int, TT_Float, TT_Ptr]>;

#endif
