#ifndef TILEWRIGHT_CPU_MICROKERNEL
#define TILEWRIGHT_CPU_MICROKERNEL

include "mlir/IR/Interfaces.td"

def Cpu_MicrokernelAttr : AttrInterface<"MicrokernelAttr"> {
  let cppNamespace = "::tilewright::cpu";
  let description = [{
    The innermost code of a matrix product, which computes one block of the result. A backend lists
    its microkernels in `#cpu.machine`. Microkernel.h explains the terms, with an example.
  }];
  let methods = [
    InterfaceMethod<[{
        How this microkernel would compute `product`, or nothing if it does not take those types
        or that shape. It is asked more than once, and must give the same answer each time.
      }],
      "::std::optional<::tilewright::cpu::BlockPlan>", "plan",
      (ins "const Product &":$product, "MachineAttr":$machine)>,
    InterfaceMethod<"Computes one block of the result.",
      "void", "emit", (ins "ProductBuilder &":$builder, "const ResultBlock &":$block)>,
    InterfaceMethod<"Packs the left matrix's rows at the addresses `rows` into one panel.",
      "void", "packLhs",
      (ins "ProductBuilder &":$builder, "::mlir::ValueRange":$rows, "::mlir::Value":$panel),
      "", "builder.packLhs(rows, panel);">,
    InterfaceMethod<"Packs the right matrix's columns in `source` into one panel.",
      "void", "packRhs",
      (ins "ProductBuilder &":$builder, "const Panel &":$source, "::mlir::Value":$panel),
      "", "builder.packRhs(source, panel);">,
  ];
}

#endif // TILEWRIGHT_CPU_MICROKERNEL
