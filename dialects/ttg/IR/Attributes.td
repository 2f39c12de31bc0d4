#ifndef TILEWRIGHT_TTG_ATTRIBUTES
#define TILEWRIGHT_TTG_ATTRIBUTES

include "dialects/ttg/IR/Dialect.td"
include "dialects/ttg/IR/Interfaces.td"
include "mlir/IR/AttrTypeBase.td"

class TTG_Layout<string name, string keyword, list<Trait> traits = []>
    : AttrDef<TritonGPU_Dialect, name,
              [DeclareAttrInterfaceMethods<TTG_LayoutAttr>] # traits> {
  let mnemonic = keyword;
  let genVerifyDecl = 1;
}

class TTG_StructLayout<string name, string keyword, list<Trait> traits = []>
    : TTG_Layout<name, keyword, traits> {
  let assemblyFormat = "`<` `{` struct(params) `}` `>`";
}

def TTG_BlockedAttr : TTG_StructLayout<"Blocked", "blocked"> {
  let summary = "Blocks of elements distributed over lanes, then over warps";
  let description = [{
    A lane holds a block of `sizePerThread` elements. Lanes, warps and then
    further registers tile the tensor with such blocks. `order` lists the
    dimensions from the fastest to the slowest.
  }];
  let parameters = (ins TTG_PerDim:$sizePerThread, TTG_PerDim:$threadsPerWarp,
                        TTG_PerDim:$warpsPerCTA, TTG_PerDim:$order);
  let genMnemonicAlias = 1;
}

def TTG_SliceAttr : TTG_StructLayout<"Slice", "slice"> {
  let summary = "What is left of a layout when one dimension is reduced";
  let description = [{
    The lanes and warps that `parent` spreads along `dim` all hold copies of the
    same elements.
  }];
  let parameters = (ins "unsigned":$dim, "::mlir::Attribute":$parent);
}

def TTG_DotOperandAttr : TTG_StructLayout<"DotOperand", "dot_op"> {
  let summary = "The layout of a dot's operand, given that of its result";
  let description = [{
    `opIdx` is 0 for A and 1 for B, and `parent` is the layout of the result.

    If `parent` belongs to a matrix instruction, each lane holds runs of
    `kWidth` neighbouring elements along K. The order of a sum's terms does not
    matter, so any width works as long as A and B have the same one. With any
    other `parent`, the dot uses scalar multiply-adds, and each lane holds all
    of K for its rows or columns.
  }];
  let parameters = (ins "unsigned":$opIdx, "::mlir::Attribute":$parent,
                        DefaultValuedParameter<"unsigned", "1">:$kWidth);
}

def TTG_LinearAttr : TTG_Layout<"Linear", "linear"> {
  let summary = "A layout in registers, given by its bases";
  let description = [{
    Each basis is a list of coordinates, with at most one bit set in all:

    ```mlir
    #ttg.linear<{register = [[0, 1]], lane = [[0, 2], [1, 0]], warp = [[2, 0]], block = []}>
    ```
  }];
  let parameters = (ins "::mlir::ArrayAttr":$registers,
                        "::mlir::ArrayAttr":$lanes,
                        "::mlir::ArrayAttr":$warps);
  let builders = [AttrBuilder<(ins "const LinearLayout &":$layout)>];
  let hasCustomAssemblyFormat = 1;
  let genMnemonicAlias = 1;
}

def TTG_SwizzledSharedAttr
    : TTG_StructLayout<"SwizzledShared", "swizzled_shared",
                       [TTG_SharedLayoutAttr]> {
  let summary = "Rows in shared memory, with their vectors permuted";
  let description = [{
    A row runs along `order[0]`. The index of each group of `vec` elements in
    row `r` is xor'ed with `(r / perPhase) % maxPhase`.
  }];
  let parameters = (ins "unsigned":$vec, "unsigned":$perPhase,
                        "unsigned":$maxPhase, TTG_PerDim:$order);
  let genMnemonicAlias = 1;
}

