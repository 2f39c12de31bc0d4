// What passes ask of an operation, in place of its name. Operations of other
// dialects may have these interfaces too.

#ifndef TILEWRIGHT_TT_INTERFACES_TD
#define TILEWRIGHT_TT_INTERFACES_TD

include "mlir/IR/OpBase.td"

class TT_OpInterface<string name, list<Interface> bases = []>
    : OpInterface<name, bases> {
  let cppNamespace = "::tilewright::tt";
}

def TT_DotOpInterface : TT_OpInterface<"DotOpInterface"> {
  let description = [{
    A matrix product, D = A @ B + C. The first three operands are A, B and C,
    and the first result is D. In a vendor's product, A and B may be buffers,
    and tokens may follow D.
  }];
  let methods = [
    InterfaceMethod<"The extent of A along K.", "int64_t", "getDepth", (ins),
      "", "return getShape($_op->getOperand(0).getType()).back();">,
    InterfaceMethod<"The scales of A's rows, or null.",
      "::mlir::Value", "getAScale", (ins), "", "return {};">,
    InterfaceMethod<"The scales of B's columns, or null.",
      "::mlir::Value", "getBScale", (ins), "", "return {};">,
  ];
  let extraClassDeclaration = [{
    ::mlir::Value getA() { return getOperation()->getOperand(0); }
    ::mlir::Value getB() { return getOperation()->getOperand(1); }
    ::mlir::Value getC() { return getOperation()->getOperand(2); }
    ::mlir::Value getD() { return getOperation()->getResult(0); }
    static bool isAccumulator(::mlir::OpOperand &operand) {
      return operand.getOperandNumber() == 2;
    }
  }];
}

def TT_CombinerOpInterface : TT_OpInterface<"CombinerOpInterface"> {
  let description = [{
    Combines the elements of its operands along one axis, two at a time.
  }];
  let methods = [
    InterfaceMethod<"The dimension to combine along.", "uint32_t", "getAxis">,
    InterfaceMethod<"The function that combines two tuples of elements.",
      "::mlir::Region &", "getCombineOp">,
  ];
}

def TT_AccessOpInterface : TT_OpInterface<"AccessOpInterface"> {
  let description = [{
    An access to global memory, through the pointers in its first operand.
  }];
  let methods = [
    InterfaceMethod<"The elements that are accessed, or null for all of them.",
      "::mlir::Value", "getMask", (ins), "", "return {};">,
    InterfaceMethod<[{
      Whether global memory stays as it is. That holds for a volatile load too,
      which declares a write only so that no pass moves it.
    }], "bool", "onlyReads", (ins), "", "return false;">,
  ];
  let extraClassDeclaration = [{
    ::mlir::Value getPtr() { return getOperation()->getOperand(0); }
  }];
}

def TT_MaskedAccessOpInterface
    : TT_OpInterface<"MaskedAccessOpInterface", [TT_AccessOpInterface]> {
  let description = [{
    An access that takes a mask, and so can be predicated without a branch.
  }];
  let methods = [
    InterfaceMethod<"Sets or replaces the mask.", "void", "setMask",
      (ins "::mlir::Value":$mask), "$_op.getMaskMutable().assign(mask);">,
  ];
  let extraClassDeclaration = [{
    /// Turns the whole access off unless the scalar `condition` holds.
    void restrictTo(::mlir::OpBuilder &builder, ::mlir::Value condition);
  }];
}

def TT_AtomicOpInterface
    : TT_OpInterface<"AtomicOpInterface", [TT_AccessOpInterface]> {
  let description = "An atomic access, which may order other accesses.";
  let methods = [
    InterfaceMethod<"The ordering.", "::tilewright::tt::MemSemantic", "getSem">,
    InterfaceMethod<"The threads for which that ordering holds.",
      "::tilewright::tt::MemSyncScope", "getScope">,
  ];
}

def TT_RearrangeOpInterface : TT_OpInterface<"RearrangeOpInterface"> {
  let description = [{
    Each element of the one result is a copy of an element of the one operand,
    chosen by its position alone.
  }];
}

def TT_ShapeViewOpInterface
    : TT_OpInterface<"ShapeViewOpInterface", [TT_RearrangeOpInterface]> {
  let description = [{
    A rearrangement that keeps each element exactly once. With the right layout,
    it needs no instruction.
  }];
}

def TT_InputOpInterface : TT_OpInterface<"InputOpInterface"> {
  let description = [{
    An operation of another dialect that a kernel's input may hold. The `ttir`
    stage passes it on to the target.
  }];
}

#endif
