#ifndef TILEWRIGHT_TTG_INTERFACES
#define TILEWRIGHT_TTG_INTERFACES

include "dialects/tt/IR/Interfaces.td"
include "mlir/IR/AttrTypeBase.td"

// A number for each dimension, in brackets.
def TTG_PerDim : ArrayRefParameter<"int32_t"> {
  let cppStorageType = "::mlir::DenseI32ArrayAttr";
  let printer = "$_printer << '[' << $_self << ']'";
}

def TTG_LayoutAttr : AttrInterface<"LayoutAttr"> {
  let cppNamespace = "::tilewright::ttg";
  let description = [{
    Describes the linear layout of a tensor of any shape. It repeats over a
    large tensor and makes copies of a small one, so the layout of a shape is
    always a `resize` of the layout of a larger one.
  }];
  let methods = [
    InterfaceMethod<"The rank of the tensors that it describes.",
      "unsigned", "getRank">,
    InterfaceMethod<"The layout of a tensor with this shape.",
      "::tilewright::ttg::LinearLayout", "getLinearLayout",
      (ins "::llvm::ArrayRef<int64_t>":$shape)>,
  ];
}

def TTG_SharedLayoutAttr : AttrInterface<"SharedLayoutAttr", [TTG_LayoutAttr]> {
  let cppNamespace = "::tilewright::ttg";
  let description = [{
    The layout of a buffer in shared memory. Its linear layout gives each element
    an offset, and its paddings then move the offsets apart.
  }];
  let methods = [
    InterfaceMethod<"The gaps that it leaves between the elements.",
      "::llvm::ArrayRef<::tilewright::ttg::Padding>", "getPaddings", (ins), "",
      "return {};">,
  ];
}

def TTG_MatrixLayoutAttr : AttrInterface<"MatrixLayoutAttr", [TTG_LayoutAttr]> {
  let cppNamespace = "::tilewright::ttg";
  let description = [{
    The layout in which a vendor's matrix instruction leaves its result. The
    registers of one instruction are consecutive.
  }];
  let methods = [
    InterfaceMethod<[{
      The matching layout of operand A (0) or B (1). A lane holds runs of
      `kWidth` neighbours along K, and the registers of one instruction are
      consecutive.
    }], "::tilewright::ttg::LinearLayout", "getOperandLayout",
      (ins "::llvm::ArrayRef<int64_t>":$shape, "unsigned":$opIdx,
           "unsigned":$kWidth)>,
    InterfaceMethod<[{
      The extent along K of the instruction that the layout names, or 1 if it
      names none.
    }], "unsigned", "getInstructionDepth", (ins), "", "return 1;">,
    InterfaceMethod<[{
      Whether the chip has a read of shared memory in which lanes fetch an
      operand's elements for each other. One that `transposes` fetches vectors
      that lie across K.
    }], "bool", "hasCooperativeRead",
      (ins "unsigned":$bitWidth, "bool":$transposes), "", "return false;">,
    InterfaceMethod<[{
      What each lane fetches in such a read of `operand`. Its first registers
      are the vector.
    }], "::tilewright::ttg::LinearLayout", "getFetchLayout",
      (ins "const ::tilewright::ttg::LinearLayout &":$operand,
           "unsigned":$bitWidth, "bool":$transposes), "", "return operand;">,
  ];
}

def TTG_LayoutRuleOpInterface : OpInterface<"LayoutRuleOpInterface"> {
  let cppNamespace = "::tilewright::ttg";
  let description = [{
    How the layouts of an operation's tensors depend on each other. The layout
    solver chooses one layout for each operation, and derives those of the
    operands and results from it.

    The defaults also apply to an operation without this interface: all tensors
    of the result's shape have the operation's layout.
  }];
  defvar Layout = "::mlir::Attribute";
  defvar ResultAndLayout = (ins "::mlir::Value":$result, Layout:$layout);
  defvar UseAndLayout = (ins "::mlir::OpOperand &":$use, Layout:$layout);
  let methods = [
    InterfaceMethod<"The shape that the operation's layout describes.",
      "::llvm::ArrayRef<int64_t>", "getLayoutShape", (ins), "",
      "return getFirstTensorShape($_op);">,
    InterfaceMethod<"The layout that the hardware dictates, or null.",
      Layout, "getFixedLayout", (ins), "", "return {};">,
    InterfaceMethod<"The layout of `result`, if the operation has `layout`.",
      Layout, "getResultLayout", ResultAndLayout, "", "return layout;">,
    InterfaceMethod<[{
      The layout that `use` needs if the operation has `layout`, or null if any
      will do.
    }], Layout, "getOperandLayout", UseAndLayout, "",
      "return shareLayout(use, layout);">,
    InterfaceMethod<[{
      The operation's layout that would give `result` this one, or null if there
      is none.
    }], Layout, "inferFromResult", ResultAndLayout, "", "return layout;">,
    InterfaceMethod<[{
      The operation's layout that would take `use` in this one, or null if there
      is no reason to prefer one.
    }], Layout, "inferFromOperand", UseAndLayout, "",
      "return shareLayout(use, layout);">,
    InterfaceMethod<[{
      Reports an error if layouts that came with the input break the rule. Some
      tensors may not have a layout yet.
    }], "::mlir::LogicalResult", "verifyLayouts", (ins), "",
      "return ::mlir::success();">,
  ];
}

// The operation takes each of its tensor operands in any layout.
def TTG_AnyOperandLayout : NativeOpTrait<"AnyOperandLayout"> {
  let cppNamespace = "::tilewright::ttg";
}

def TTG_ScratchOpInterface : OpInterface<"ScratchOpInterface"> {
  let cppNamespace = "::tilewright::ttg";
  let description = [{
    An operation that needs shared memory while it runs. The shared passes
    allocate that memory, and put barriers between its other users and this one.
    Barriers within the operation are its own concern.
  }];
  let methods = [
    InterfaceMethod<"The bytes that it needs, once its tensors have layouts.",
      "::tilewright::ttg::ScratchNeed", "getScratchNeed">,
  ];
}

#endif // TILEWRIGHT_TTG_INTERFACES