def TTG_SharedLinearAttr
    : TTG_Layout<"SharedLinear", "shared_linear", [TTG_SharedLayoutAttr]> {
  let summary = "A layout in shared memory, given by its bases";
  let description = [{
    ```mlir
    #ttg.shared_linear<{offset = [[0, 1], [0, 2], [1, 1], [2, 2]]}>
    ```
  }];
  let parameters = (ins "::mlir::ArrayAttr":$offsets);
  let builders = [AttrBuilder<(ins "const LinearLayout &":$layout)>];
  let hasCustomAssemblyFormat = 1;
  let genMnemonicAlias = 1;
}

def TTG_PaddedSharedAttr
    : TTG_Layout<"PaddedShared", "padded_shared", [TTG_SharedLayoutAttr]> {
  let summary = "A layout in shared memory with gaps at regular intervals";
  let description = [{
    `64:+8` leaves 8 unused elements after every 64. Both numbers are powers of
    two, and the gaps of several intervals add up. The order of the elements is
    given by bases, or by the dimensions from the fastest to the slowest.

    ```mlir
    #ttg.padded_shared<[2:+1] {offset = [[0, 1], [2, 0], [1, 0]]}>
    #ttg.padded_shared<[64:+8, 512:+16] {order = [1, 0], shape = [64, 64]}>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"Padding">:$paddings,
                        "SharedLinearAttr":$unpadded);
  let hasCustomAssemblyFormat = 1;
  let genMnemonicAlias = 1;
}

def TTG_SharedMemorySpaceAttr : AttrDef<TritonGPU_Dialect, "SharedMemorySpace"> {
  let mnemonic = "shared_memory";
  let summary = "The memory that the warps of a workgroup share";
}

def TTG_MemDescType : TypeDef<TritonGPU_Dialect, "MemDesc"> {
  let mnemonic = "memdesc";
  let summary = "a buffer in shared memory, or a view of one";
  let description = [{
    The layout describes one tile. A ring of tiles has one more dimension in
    front, of any extent. A slice keeps the layout of the buffer that it is taken
    from, and names that buffer's shape last.

    ```mlir
    !ttg.memdesc<64x64xf16, #layout, #ttg.shared_memory, mutable>
    !ttg.memdesc<3x64x64xf16, #layout, #ttg.shared_memory, mutable>
    !ttg.memdesc<64x32xf16, #layout, #ttg.shared_memory, mutable, 64x64>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape,
                        "::mlir::Type":$elementType,
                        "::mlir::Attribute":$encoding,
                        ArrayRefParameter<"int64_t">:$allocShape);
  let builders = [
    TypeBuilder<(ins "::llvm::ArrayRef<int64_t>":$shape,
                     "::mlir::Type":$elementType,
                     "::mlir::Attribute":$encoding), [{
      return $_get($_ctxt, shape, elementType, encoding, shape);
    }]>
  ];
  let extraClassDeclaration = [{
    bool isRing() const;
    /// Whether this sees only a part of each tile.
    bool isSlice() const;
    /// The shape that the layout describes.
    ::llvm::ArrayRef<int64_t> getTileShape() const;
    ::llvm::ArrayRef<Padding> getPaddings() const;

    /// A ring of `slots` such tiles.
    MemDescType getRingType(int64_t slots) const;
    /// One tile of this ring.
    MemDescType getSlotType() const;
  }];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def TTG_AsyncTokenType : TypeDef<TritonGPU_Dialect, "AsyncToken"> {
  let mnemonic = "async.token";
  let summary = "a name for asynchronous work, which takes no register";
}

def TTG_SpillBufferType : TypeDef<TritonGPU_Dialect, "SpillBuffer"> {
  let mnemonic = "spill_buffer";
  let summary = "slots for tensors in each lane's private memory";
}

#endif // TILEWRIGHT_TTG_ATTRIBUTES
